"""What a dialog is made of. Each presenter has one renderer for these, and no dialog of its own."""

from typing import TypeAlias

import msgspec

from nlk_client.model.controls import Button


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


class Article(_Part, frozen=True):
    """A longer text, both as paragraphs and as lines that were laid out for a terminal."""

    paragraphs: list[str]
    lines: list[str]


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


Block: TypeAlias = Heading | Paragraph | Problem | Article | Rows | QrCode | Item | Buttons | Form


class Dialog(msgspec.Struct, frozen=True):
    name: str
    title: str
    blocks: list[Block]
