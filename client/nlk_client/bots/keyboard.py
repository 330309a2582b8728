"""Keeping a bot from waiting for keys that it will never get."""

import builtins
import sys
from typing import NoReturn


def forbid_keyboard() -> None:
    builtins.input = sys.breakpointhook = _refuse


def _refuse(*_arguments: object, **_options: object) -> NoReturn:
    raise RuntimeError("`input` and `breakpoint` work only under `nlk retry` and `nlk bot`.")
