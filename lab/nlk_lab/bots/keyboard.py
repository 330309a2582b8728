"""Keeping a bot away from a keyboard that is not its own."""

import builtins
import sys
from typing import NoReturn


def forbid_keyboard() -> None:
    """Make `input` and `breakpoint` fail with advice, everywhere in this process.

    Otherwise a bot would wait for ever, or take the keys of the person who plays against it.
    """
    builtins.input = _refuse
    sys.breakpointhook = _refuse


def _refuse(*_arguments: object, **_options: object) -> NoReturn:
    raise RuntimeError("`input` and `breakpoint` work only under `nlk retry` and `nlk bot`.")
