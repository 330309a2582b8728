"""The host's messages are slowed to a pace that people can follow.

The host never pauses: bots answer at once, so a dozen moves may arrive together. `Playback` queues
the messages as they come, and `next` gives them out in order. A move waits until `pace` seconds
have passed since the move before. Any other message follows at once, except that the table which
comes after a game waits for a while, so that the ending stays in view.

The client is thus behind the host, and that must cost the player nothing. If a prompt with a clock
is in the queue, the moves before it are sped up, so that watching them takes only a share of that
clock. So are the moves before a warning that the player is about to lose their seat. There are no
pauses at all if the next game has already been dealt, if we have left the
table, if the player skips ahead, or if the connection has failed for good.

The queue has a size, since a host may send faster than anybody can watch. When it is full, a
watcher drops the games that are already over, and so catches up. If that makes no room, the client
stops reading from the host, and hurries through the queue until half of it is free.

The client may put items of its own in the queue, to have them shown in their turn or before all
else. After each change to the queue or the pace, the time at which the first item is due is worked
out afresh.
"""

import math
from collections import deque
from typing import Generic, TypeGuard, TypeVar

import trio

from nlk_client.errors import ClientError
from nlk_client.session.alarms import Alarm
from nlk_net.game.events import Dealt, Ended, Trump
from nlk_net.protocol.framing import Message
from nlk_net.protocol.limits import MAX_QUEUE_FOOTPRINT
from nlk_net.protocol.replies import Events, Left, Prompt, Reply, TableInfo, Welcome
from nlk_net.protocol.reply_checks import footprint

CLOCK_SHARE = 1 / 3  # Watching may use up this much of the player's time for a move.
# The end of a game, and the naming of trumps, stay in view for as long as this many moves.
ENDING_PACES = 6
TRUMP_PACES = 5
_AT_ONCE = -math.inf
_NEVER = math.inf
_OWN_ITEM_FOOTPRINT = 1000
_SHORT_QUEUE = 32

Own = TypeVar("Own")  # The client's own items have this type.


