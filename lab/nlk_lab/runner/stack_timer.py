"""Writing down where a bot is, in time for its worker to read that if it has to kill the bot.

`faulthandler`'s own timer works even while the bot holds the GIL. But it reads the stack without
the GIL, and so can crash a bot that is running Python code. Therefore a Python thread comes first:
it writes the stack safely, and stops the other timer. That one fires only if the thread has not got
the GIL for a long time, which means that the bot is in C code and its stack stands still.
"""

import faulthandler
import sys
import threading
import traceback
from typing import BinaryIO

HANG_HEADING = "Timeout ("  # `faulthandler` begins a dump with these words.

# The timers fire at these shares of the time limit. Much later, a busy machine might kill the bot
# first.
_THREAD_FIRES_AT = 0.5
_FAULTHANDLER_FIRES_AT = 0.75


class StackTimer:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._thread: threading.Timer | None = None

    def set(self, seconds: float) -> None:
        """Have the stack written before a time limit of this many seconds is over."""
        self.cancel()
        self._file.truncate(0)
        faulthandler.dump_traceback_later(seconds * _FAULTHANDLER_FIRES_AT, file=self._file)
        self._thread = threading.Timer(seconds * _THREAD_FIRES_AT, self._write_stack)
        self._thread.daemon = True
        self._thread.start()

    def cancel(self) -> None:
        faulthandler.cancel_dump_traceback_later()
        if self._thread:
            self._thread.cancel()

    def _write_stack(self) -> None:
        """Write the main thread's stack in the form that `faulthandler` has."""
        faulthandler.cancel_dump_traceback_later()
        latest = sys._current_frames()[threading.main_thread().ident or 0]
        lines = [HANG_HEADING]
        for frame, number in traceback.walk_stack(latest):
            code = frame.f_code
            lines.append(f'  File "{code.co_filename}", line {number} in {code.co_name}')
        self._file.write("\n".join([*lines, ""]).encode(errors="replace"))
