"""How cards and names are written, in whatever the output's encoding can show."""

import re
from collections.abc import Iterable, Sequence

import wcwidth

from nlk_client.i18n import tr, trn
from nlk_net.game import Card
from nlk_net.game.cards import RANKS
from nlk_net.text import harmless, mark

SUIT_SIGNS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
SUIT_NAMES = {"C": mark("clubs"), "D": mark("diamonds"), "H": mark("hearts"), "S": mark("spades")}
WIDTH = 79
RED_CARD = re.compile(r"((?:10|\w)?[♦♥])")  # in a text that `Style` has written


class Style:
    def __init__(self, encoding: str) -> None:
        self._encoding = encoding
        has_signs = self._can_show("".join(SUIT_SIGNS.values()))
        self._signs = SUIT_SIGNS if has_signs else {}
        letters = court_letters()
        self._letters = letters if self._can_show("".join(letters.values())) else {}

    def card(self, card: Card) -> str:
        return self.rank(card) + self.sign(card)

    def rank(self, card: Card) -> str:
        return self._letters.get(card[:-1], card[:-1])

    def sign(self, card: Card) -> str:
        return self._signs.get(card[-1:], card[-1:])

    def cards(self, cards: Iterable[Card]) -> str:
        return " ".join(map(self.card, cards))

    def suit(self, suit: str) -> str:
        return f"{tr(SUIT_NAMES[suit])} ({self.sign(suit)})"

    def text(self, text: str) -> str:
        """Safe to print, with what the encoding lacks spelled in ASCII."""
        text = harmless(text)
        if self._can_show(text):
            return text
        from anyascii import anyascii  # most terminals never need it

        return "".join(char if self._can_show(char) else anyascii(char) or "?" for char in text)

    def columns(self, rows: Sequence[Sequence[str]], indent: str = "  ") -> list[str]:
        """Rows lined up by their width on a screen. Empty columns take no room."""
        cells = [[self.text(cell) for cell in row] for row in rows]
        widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
        return [
            (
                indent + "  ".join(pad(*pair) for pair in zip(row, widths, strict=True) if pair[1])
            ).rstrip()
            for row in cells
        ]

    def _can_show(self, text: str) -> bool:
        try:
            text.encode(self._encoding)
        except UnicodeEncodeError:
            return False
        return True


def court_letters() -> dict[str, str]:
    return dict(zip(RANKS[-4:], tr("J Q K A").split(), strict=True))


def width(text: str) -> int:
    return max(0, wcwidth.wcswidth(text))


def pad(text: str, to: int) -> str:
    return text + " " * (to - width(text))


def flow(label: str, items: Iterable[str], gap: str, room: int = WIDTH) -> list[str]:
    """The items after a label, on as many lines as they need. No item is broken."""
    lines, fresh = [label], True
    for item in items:
        if not fresh and width(lines[-1] + gap + item.rstrip()) > room:
            lines.append(" " * width(label))
            fresh = True
        lines[-1] += item if fresh else gap + item
        fresh = False
    return [line.rstrip() for line in lines]


def wrap(text: str, room: int) -> list[str]:
    """By width on a screen; a word that is too long is broken."""
    return wcwidth.wrap(text, max(2, room))


def card_count(number: int) -> str:
    return trn("{n} card", "{n} cards", number)


def listed(names: Sequence[str]) -> str:
    if len(names) < 2:
        return "".join(names)
    return tr("{first} and {last}", first=", ".join(names[:-1]), last=names[-1])