class Playback(Generic[Own]):
    def __init__(self, pace: float, alarm: Alarm | None = None) -> None:
        self.pace = pace
        self.skipping = False
        self.arrived_at = 0.0  # The message that `next` gave last came at this time.
        self._backlog: deque[tuple[Reply | Own, float]] = deque()  # Each has its time of arrival.
        self._urgent: deque[Own] = deque()
        self._footprint = 0  # It counts all that is in both queues.
        self._has_room = trio.Event()
        self._has_room.set()
        self._failure: ClientError | None = None
        self._last_move_at = -math.inf
        self._game_just_ended = False
        self._trumps_just_named = False
        self._alarm = alarm or Alarm()
        self._is_waiting = False  # `next` waits for the alarm, which has not been rung early.

    @property
    def behind(self) -> bool:
        """Return whether the game has already moved on from the message that `next` gave last."""
        return any(isinstance(reply, Events) and reply.events for reply, _ in self._backlog)

    @property
    def is_full(self) -> bool:
        return self._footprint > MAX_QUEUE_FOOTPRINT

    def put(self, reply: Reply | Own) -> None:
        self._footprint += _footprint_of(reply)
        self._backlog.append((reply, trio.current_time()))
        if not self._is_waiting:
            return
        # Finding the time takes a pass over the queue. In a flood, `next` makes one for many items.
        due = self._due() if len(self._backlog) < _SHORT_QUEUE else _AT_ONCE
        if due > trio.current_time():
            self._alarm.set(due)
        else:
            self._wake()

    def put_first(self, item: Own) -> None:
        """Have `next` give this item at once, ahead of the host's messages."""
        self._footprint += _footprint_of(item)
        self._urgent.append(item)
        self._wake()

    def drop_past_games(self) -> None:
        """Drop a watcher's games that have not begun to be shown, but for the latest."""
        items = list(self._backlog)
        if any(isinstance(reply, Welcome | Left) for reply, _ in items):
            return  # The games that follow may be at another table, or the player's own.
        deals = [place for place, (reply, _) in enumerate(items) if _deals(reply)]
        if len(deals) < 2:
            return
        past = set(range(deals[0], deals[-1]))
        tables = [place for place in past if isinstance(items[place][0], TableInfo)]
        if tables:
            past.remove(max(tables))  # The latest game is played at this one.
        self._backlog.clear()
        for place, (reply, arrived_at) in enumerate(items):
            if place in past and isinstance(reply, Events | TableInfo):
                self._footprint -= footprint(reply)
            else:
                self._backlog.append((reply, arrived_at))

    async def wait_for_room(self) -> None:
        """If the queue is full, drop the pauses and wait until half of it has been given out."""
        if self.is_full:
            self._has_room = trio.Event()
            self._wake()
            await self._has_room.wait()

    def skip(self) -> None:
        """Drop the pauses until `skipping` is cleared."""
        self.skipping = True
        self._wake()

    def end_pause(self) -> None:
        """Show the next move as soon as it comes, because it is the player's own."""
        self._last_move_at = -math.inf

    def fail(self, error: ClientError) -> None:
        """Have `next` raise this error, once it has hurried through the rest."""
        self._failure = error
        self._wake()

    def set_pace(self, pace: float) -> None:
        self.pace = pace
        self._wake()

    async def next(self) -> Reply | Own:
        """Wait until the first item is due, and return it."""
        due = await self._wait_until_due()
        if self._urgent:
            item = self._urgent.popleft()
            self._free_room_of(item)
            return item
        reply, self.arrived_at = self._backlog.popleft()
        self._free_room_of(reply)
        self._game_just_ended = False
        if _is_move(reply):
            # An alarm that rings a little late must not slow the pace.
            self._last_move_at = max(due, trio.current_time() - self._alarm.lateness)
            self._game_just_ended = isinstance(reply.events[-1], Ended)
            self._trumps_just_named = isinstance(reply.events[-1], Trump)
        return reply

    def _free_room_of(self, item: Reply | Own) -> None:
        self._footprint -= _footprint_of(item)
        if self._footprint <= MAX_QUEUE_FOOTPRINT // 2:
            self._has_room.set()

    async def _wait_until_due(self) -> float:
        """Wait until the first item is due, and return when that was."""
        due = self._due()
        if due <= trio.current_time():
            await trio.lowlevel.checkpoint()  # Other tasks must get a turn during a flood.
            due = self._due()
        while due > trio.current_time():
            if self._failure:
                raise self._failure
            self._alarm.set(due)
            self._is_waiting = True
            await self._alarm.wait()
            self._is_waiting = False
            due = self._due()
        return due

    def _wake(self) -> None:
        self._is_waiting = False
        self._alarm.ring()

    def _due(self) -> float:
        """Return the time at which the first item is to be shown."""
        if self._urgent:
            return _AT_ONCE
        if not self._backlog:
            return _NEVER
        if self.skipping or self._failure or not self._has_room.is_set():
            return _AT_ONCE
        first, _ = self._backlog[0]
        if self._game_just_ended and isinstance(first, TableInfo):
            return self._due_after_ending()
        if self.pace and _is_move(first):
            return self._due_for_move()
        return _AT_ONCE

    def _due_after_ending(self) -> float:
        if any(isinstance(reply, Events | Left) for reply, _ in self._backlog):
            return _AT_ONCE  # Another game has begun, or we have left the table.
        due = self._last_move_at + ENDING_PACES * self.pace
        for reply, arrived_at in self._backlog:
            if (seconds := _seconds_to_answer(reply)) is not None:
                due = min(due, arrived_at + seconds * CLOCK_SHARE)
        return due

    def _due_for_move(self) -> float:
        pause = TRUMP_PACES * self.pace if self._trumps_just_named else self.pace
        moves = 0
        for reply, arrived_at in self._backlog:
            if _is_move(reply):
                if moves > 0 and isinstance(reply.events[0], Dealt):
                    return _AT_ONCE  # The next game has begun, and we would never catch up.
                moves += 1
            elif isinstance(reply, Left):
                return _AT_ONCE
            elif (seconds := _seconds_to_answer(reply)) is not None:
                # The moves before this message share the time until it must be shown.
                show_by = arrived_at + seconds * CLOCK_SHARE
                pause = min(pause, (show_by - self._last_move_at) / moves)
        return self._last_move_at + pause


def _seconds_to_answer(reply: object) -> int | None:
    """Return the time that a message gives the player to move or to get ready, or None."""
    if isinstance(reply, Prompt):
        return reply.seconds
    if isinstance(reply, TableInfo) and reply.seat is not None:
        return reply.wait_ends_in
    return None


def _footprint_of(item: object) -> int:
    return footprint(item) if isinstance(item, Message) else _OWN_ITEM_FOOTPRINT


def _deals(reply: object) -> bool:
    return _is_move(reply) and isinstance(reply.events[0], Dealt)


def _is_move(reply: object) -> TypeGuard[Events]:
    """Return whether the message tells of something new, as the replay of a game does not."""
    return isinstance(reply, Events) and bool(reply.events) and not reply.replay
