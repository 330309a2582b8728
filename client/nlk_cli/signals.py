"""What asks a command to stop."""

import signal
import sys


def hang_ups() -> list[signal.Signals]:
    """A closed terminal's signal, unless `nohup` has said otherwise."""
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        return [signal.SIGHUP]
    return []


def terminate_on_hang_up() -> None:
    """For a command that must end the processes that it started."""
    for number in hang_ups():
        signal.signal(number, lambda *_: signal.raise_signal(signal.SIGTERM))
