"""The copy of a store that goes into a backup: making it, checking it, and preparing it to run.

A restored host goes back in time, but its players do not. The old host may have played on after
the backup, shown the talon card by card, and revealed the secrets of the games that it finished. So
no secret in a copy may ever deal a card again. Each table gets a new one for its coming deal, and a
game that was still drawing from the talon is called off. A game in phase two goes on, since all its
cards have been shown.
"""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from nlk_net.game.game import phase_of
from nlk_net.game.phase_one import PhaseOne
from nlk_net.io.files import Damaged, Newer, Unwritable
from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import Settings
from nlk_server.store import database
from nlk_server.store.change_log import Changes
from nlk_server.store.errors import BAD_DATA, detail_of, is_the_disks_fault
from nlk_server.store.folder import STORE_FILE
from nlk_server.store.migrations import NewerFormat
from nlk_server.store.records import ResultRecord, StoredState, restore
from nlk_server.store.snapshot import write_snapshot
from nlk_server.table.deal import Deal

_json = msgspec.json.encode


@dataclass(frozen=True)
class Contents:
    accounts: int
    finished_games: int
    bans: int


def copy_store(folder: Path, path: Path) -> str | None:
    """Copy the store in a folder to a new file, and return its host's id. Raises `FileProblem`."""
    with _explaining(folder / STORE_FILE):
        write_snapshot(folder, path)
        with closing(database.connect(path)) as db:
            return database.read_host(db).id


def date_of_last_game(path: Path) -> float:
    """Return when a copy's latest game was finished, or 0 if it has none. Raises `FileProblem`."""
    with _explaining(path), closing(database.connect(path)) as db:
        row = db.execute("SELECT record FROM results ORDER BY id DESC LIMIT 1").fetchone()
        return msgspec.json.decode(row[0], type=ResultRecord).date if row else 0


def check_copy(path: Path) -> Contents:
    """Read all of a copy, and fill a lobby from it as a start does. Raises `FileProblem`."""
    with _explaining(path):
        # Triggers and views are programs, so a stranger's could run for ever.
        with closing(sqlite3.connect(path)) as db:
            kinds = {kind for (kind,) in db.execute("SELECT type FROM sqlite_master")}
            if not kinds <= {"table", "index"}:
                raise ValueError("it is no NLK store")
        with closing(database.connect(path)) as db:
            database.check_results(db)
            stored = database.read(db)
            games = 0
            for (record,) in db.execute("SELECT record FROM results"):
                msgspec.json.decode(record, type=ResultRecord)
                games += 1
        contents = Contents(len(stored.accounts), games, len(stored.host.bans))
        restore(Lobby(Settings()), stored, now=0, offset=stored.host.alive_at)
    return contents


def draw_new_secrets(path: Path) -> int:
    """Prepare a checked copy to be run, and return how many games were called off.

    Raises `FileProblem`.
    """
    called_off = 0
    with _explaining(path), closing(database.connect(path)) as db, db:
        stored = database.read(db)
        changes = Changes(database.last_commit(db))
        for name, table in stored.tables.items():
            secret = secrets.token_hex(16)
            deal = None
            if table.game:
                deal = Deal(table.game, stored.moves.get(table.game.game, []))
                table.game = replace(table.game, next_secret=secret)
            if deal is None or deal.game.outcome:
                table.secret = secret
            elif isinstance(phase_of(deal.game), PhaseOne):
                table.secret = secret
                _call_off(name, deal, stored, changes)
                called_off += 1
            changes.rows.setdefault(("tables", name), _json(table))
        changes.rows["host", ""] = _json(stored.host)
        database.write(db, changes)
    return called_off


def _call_off(name: str, deal: Deal, stored: StoredState, changes: Changes) -> None:
    """Forget a table's game, which then counts for nobody. Its players keep their seats."""
    table = stored.tables[name]
    table.game = None
    table.lineup = []
    table.held_move = None
    changes.rows["games", deal.setup.game] = None
    stored.host.turns_used = max(stored.host.turns_used, deal.turns_used)
    if table.ladder:
        # Such a table is only for its one game. Its players join the ladder again.
        changes.rows["tables", name] = None
        for key, player in stored.players.items():
            if player.table == name:
                changes.rows["players", key] = _json(replace(player, table=None, watching=False))


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except NewerFormat:
        raise Newer(path) from None
    except BAD_DATA as error:
        if is_the_disks_fault(error, path):
            raise Unwritable(path, str(error)) from None
        raise Damaged(path, detail_of(error)) from None
