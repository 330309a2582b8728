"""Finding the finished games that one client may see, in a thread with a connection of its own.

A game belongs to the accounts that are stored with it, and never to a name. A game of the ladder is
given to anybody who has its id. The results have no index for accounts or ids, so they are searched
from the newest, in parts so short that no checkpoint waits.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec

from nlk_net.protocol.decoding import BadMessage
from nlk_net.protocol.limits import MAX_GAMES_LISTED
from nlk_net.protocol.replies import Games, GameSummary, StoredGame
from nlk_net.protocol.requests import GetGame, ListGames
from nlk_server.lobby.accounts import LEVEL
from nlk_server.lobby.practice import NO_SUCH_GAME
from nlk_server.store import database
from nlk_server.store.errors import BAD_DATA
from nlk_server.store.records import ResultRecord
from nlk_server.table.deal import Deal

_ROWS_AT_ONCE = 2000
_LOCK_SECONDS = 10
_MOST_EVENTS = 4000  # A longer game might not fit into a frame.
_decode = msgspec.json.Decoder(ResultRecord).decode


@dataclass(frozen=True)
class OwnGames:
    path: Path
    unmerged: Sequence[bytes]  # These results may not be in the database yet. The latest is last.
    account: str | None
    date: float
    is_bot: Callable[[str], bool]  # It tells that of any account.

    def answer(self, request: ListGames | GetGame) -> Games | StoredGame | BadMessage:
        try:
            with closing(database.open_as_it_is(self.path, _LOCK_SECONDS)) as db:
                return self._list(db) if isinstance(request, ListGames) else self._get(db, request)
        except (sqlite3.Error, *BAD_DATA):
            return BadMessage("The host cannot read its stored games just now.")

    def _list(self, db: sqlite3.Connection) -> Games:
        rows = self._rows(db, containing=msgspec.json.encode(self.account))
        own = ((number, result) for number, result in _decoded(rows) if self._is_own(result))
        latest = islice(own, MAX_GAMES_LISTED)
        games = tuple(self._summary(number, result) for number, result in latest)
        # Games were stored without their accounts only by older versions.
        oldest = db.execute("SELECT record FROM results ORDER BY id LIMIT 1").fetchall()
        return Games(games, unclaimed=any(not _decode(record).accounts for (record,) in oldest))

    def _get(self, db: sqlite3.Connection, request: GetGame) -> StoredGame | BadMessage:
        rows: Iterable[tuple[int, bytes]]
        if request.number:
            query = "SELECT id, record FROM results WHERE id = ?"
            rows = db.execute(query, [request.number]).fetchall()
        else:
            # With the field's name, no id can make the search decode every result.
            rows = self._rows(db, containing=b'"game":' + msgspec.json.encode(request.game))
        for _, result in _decoded(rows):
            if result.setup.game == request.game and (result.ladder or self._is_own(result)):
                events = Deal(result.setup, result.moves.split(",")).events
                if len(events) > _MOST_EVENTS:
                    return BadMessage("That game is too long to send.")
                return StoredGame(result.setup.rules.options(), tuple(events), self._age(result))
        return BadMessage(NO_SUCH_GAME)

    def _rows(self, db: sqlite3.Connection, containing: bytes) -> Iterator[tuple[int, bytes]]:
        """Yield the results that hold these bytes, the latest first, with their numbers."""
        recent = [record for record in reversed(self.unmerged) if containing in record]
        yield from ((0, record) for record in recent)
        ((first, last),) = db.execute(
            "SELECT (SELECT min(id) FROM results), (SELECT max(id) FROM results)"
        )
        for end in range(last or 0, (first or 1) - 1, -_ROWS_AT_ONCE):
            rows = db.execute(
                "SELECT id, record FROM results WHERE id > ? AND id <= ? AND instr(record, ?) "
                "ORDER BY id DESC",
                [end - _ROWS_AT_ONCE, end, containing],
            ).fetchall()
            # A checkpoint may have written the recent ones meanwhile.
            yield from (row for row in rows if row[1] not in recent)

    def _is_own(self, result: ResultRecord) -> bool:
        return self.account in result.accounts

    def _summary(self, number: int, result: ResultRecord) -> GameSummary:
        return GameSummary(
            game=result.setup.game,
            seconds_ago=self._age(result),
            names=result.setup.names,
            levels=tuple(map(self._level, result.accounts)),
            seat=result.accounts.index(self.account),
            loser=result.loser,
            number=number,
        )

    def _age(self, result: ResultRecord) -> int:
        return max(0, int(self.date - result.date))

    def _level(self, account: str) -> str:
        if account.startswith(LEVEL):
            return account.removeprefix(LEVEL)
        return "bot" if self.is_bot(account) else "person"


def _decoded(rows: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, ResultRecord]]:
    for number, record in rows:
        with suppress(msgspec.DecodeError):  # The store's own check reports damage.
            yield number, _decode(record)
