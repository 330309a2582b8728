"""Finding somebody else's program from its command, and telling it where to connect."""

import os
import re
import shutil
from collections.abc import Sequence

from nlk_net.protocol.limits import MAIN_TABLE

LOOPBACK_IP = "127.0.0.1"
NO_SHELL = "The command has no shell, so cd, &&, |, >, ~ and variables do not work. Use a script."

_SHELL_BUILTINS = ("cd", "source", "export")
_SHELL_SYNTAX = re.compile(r"[|&;<>$~*]|2>")


class CannotRun(Exception):
    """A command cannot be run. The message says why, and what to do."""


def resolve_command(command: Sequence[str], folder: str = "") -> list[str]:
    """Return the command with its program's whole path, which Windows needs for a script.

    A relative path is taken from `folder`. Raises `CannotRun`.
    """
    if not command:
        raise CannotRun("The command is empty. Write it as in: node bot.mjs")
    name, *arguments = command
    path_in_folder = os.path.join(folder, name)
    program = shutil.which(path_in_folder if os.path.dirname(name) else name)
    if program:
        return [os.path.abspath(program), *arguments]
    if needs_shell(command):
        advice = NO_SHELL
    elif os.path.isfile(path_in_folder):
        advice = "Name its interpreter first, as in: python bot.py"
    elif " " in name:
        advice = "Give its words apart, with no quotes around them all."
    else:
        advice = "Check the spelling and your PATH."
    raise CannotRun(f"{name!r} is not a program that can be run. {advice}")


def needs_shell(command: Sequence[str]) -> bool:
    """Return whether the command looks as if it was written for a shell."""
    if not command:
        return False
    if command[0] in _SHELL_BUILTINS or "=" in command[0]:
        return True
    return any(_SHELL_SYNTAX.match(word) for word in command)


def client_environment(port: int) -> dict[str, str]:
    """Return the environment for a client that is to play at the main table on this port."""
    return {**os.environ, **client_variables(port)}


def client_variables(port: int) -> dict[str, str]:
    return {"NLK_ADDRESS": f"{LOOPBACK_IP}:{port}", "NLK_TABLE": MAIN_TABLE}
