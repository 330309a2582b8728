"""Figures in lines of text."""

from collections.abc import Sequence

from nlk_client.text.style import pad, width


def count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


def lined_up(rows: Sequence[Sequence[str]]) -> list[str]:
    """The second column holds names, and the others figures."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            pad(text, widths[n]) if n == 1 else text.rjust(widths[n]) for n, text in enumerate(row)
        )
        for row in rows
    ]
