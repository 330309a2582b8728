"""Starting other people's programs, and ending them with all that they started."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from nlk_net.protocol.limits import MAIN_TABLE

LOOPBACK = "127.0.0.1"

# Options for `Popen`: a process group of its own, which Ctrl-C does not reach.
if sys.platform == "win32":
    APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    APART: dict[str, Any] = {"start_new_session": True}


class CannotRun(Exception):
    pass


def found(command: Sequence[str]) -> list[str]:
    """With the program's whole path, which Windows needs for a script. Raises `CannotRun`."""
    if not command:
        raise CannotRun("The command is empty. Write it as in: node bot.mjs")
    if program := shutil.which(command[0]):
        return [program, *command[1:]]
    advice = "Check the spelling and your PATH."
    if os.path.isfile(command[0]):
        advice = "Name its interpreter first, as in: python bot.py"
    elif " " in command[0]:
        advice = "Give its words apart, with no quotes around them all."
    raise CannotRun(f"{command[0]!r} is not a program that can be run. {advice}")


def client_environment(port: int) -> dict[str, str]:
    return {**os.environ, "NLK_ADDRESS": f"{LOOPBACK}:{port}", "NLK_TABLE": MAIN_TABLE}


def kill_group(leader: int) -> None:
    """`leader` was started `APART`."""
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True)
        else:
            os.killpg(leader, signal.SIGKILL)


def exit_text(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
