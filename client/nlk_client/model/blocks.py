"""What a dialog is made of. Each presenter has one renderer for these, and no dialog of its own."""

from typing import Literal, TypeAlias

import msgspec

from nlk_client.model.controls import Button
from nlk_net.game import Card


class _Part(msgspec.Struct, frozen=True, tag=str.lower, rename="camel"):
    """A part of a dialog.

    The page tells the parts apart by their `type`, which is the class's name in lower case.
    """


class Heading(_Part, frozen=True):
    text: str


class Paragraph(_Part, frozen=True):
    text: str


class Problem(_Part, frozen=True):
    """Why the last command in this dialog was refused."""

    text: str


class Lines(_Part, frozen=True):
    """A text that was laid out for a terminal."""

    lines: list[str]


class Example(msgspec.Struct, frozen=True):
    """Cards that lie on the table, and perhaps a card that is played on them."""

    lying: list[Card]
    played: Card | None
    caption: str
    verdict: Literal["allowed", "forbidden", ""]
    words: str  # They say all of it, for a terminal or a screen reader.


class Examples(_Part, frozen=True):
    examples: list[Example]


class PodiumStep(msgspec.Struct, frozen=True):
    place: int
    names: list[str]
    text: str


class Podium(_Part, frozen=True):
    """The best players of a match, from the first place on."""

    steps: list[PodiumStep]

    @property
    def rows(self) -> list[list[str]]:
        return [[f"{step.place}.", ", ".join(step.names), step.text] for step in self.steps]


class Rows(_Part, frozen=True):
    """Text in columns."""

    headings: list[str]  # The list is empty if the columns need no headings.
    rows: list[list[str]]


class QrCode(_Part, frozen=True):
    address: str
    text: str
    image: str  # The image is given as a `data:` URL.


class Item(_Part, frozen=True):
    """One item of a list, such as a player or a table, with what can be done to it."""

    text: str
    note: str
    buttons: list[Button]


class Buttons(_Part, frozen=True):
    buttons: list[Button]


class TextField(_Part, frozen=True):
    name: str
    title: str
    max_length: int


class Option(msgspec.Struct, frozen=True):
    value: str
    label: str


class ChoiceField(_Part, frozen=True):
    name: str
    title: str
    value: str
    options: list[Option]


Field: TypeAlias = TextField | ChoiceField


class Form(_Part, frozen=True):
    """Fields, and the button that sends their values by name in its command."""

    fields: list[Field]
    button: Button


Block: TypeAlias = (
    Heading
    | Paragraph
    | Problem
    | Lines
    | Examples
    | Podium
    | Rows
    | QrCode
    | Item
    | Buttons
    | Form
)


class Dialog(msgspec.Struct, frozen=True):
    name: str
    title: str
    blocks: list[Block]
