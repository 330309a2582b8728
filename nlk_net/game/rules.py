"""House rules."""

from collections.abc import Mapping
from typing import Literal, Self, get_args

import msgspec

from nlk_net.text import Say


class BadRule(ValueError):
    """An unknown option or value. The message lists the known ones."""


class Rules(msgspec.Struct, frozen=True, kw_only=True):
    """The options of a game. The defaults are the standard game."""

    giving: Literal["must", "may"] = "must"
    stack_gifts: Literal["one", "many"] = "one"
    ace_wraps: bool = False
    direction: Literal["mixed", "clockwise", "anticlockwise"] = "mixed"
    throw_limit: Literal["seated", "holding"] = "seated"
    take: Literal["unbeaten", "all"] = "unbeaten"
    next_dealer: Literal["clockwise", "loser"] = "clockwise"

    def with_options(self, options: Mapping[str, object]) -> Self:
        """Return these rules with some options changed. Raises `BadRule`."""
        for name, value in options.items():
            # In Python 1 == True, so the type has to match too.
            if not any(type(value) is type(known) and value == known for known in _values(name)):
                raise _bad_value(name)
        return msgspec.structs.replace(self, **options)

    def options(self) -> dict[str, str | bool]:
        return msgspec.structs.asdict(self)


STANDARD = Rules()

# The values of each option are listed with the default first. An option that is not a `Literal` is
# a `bool`.
OPTIONS: dict[str, tuple[str | bool, ...]] = {
    field.name: get_args(field.type) or (False, True) for field in msgspec.structs.fields(Rules)
}


def spell(value: object) -> str:
    """Return an option's value as people type it."""
    return str(value).lower()


def changed_options(options: Mapping[str, object]) -> list[str]:
    """Return NAME=VALUE for each option that differs from the standard game."""
    standard = STANDARD.options()
    return [
        f"{name}={spell(value)}" for name, value in options.items() if value != standard.get(name)
    ]


def parse_option(text: str, say: Say = str.format) -> tuple[str, str | bool]:
    """Read NAME=VALUE as people type it. Raises `BadRule`."""
    name, _, typed = text.lower().partition("=")
    name = name.strip().replace("-", "_")
    for value in _values(name, say):
        if spell(value) == typed.strip():
            return name, value
    raise _bad_value(name, say)


def _values(name: str, say: Say = str.format) -> tuple[str | bool, ...]:
    if name not in OPTIONS:
        values = {"name": repr(name[:40]), "known": ", ".join(OPTIONS)}
        raise BadRule(say("There is no rule {name}. The rules are {known}.", **values))
    return OPTIONS[name]


def _bad_value(name: str, say: Say = str.format) -> BadRule:
    choices = ", ".join(f"{name}={spell(value)}" for value in OPTIONS[name])
    return BadRule(say("That rule needs one of its values: {choices}.", choices=choices))
