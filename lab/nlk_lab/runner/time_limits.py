"""What the time limits of all kinds of entrant have in common."""

from nlk_lab.runner.results import Forfeit

START_SECONDS = 10  # An entrant has this long to get ready, or the time for a move if that is more.
TOOK_OVER = "took over"
MORE_TIME = "--move-seconds allows more."


def too_slow(seconds: float, task: str, details: str = MORE_TIME) -> Forfeit:
    return Forfeit(f"{TOOK_OVER} {seconds:g} s {task}", details)
