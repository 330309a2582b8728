"""Shares of the gateway's time, so that no visitor and no address can slow the others.

All visitors are served by one event loop, and what they ask for differs a hundredfold in cost. A
tap may make a QR code or begin a review, and a watched table may move as fast as its bots can. So
instead of counting requests, we time the work itself.

Each task works for a `Share`, which the tasks that it starts inherit. Trio tells us when a task
has run, and that time is taken from its share. Before a task takes on more work, it calls
`wait_for_share`, which sleeps until the share is out of debt. Nothing is refused or lost: the
input waits in the system's buffers meanwhile.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import perf_counter
from weakref import WeakValueDictionary

import trio

from nlk_net.sharing import LOOPBACK, RateLimit, RateLimits

# A share is this part of the time. After a rest, it may take some seconds at once.
VISIT_SHARE = 0.1
VISIT_SECONDS_AT_ONCE = 1
ADDRESS_SHARE = 0.25
ADDRESS_SECONDS_AT_ONCE = 0.5
# A longer step is not the task's doing: we were suspended, or a module was imported.
_LONGEST_STEP_SECONDS = 0.05


class Budget:
    """The seconds of work that a visit or an address has left."""

    def __init__(self, seconds: RateLimit) -> None:
        self.seconds = seconds
        # Tasks that wait go on one at a time. Woken together, they would hold up the loop.
        self.queue = trio.StrictFIFOLock()


@dataclass(frozen=True)
class Share:
    budgets: tuple[Budget, ...] = ()

    def use(self) -> None:
        """Have the current task work for this share from now on."""
        _current.set(self)


_UNLIMITED = Share()
_current = ContextVar("share", default=_UNLIMITED)


async def wait_for_share() -> None:
    """Sleep until the current task's share is out of debt. If it has none, do not yield."""
    for budget in _current.get().budgets:
        if budget.queue.locked() or not budget.seconds.covers(0, trio.current_time()):
            async with budget.queue:
                await trio.sleep(budget.seconds.seconds_in_debt(trio.current_time()))


class Shares(trio.abc.Instrument):
    """It hands out a gateway's shares, and charges them while it is `timing`."""

    def __init__(self) -> None:
        # An address's debt outlasts its tasks, so that connecting anew does not clear it.
        self._seconds_by_source = RateLimits(ADDRESS_SECONDS_AT_ONCE, ADDRESS_SHARE)
        self._budgets: WeakValueDictionary[str, Budget] = WeakValueDictionary()
        self._step_began = perf_counter()

    def of_address(self, source: str) -> Share:
        if source == LOOPBACK:
            return _UNLIMITED
        budget = self._budgets.setdefault(source, Budget(self._seconds_by_source[source]))
        return Share((budget,))

    def of_new_visit(self, source: str) -> Share:
        """Return a share of the visit's own, whose work also counts for its address."""
        own = Budget(RateLimit(VISIT_SECONDS_AT_ONCE, VISIT_SHARE))
        return Share((own, *self.of_address(source).budgets))

    @contextmanager
    def timing(self) -> Iterator[None]:
        trio.lowlevel.add_instrument(self)
        try:
            yield
        finally:
            trio.lowlevel.remove_instrument(self)

    def after_io_wait(self, timeout: float) -> None:
        self._step_began = perf_counter()

    def after_task_step(self, task: trio.lowlevel.Task) -> None:
        now = perf_counter()
        seconds = min(now - self._step_began, _LONGEST_STEP_SECONDS)
        self._step_began = now
        for budget in task.context.get(_current, _UNLIMITED).budgets:
            budget.seconds.left -= seconds
