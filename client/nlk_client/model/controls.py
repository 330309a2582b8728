"""What passes between the model and a presenter when the player acts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import msgspec

from nlk_client.i18n import Words

# A `state` button cannot be pressed. It says how things stand, as in "You are ready".
ButtonKind: TypeAlias = Literal["", "primary", "danger", "chosen", "state"]


@dataclass(frozen=True)
class Command:
    """A request to perform the action of that name."""

    action: str
    argument: str = ""  # The argument may be a move, a name, a number or a line of chat.
    # The values come from a form.
    values: Mapping[str, str] = field(default_factory=dict, hash=False)


class Button(msgspec.Struct, frozen=True):
    """An action as it is offered to the player, in their language."""

    label: str
    action: str
    argument: str = ""
    key: str = ""  # The key is named as Textual spells it.
    kind: ButtonKind = ""

    @property
    def command(self) -> Command:
        return Command(self.action, self.argument)


class Refused(Exception):
    """A command cannot be performed. Its `words` say why, and what to do instead."""

    def __init__(self, words: Words) -> None:
        super().__init__(words)
        self.words = words
