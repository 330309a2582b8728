"""A chart of bars, in characters."""

from collections.abc import Mapping, Sequence

from nlk_client.text.style import Style

_BLOCKS = " ▁▂▃▄▅▆▇█"
_PLAIN_BLOCKS = "  ....###"
AXIS = 5  # columns


def bars(
    values: Sequence[float], width: int, height: int, style: Style, top: float = 1
) -> list[str]:
    """From 0 to `top`, stretched or squeezed to the width."""
    blocks = _BLOCKS if style.text(_BLOCKS) == _BLOCKS else _PLAIN_BLOCKS
    room, count = width - AXIS, len(values)
    spans = [(x * count // room, (x + 1) * count // room) for x in range(room)]
    # At least one eighth, so that there is a line along the bottom.
    eighths = [max(1, round(8 * height * max(values[a : max(b, a + 1)]) / top)) for a, b in spans]
    labels = {0: "0%", height - 1: f"{top:.0%}"}
    return [
        f"{labels.get(row, ''):>{AXIS - 1}} "
        + "".join(blocks[min(8, max(0, level - 8 * row))] for level in eighths).rstrip()
        for row in reversed(range(height))
    ]


def markers(labels: Mapping[int, str], count: int, width: int) -> str:
    """A line for under `bars` of so many values, with a label where each of these begins."""
    line, room = "", width - AXIS
    for place, label in sorted(labels.items()):
        start = AXIS + min(-(-place * room // count), room - len(label))
        line = (line.ljust(start) if len(line) < start else line + " ") + label
    return line
