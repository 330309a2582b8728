"""Waiting for a time that others can change meanwhile.

An `Alarm` is exact, and uses one of trio's timers. That is right for one session, but at the
gateway those timers, and a turn of the event loop for each, would cost more than the play itself.
So there the alarms share one timer. They ring together in rounds, each a little after its time.
"""

import math
from typing import NoReturn

import trio

# This is about two frames of a screen. It is a power of two, so no time of a round is rounded.
ROUND_SECONDS = 1 / 32


class Alarm:
    """One task waits for an alarm, and any task may set it."""

    lateness = 0.0  # It rings at most this long after its time, if the process is not busy.

    def __init__(self) -> None:
        self._time = math.inf
        self._waiting = trio.CancelScope()

    def set(self, time: float) -> None:
        """Have the alarm ring at this time on trio's clock, in place of any other."""
        self._time = self._waiting.deadline = time

    def ring(self) -> None:
        """Ring at once."""
        self._time = -math.inf
        self._waiting.cancel()

    async def wait(self) -> None:
        """Wait until the alarm rings, unless it has rung since it was last set."""
        with trio.move_on_at(self._time) as self._waiting:
            await trio.sleep_forever()


class Rounds:
    """It rings the alarms that are due in each round, for as long as `run` runs."""

    def __init__(self) -> None:
        self._alarms: dict[float, set[AlarmInRounds]] = {}  # The keys are the rounds' times.
        self._next_round = math.inf
        self._timer = Alarm()

    async def run(self) -> NoReturn:
        while True:
            await self._timer.wait()
            now = trio.current_time()
            for time in [time for time in self._alarms if time <= now]:
                for alarm in self._alarms.pop(time):
                    alarm.ring()
            self._next_round = min(self._alarms, default=math.inf)
            self._timer.set(self._next_round)

    def add(self, alarm: "AlarmInRounds", time: float) -> None:
        self._alarms.setdefault(time, set()).add(alarm)
        if time < self._next_round:
            self._next_round = time
            self._timer.set(time)

    def discard(self, alarm: "AlarmInRounds", time: float) -> None:
        if time in self._alarms:
            self._alarms[time].discard(alarm)


class AlarmInRounds(Alarm):
    """An alarm that rings in the first round after its time."""

    lateness = ROUND_SECONDS

    def __init__(self, rounds: Rounds) -> None:
        self._rounds = rounds
        self._time = math.inf
        self._has_rung = False
        self._waiter = trio.lowlevel.ParkingLot()

    def set(self, time: float) -> None:
        self._rounds.discard(self, self._time)
        self._has_rung = False
        if time < math.inf:
            self._time = (time // ROUND_SECONDS + 1) * ROUND_SECONDS
            self._rounds.add(self, self._time)

    def ring(self) -> None:
        self._rounds.discard(self, self._time)
        self._has_rung = True
        self._waiter.unpark()

    async def wait(self) -> None:
        if self._has_rung:
            await trio.lowlevel.checkpoint()
        else:
            await self._waiter.park()
