"""Saving all that lasts from a store that cannot be opened: its accounts, games, bans and id.

The rows come from `pages.py`, which does not know their tables. A row's checksum shows both its
table and that it is sound. A store from before format 4 has no checksums, so there a row is taken
for the first record that it can be decoded as. The change logs' sound commits are added last.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from nlk_net.text import counted
from nlk_server.lobby.accounts import KEY, LEVEL, Account
from nlk_server.store import database
from nlk_server.store.change_log import Changes, Logs, read_logs
from nlk_server.store.checksums import checksum
from nlk_server.store.folder import JOURNAL_FILE, STORE_FILE, WAL_FILE, remove_logs
from nlk_server.store.pages import read_rows
from nlk_server.store.records import Checkpoint, HostRecord, ResultRecord
from nlk_server.store.recovery import commits_after, missing_after
from nlk_server.table.player import GUEST

_KINDS = ("results", "accounts", "host", "checkpoint")


@dataclass
class Salvage:
    """What could be read, and what is known to be lost. A count is None if it is not known."""

    checkpoint: Checkpoint | None = None
    host: HostRecord | None = None
    host_id: str | None = None
    accounts: dict[str, Account] = field(default_factory=dict)
    results: dict[str, bytes] = field(default_factory=dict)  # The key is the game's id.
    last_commit: int = 0
    lost_games: int | None = None
    lost_accounts: int | None = None
    logs_lost_something: bool = False

    def add(self, kind: str, key: str, record: bytes) -> bool:
        """Keep a row, and return whether it is a record of that kind."""
        try:
            self._add(kind, key, record)
        except (msgspec.MsgspecError, ValueError):
            return False
        return True

    def _add(self, kind: str, key: str, record: bytes) -> None:
        if kind == "results":
            result = msgspec.json.decode(record, type=ResultRecord)
            self.results[result.setup.game] = record
            self.host_id = self.host_id or result.host
        elif kind == "accounts":
            if not key.startswith((KEY, LEVEL, GUEST)):
                raise ValueError("it is no account")
            account = msgspec.json.decode(record, type=Account)
            # An older copy may be left on a free page, or in a log that was not yet emptied.
            if key not in self.accounts or account.games >= self.accounts[key].games:
                self.accounts[key] = account
        elif kind == "host":
            self.host = msgspec.json.decode(record, type=HostRecord)
            self.host_id = self.host.id or self.host_id
        elif kind == "checkpoint":
            self.checkpoint = msgspec.json.decode(record, type=Checkpoint)

    def games_report(self) -> str:
        """Return sentences on the finished games that are missing."""
        if self.lost_games is None:
            report = "It is not known how many finished games are lost."
        elif self.lost_games:
            report = f"{counted(self.lost_games, 'finished game')} could not be read."
        else:
            report = "No finished game is missing from the database."
        if self.logs_lost_something:
            report += " Some recent changes could not be read, and games may have ended in them."
        return report

    def report(self) -> str:
        """Return sentences on all that was saved and lost."""
        accounts = counted(len(self.accounts), "account")
        games = counted(len(self.results), "finished game")
        sentences = [f"{accounts} and {games} were saved.", self.games_report()]
        if self.lost_accounts is None:
            sentences.append("Some accounts may be lost.")
        elif self.lost_accounts:
            sentences.append(f"Up to {counted(self.lost_accounts, 'account')} could not be read.")
        if self.host is None:
            sentences.append("The bans are lost.")
        if self.host_id is None and self.accounts:
            sentences.append(
                "The host's id is lost, so players get new accounts. "
                "`nlk admin release NAME` frees their names."
            )
        if self.lost_games != 0 or self.lost_accounts != 0 or self.host is None:
            sentences.append("If you have a backup, `nlk admin restore` may bring back more.")
        return " ".join(sentences)


def salvage(folder: Path) -> Salvage:
    """Read what can be read of the store in this folder, and change nothing. Raises `OSError`."""
    saved = Salvage()
    logs = read_logs(folder)
    if (folder / STORE_FILE).exists():
        _add_database(saved, folder / STORE_FILE)
    if saved.checkpoint:
        saved.lost_games = max(0, saved.checkpoint.games - len(saved.results))
        saved.lost_accounts = max(0, saved.checkpoint.accounts - len(saved.accounts))
    _add_logs(saved, logs)
    return saved


def rebuild(folder: Path, saved: Salvage, date: float) -> None:
    """Replace the store by one that holds what was saved, and begins a new evening."""
    host = saved.host or HostRecord(alive_at=date, turns_used=0)
    host.id = saved.host_id
    evenings = [account.evening for account in saved.accounts.values()]
    host.evening = max([host.evening, *evenings]) + 1
    # With this number, the old logs add nothing if a crash leaves them behind.
    changes = Changes(saved.last_commit, results=list(saved.results.values()))
    for key, account in saved.accounts.items():
        changes.rows["accounts", key] = msgspec.json.encode(account)
    with database.creating(folder / STORE_FILE, host) as db:
        dropped = saved.checkpoint.dropped_games if saved.checkpoint else 0
        database.write_checkpoint(db, Checkpoint(0, accounts=0, games=0, dropped_games=dropped))
        database.write(db, changes)
        for name in (JOURNAL_FILE, WAL_FILE):  # SQLite would apply them to the new file.
            (folder / name).unlink(missing_ok=True)
    remove_logs(folder)


def _add_database(saved: Salvage, path: Path) -> None:
    has_checksums = False
    for key, record, stored_checksum in _records_in(path):
        for kind in _KINDS:
            if stored_checksum == checksum(kind, key, record):
                has_checksums = True
                saved.add(kind, key, record)
    if has_checksums:
        return
    for key, record, stored_checksum in _records_in(path):
        if stored_checksum is None:
            for kind in _KINDS:
                if saved.add(kind, key, record):
                    break


def _records_in(path: Path) -> Iterator[tuple[str, bytes, object]]:
    """Yield each row's key, its record and its checksum, if any, in the order they were added."""
    for _, values in sorted(read_rows(path), key=lambda row: row[0]):
        match values:
            case [str() | None as key, bytes() as record, *rest]:  # A result has no key.
                yield key or "", record, rest[0] if rest else None


def _add_logs(saved: Salvage, logs: Logs) -> None:
    first_in_logs = min(logs.commits, default=1)
    number = saved.checkpoint.number if saved.checkpoint else first_in_logs - 1
    for commit in commits_after(number, logs):
        for record in commit.results:
            saved.add("results", "", record)
        for kind, key, row in commit.rows:
            if row is not None:
                saved.add(kind, key, row)
            elif kind == "accounts":
                saved.accounts.pop(key, None)
    saved.last_commit = max(number, logs.synced, *logs.commits)
    saved.logs_lost_something = logs.torn or missing_after(number, logs) > 0
