"""Slows the host's messages to a pace that people can follow. The host itself never pauses."""

import math
from collections import deque
from typing import Generic, TypeVar

import trio

from nlk_client.errors import ClientError
from nlk_net.game.events import Dealt, Ended
from nlk_net.protocol.replies import Events, Left, Prompt, Reply, TableInfo

CLOCK_SHARE = 1 / 3  # of the player's time that watching may use up
ENDING_PACES = 6  # how long the end of a game stays in view

Own = TypeVar("Own")  # what the client itself has to show


class Playback(Generic[Own]):
    def __init__(self, pace: float) -> None:
        self.pace = pace
        self._backlog: deque[tuple[Reply | Own, float]] = deque()  # with the time each one came
        self._urgent: deque[Own] = deque()
        self.skipping = False
        self._failure: ClientError | None = None
        self._last_move_at = -math.inf
        self._just_ended = False
        self._changed = trio.Event()
        self.arrived_at = 0.0  # of the message that `next` gave last

    @property
    def behind(self) -> bool:
        """Whether the game has already moved on from the message that `next` gave last."""
        return any(isinstance(reply, Events) and reply.events for reply, _ in self._backlog)

    def put(self, reply: Reply | Own) -> None:
        self._backlog.append((reply, trio.current_time()))
        self._changed.set()

    def put_first(self, item: Own) -> None:
        self._urgent.append(item)
        self._changed.set()

    def skip(self) -> None:
        """Drop the pauses until `skipping` is cleared."""
        self.skipping = True
        self._changed.set()

    def end_pause(self) -> None:
        """The next move is shown as soon as it comes: it is the one that the player has chosen."""
        self._last_move_at = -math.inf

    def fail(self, error: ClientError) -> None:
        """Have `next` raise this, once it has hurried through the rest."""
        self._failure = error
        self.set_pace(0)

    def set_pace(self, pace: float) -> None:
        self.pace = pace
        self._changed.set()

    async def wait(self) -> None:
        """Until something has come, whether it is due or not."""
        while not (self._backlog or self._urgent or self._failure):
            self._changed = trio.Event()
            await self._changed.wait()

    async def next(self) -> Reply | Own:
        await trio.lowlevel.checkpoint()
        while (due := self._due()) > trio.current_time():
            if self._failure:
                raise self._failure
            self._changed = trio.Event()
            with trio.move_on_at(due):
                await self._changed.wait()
        if self._urgent:
            return self._urgent.popleft()
        reply, self.arrived_at = self._backlog.popleft()
        self._just_ended = False
        if isinstance(reply, Events) and _is_move(reply):
            self._last_move_at = trio.current_time()
            self._just_ended = isinstance(reply.events[-1], Ended)
        return reply

    def _due(self) -> float:
        if self._urgent:
            return -math.inf
        if not self._backlog:
            return math.inf
        if self._just_ended and isinstance(self._backlog[0][0], TableInfo) and not self.skipping:
            hurry = any(isinstance(reply, Events | Left) for reply, _ in self._backlog)
            return -math.inf if hurry else self._last_move_at + ENDING_PACES * self.pace
        if self.skipping or not (self.pace and _is_move(self._backlog[0][0])):
            return -math.inf
        pause, moves = self.pace, 0
        for reply, arrived_at in self._backlog:
            if isinstance(reply, Events) and _is_move(reply):
                if moves and isinstance(reply.events[0], Dealt):
                    return -math.inf  # the next game has begun, and we would never catch up
                moves += 1
            elif isinstance(reply, Left):
                return -math.inf
            elif isinstance(reply, Prompt) and reply.seconds is not None:
                ask_by = arrived_at + reply.seconds * CLOCK_SHARE
                pause = min(pause, (ask_by - self._last_move_at) / moves)
        return self._last_move_at + pause


def _is_move(reply: object) -> bool:
    return isinstance(reply, Events) and bool(reply.events) and not reply.replay
