"""Starting other people's programs, and ending them with all that they started."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import psutil

from nlk_net.protocol.limits import MAIN_TABLE

LOOPBACK = "127.0.0.1"
NO_SHELL = "The command has no shell, so cd, &&, |, >, ~ and variables do not work. Use a script."

# Options for `Popen`: a process group of its own, which Ctrl-C does not reach.
if sys.platform == "win32":
    APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    APART: dict[str, Any] = {"start_new_session": True}


_starting = threading.Lock()


class CannotRun(Exception):
    pass


def found(command: Sequence[str], folder: str = "") -> list[str]:
    """With the program's whole path, which Windows needs for a script. Raises `CannotRun`."""
    if not command:
        raise CannotRun("The command is empty. Write it as in: node bot.mjs")
    name = os.path.join(folder, command[0]) if os.path.dirname(command[0]) else command[0]
    if program := shutil.which(name):
        return [os.path.abspath(program), *command[1:]]
    advice = "Check the spelling and your PATH."
    if needs_shell(command):
        advice = NO_SHELL
    elif os.path.isfile(os.path.join(folder, command[0])):
        advice = "Name its interpreter first, as in: python bot.py"
    elif " " in command[0]:
        advice = "Give its words apart, with no quotes around them all."
    raise CannotRun(f"{command[0]!r} is not a program that can be run. {advice}")


def needs_shell(command: Sequence[str]) -> bool:
    return bool(command) and (
        command[0] in ("cd", "source", "export")
        or "=" in command[0]
        or any(re.match(r"[|&;<>$~*]|2>", word) for word in command)
    )


def client_environment(port: int) -> dict[str, str]:
    return {**os.environ, "NLK_ADDRESS": f"{LOOPBACK}:{port}", "NLK_TABLE": MAIN_TABLE}


def kill_tree(leader: int) -> None:
    """`leader` was started `APART`. Its group also has those whose parents have ended."""
    tree = []
    with suppress(psutil.Error):
        tree = [root := psutil.Process(leader), *root.children(recursive=True)]
    for process in tree:
        with suppress(psutil.Error):
            process.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def start_apart(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    with _starting:
        return subprocess.Popen(command, **APART, **options)


def kill_children() -> None:
    """For a process that is ending. Its other threads cannot `start_apart` any more."""
    _starting.acquire()
    for child in psutil.Process().children():
        kill_tree(child.pid)


def exit_text(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
