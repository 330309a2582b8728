"""Saving a player's games as the host's messages arrive.

What the player sees is paced, and may be many moves behind. They can quit or be killed at any
moment, so the recorder follows the messages with a state of its own, which is never behind. It
saves a game when the player goes out, since their result is then known, and again at the end.

A host counts a game even for somebody who left before their result. So a game is also saved at its
deal, with no result, and the record is completed when the host replays the game or tells its end.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import msgspec

from nlk_client import saved_games
from nlk_client.errors import ClientError
from nlk_client.i18n import Phrase, later
from nlk_client.state.client import ClientState
from nlk_net.game.events import Dealt, Ended, Out
from nlk_net.game.record import BadRecord, Record, decode, new_record
from nlk_net.protocol.limits import RESULTS_TOLD
from nlk_net.protocol.replies import Events, GameResult, Left, Reply, TableInfo, Welcome


class Recorder:
    """A recorder saves the games of one session.

    `player` is the name that was asked for. With `alone`, the host ends with the session.
    """

    def __init__(
        self, folder: Path, player: str, warn: Callable[[Phrase], None], *, alone: bool = False
    ) -> None:
        self.failure: Phrase | None = None  # If the last result was not saved, the reason is here.
        self._folder = folder
        self._player = player
        self._warn = warn
        self._alone = alone
        self._state = ClientState()
        self._arriving = True
        self._host_broke_protocol = False
        self._seat: int | None = None  # The present game is saved for this seat.

    def see(self, reply: Reply, *, watching: bool) -> None:
        """Follow a message. `watching` says whether the latest `join` asked to watch."""
        if self._host_broke_protocol:
            return
        state = self._state
        try:
            match reply:
                case Welcome():
                    self.save_so_far()
                    self._add_results(reply.results)
                    if reply.table is None:
                        self._leave_table()
                    state.welcomed(reply)
                case Left():
                    self._leave_table()
                case TableInfo():
                    if self._arriving:
                        self._arriving = False
                        state.watching = watching
                    state.see_table(reply)
                case Events():
                    self._see_events(reply)
        except ClientError:
            # The session will report this when it gets there. Such a game must not count.
            self._host_broke_protocol = True
            self._discard_game()

    def save_so_far(self) -> None:
        """Save a game that the player leaves before its end."""
        game = self._state.game
        if game and not game.ended:
            self._save()

    def _add_results(self, results: Sequence[GameResult]) -> None:
        """Put into unfinished records how their games ended."""
        for result in results[-RESULTS_TOLD:]:
            # If this fails, the next `welcome` tells the same results again.
            with suppress(OSError, BadRecord):
                if record := self._record_for(result):
                    self._add_result(record, Ended(result.reason, result.loser))

    def _record_for(self, result: GameResult) -> Record | None:
        """Return the record that a result belongs to. Raises `OSError` or `BadRecord`."""
        if found := saved_games.records_of(self._folder, result.game, result.seat):
            return found[-1].record
        dealt = result.dealt
        if dealt is None or result.table is None:
            return None
        # The player was dealt in just as they left, or after their link had died.
        now = datetime.now().astimezone()
        rules = dealt.rules or {}
        record = new_record([dealt], now, result.table, rules, result.seat, player=self._player)
        record = decode(record.encode())
        saved_games.state_of(record)  # This and `decode` refuse a deal that cannot be true.
        return record

    def _add_result(self, record: Record, ended: Ended) -> None:
        # Only a player who still held cards can have lost.
        seats = range(len(record.dealt.names))
        holders = [seat for seat in seats if not record.has_all_moves_of(seat)]
        if record.ended is None and ended.loser in (None, *holders):
            header = msgspec.structs.replace(record.header, ended=ended)
            saved_games.save_played(self._folder, replace(record, header=header))

    def _leave_table(self) -> None:
        self.save_so_far()
        self._state.forget_table()
        self._arriving = True

    def _see_events(self, message: Events) -> None:
        if message.events and isinstance(message.events[0], Dealt):
            self.save_so_far()  # The game before may have ended while the link was down.
        worth_saving = False
        for event, game in self._state.see_events(message):
            if isinstance(event, Dealt):
                self._seat = self._seat_left_earlier(event) if game.seat is None else game.seat
            went_out = isinstance(event, Out) and event.seat == self._seat
            if went_out or isinstance(event, Dealt | Ended):
                worth_saving = True
        if worth_saving:
            self._save(late=message.replay)

    def _seat_left_earlier(self, dealt: Dealt) -> int | None:
        """Return the seat of a player who has come back only to watch their game, or None."""
        if self._state.name in dealt.names:
            seat = dealt.names.index(self._state.name)
            with suppress(OSError):
                if saved_games.records_of(self._folder, dealt.game, seat):
                    return seat
        return None

    def _record(self) -> Record | None:
        game, table = self._state.game, self._state.table
        if game is None or table is None or not game.events:
            return None
        now = datetime.now().astimezone()
        return new_record(
            game.events, now, table.table, game.options, self._seat, game.levels, self._player
        )

    def _save(self, *, late: bool = False) -> None:
        """Save the game as it stands.

        `late` says that the events come from a replay, and so may have happened long ago.
        """
        record = self._record()
        if record is None:
            return
        try:
            if self._seat is None:
                if record.finished:
                    saved_games.save_watched(self._folder, record)
            elif record.has_result or not self._alone:
                saved_games.save_played(self._folder, self._with_earlier_header(record, late=late))
        except OSError as error:
            if record.has_result:
                self.failure = later(
                    "This game could not be saved: {reason}", reason=error.strerror
                )
                self._warn(self.failure)
        else:
            if record.has_result:
                self.failure = None

    def _with_earlier_header(self, record: Record, *, late: bool) -> Record:
        """Return the record with what only an earlier record of its game can tell."""
        earlier = saved_games.records_of_same_game(self._folder, record)
        if not earlier:
            return record
        before = earlier[-1].record.header
        header = msgspec.structs.replace(
            record.header, levels=record.header.levels or before.levels
        )
        if late and record.finished:
            header.ended_at = before.ended_at
        return replace(record, header=header)

    def _discard_game(self) -> None:
        record = self._record()
        self._state.forget_table()
        if record:
            with suppress(OSError):
                saved_games.delete_unfinished(
                    saved_games.records_of_same_game(self._folder, record)
                )
