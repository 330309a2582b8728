"""How cards and names are written, in whatever the output's encoding can show."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

import wcwidth

from nlk_client.i18n import current_language, tr, trn
from nlk_net.game import Card
from nlk_net.game.cards import RANKS
from nlk_net.text import harmless, mark

SUIT_SIGNS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
SUIT_NAMES = {"C": mark("clubs"), "D": mark("diamonds"), "H": mark("hearts"), "S": mark("spades")}
WIDTH = 79
_WIDEST_COLUMN = 128  # A wider cell sticks out, so that one cell cannot make every line long.
# The pattern finds the red cards in a text that `Style` has written.
RED_CARD = re.compile(r"((?:10|\w)?[♦♥])")


class Style:
    """A style writes cards with suit signs and translated court letters, if the encoding can."""

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding
        has_signs = self._can_show("".join(SUIT_SIGNS.values()))
        self._signs = SUIT_SIGNS if has_signs else {}
        self._letters_by_language: dict[str, dict[str, str]] = {}

    def card(self, card: Card) -> str:
        return self.rank(card) + self.sign(card)

    def rank(self, card: Card) -> str:
        rank = card[:-1]
        return self._court_letters().get(rank, rank)

    def sign(self, card: Card) -> str:
        """Return the sign of a card's suit. A bare suit may stand for the card."""
        suit = card[-1:]
        return self._signs.get(suit, suit)

    def cards(self, cards: Iterable[Card]) -> str:
        return " ".join(map(self.card, cards))

    def suit(self, suit: str) -> str:
        return f"{tr(SUIT_NAMES[suit])} ({self.sign(suit)})"

    def text(self, text: str) -> str:
        """Return the text made safe to print, with what the encoding lacks spelled in ASCII."""
        text = harmless(text)
        if self._can_show(text):
            return text
        return "".join(char if self._can_show(char) else _in_ascii(char) for char in text)

    def columns(self, rows: Sequence[Sequence[str]], indent: str = "  ") -> list[str]:
        """Return the rows lined up by their width on a screen. Empty columns take no room."""
        cells = [[self.text(cell) for cell in row] for row in rows]
        widths = [
            min(max(map(width, column)), _WIDEST_COLUMN)
            for column in zip_longest(*cells, fillvalue="")
        ]
        lines = []
        for row in cells:
            padded = [pad(cell, room) for cell, room in zip(row, widths, strict=False) if room > 0]
            lines.append((indent + "  ".join(padded)).rstrip())
        return lines

    def _court_letters(self) -> dict[str, str]:
        language = current_language()
        if language not in self._letters_by_language:
            letters = court_letters()
            can_show = self._can_show("".join(letters.values()))
            self._letters_by_language[language] = letters if can_show else {}
        return self._letters_by_language[language]

    def _can_show(self, text: str) -> bool:
        try:
            text.encode(self._encoding)
        except UnicodeEncodeError:
            return False
        return True


def _in_ascii(char: str) -> str:
    from anyascii import anyascii  # Most terminals never need it.

    return anyascii(char) or "?"


def court_letters() -> dict[str, str]:
    """Return the letters that the player's language has for J, Q, K and A."""
    return dict(zip(RANKS[-4:], tr("J Q K A").split(), strict=True))


def width(text: str) -> int:
    """Return how many columns the text takes on a screen."""
    return max(0, wcwidth.wcswidth(text))


def pad(text: str, to: int) -> str:
    return text + " " * (to - width(text))


def flow(label: str, items: Iterable[str], gap: str, room: int = WIDTH) -> list[str]:
    """Return the items after a label, on as many lines as they need. No item is broken."""
    indent = " " * width(label)
    lines = [label]
    for index, item in enumerate(items):
        if index == 0:
            lines[-1] += item
        elif width(lines[-1] + gap + item.rstrip()) <= room:
            lines[-1] += gap + item
        else:
            lines.append(indent + item)
    return [line.rstrip() for line in lines]


def wrap(text: str, room: int) -> list[str]:
    """Break the text into lines by its width on a screen. A word that is too long is broken."""
    return wcwidth.wrap(text, max(2, room))


def card_count(number: int) -> str:
    return trn("{n} card", "{n} cards", number)


def listed(names: Sequence[str]) -> str:
    """Join names as a sentence does: "Anna, Béla and Csaba"."""
    if len(names) < 2:
        return "".join(names)
    return tr("{first} and {last}", first=", ".join(names[:-1]), last=names[-1])


def time_ago(seconds: int) -> str:
    minutes = seconds // 60
    if minutes == 0:
        return tr("just now")
    if minutes < 60:
        return tr("{n} min ago", n=minutes)
    hours = minutes // 60
    if hours < 24:
        return tr("{n} h ago", n=hours)
    return trn("{n} day ago", "{n} days ago", hours // 24)
