"""Time limits that leave out any time for which the machine was asleep."""

import threading
import time
from collections.abc import Callable, Iterator

from nlk_lab.runner.results import Forfeit

START_SECONDS = 10
TICK_SECONDS = 0.02
_LONGEST_TICK_SECONDS = 0.2


def ticks(seconds: float) -> Iterator[None]:
    """Until the caller has waited that long, a tick at a time."""
    while seconds > 0:
        start = time.monotonic()
        yield
        seconds -= min(time.monotonic() - start, _LONGEST_TICK_SECONDS)


def too_slow(seconds: float, task: str, details: str = "--move-seconds allows more.") -> Forfeit:
    return Forfeit(f"took over {seconds:g} s {task}", details)


class Watchdog:
    """A thread that ends a blocking read, by ending the process that is being waited for."""

    def __init__(self) -> None:
        # The seconds, and what to call then. Setting it is all that a move pays.
        self.limit: tuple[float, Callable[[], None]] | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while True:
            time.sleep(TICK_SECONDS)
            if limit := self.limit:
                for _ in ticks(limit[0]):
                    time.sleep(TICK_SECONDS)
                    if self.limit is not limit:
                        break
                else:
                    self.limit = None
                    limit[1]()
