"""A chart of bars, in characters."""

import math
from collections.abc import Callable, Mapping, Sequence

from nlk_client.text.style import Style

# These characters fill a cell from the bottom by 0 to 8 eighths.
_BLOCKS = " ▁▂▃▄▅▆▇█"
_ASCII_BLOCKS = "  ....###"
AXIS = 5  # The labels of the vertical axis take this many columns.


def bars(
    values: Sequence[float],
    width: int,
    height: int,
    style: Style,
    top: float = 1,
    combine: Callable[[Sequence[float]], float] = max,
) -> list[str]:
    """Return the rows of a chart from 0 to `top`, with the values fitted to the width.

    Where several values share a column, `combine` gives its height.
    """
    heights = [combine(span) for span in _spans(values, width - AXIS)]
    blocks = _BLOCKS if style.text(_BLOCKS) == _BLOCKS else _ASCII_BLOCKS
    # A bar has at least one eighth, so that there is a line along the bottom.
    bar_eighths = [max(1, round(8 * height * value / top)) for value in heights]
    labels = {0: "0%", height - 1: f"{top:.0%}"}
    lines = []
    for row in reversed(range(height)):
        cells = ""
        for eighths in bar_eighths:
            eighths_in_row = min(8, max(0, eighths - 8 * row))
            cells += blocks[eighths_in_row]
        label = labels.get(row, "").rjust(AXIS - 1)
        lines.append(f"{label} {cells.rstrip()}")
    return lines


def _spans(values: Sequence[float], columns: int) -> list[Sequence[float]]:
    """Return the values that each column stands for."""
    spans = []
    for column in range(columns):
        start = column * len(values) // columns
        end = (column + 1) * len(values) // columns
        spans.append(values[start : max(end, start + 1)])
    return spans


def markers(labels: Mapping[int, str], count: int, width: int) -> str:
    """Return the line for under a chart of `count` values, with each label below its value.

    The keys of `labels` are indexes of values. A label moves right if the one before is in its way.
    """
    columns = width - AXIS
    line = ""
    for index, label in sorted(labels.items()):
        first_column = math.ceil(index * columns / count)
        start = AXIS + min(first_column, columns - len(label))
        if len(line) < start:
            line = line.ljust(start) + label
        else:
            line += " " + label
    return line
