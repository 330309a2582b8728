"""How cards and names are written, in whatever the output's encoding can show."""

from collections.abc import Iterable, Sequence

from wcwidth import wcswidth

from nlk_net.game import Card
from nlk_net.text import harmless

SUIT_SIGNS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
WIDTH = 79


class Style:
    def __init__(self, encoding: str) -> None:
        self._encoding = encoding
        has_signs = self._can_show("".join(SUIT_SIGNS.values()))
        self._signs = SUIT_SIGNS if has_signs else {}

    def card(self, card: Card) -> str:
        return card[:-1] + self._signs.get(card[-1:], card[-1:])

    def cards(self, cards: Iterable[Card]) -> str:
        return " ".join(map(self.card, cards))

    def suit(self, suit: str) -> str:
        return f"{SUIT_NAMES[suit]} ({self.card(suit)})"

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


def width(text: str) -> int:
    return max(0, wcswidth(text))


def pad(text: str, to: int) -> str:
    return text + " " * (to - width(text))


def flow(label: str, items: Iterable[str], gap: str) -> list[str]:
    """The items after a label, on as many lines as they need. No item is broken."""
    lines, fresh = [label], True
    for item in items:
        if not fresh and width(lines[-1] + gap + item.rstrip()) > WIDTH:
            lines.append(" " * width(label))
            fresh = True
        lines[-1] += item if fresh else gap + item
        fresh = False
    return [line.rstrip() for line in lines]


def count(number: int, thing: str) -> str:
    return f"{number} {thing}" if number == 1 else f"{number} {thing}s"


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
