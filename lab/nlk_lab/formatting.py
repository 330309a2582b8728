"""Columns for the lab's printed reports."""

from collections.abc import Sequence

from nlk_client.text.style import pad, width

_NAME_COLUMN = 1

FORFEITS_COUNT = "Forfeits count as losses here. Fix their cause before you judge the play."


def align_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return a line for each row. The second column is aligned left, and the others right."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = []
        for column, text in enumerate(row):
            if column == _NAME_COLUMN:
                cells.append(pad(text, widths[column]))
            else:
                cells.append(text.rjust(widths[column]))
        lines.append("  ".join(cells))
    return lines
