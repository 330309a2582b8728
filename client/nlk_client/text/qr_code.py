"""An address as a QR code."""

from functools import lru_cache

_BORDER = 2
# A character shows two modules, one above the other. Each is dark (1) or light (0).
_HALF_BLOCKS = {(0, 0): "█", (0, 1): "▀", (1, 0): "▄", (1, 1): " "}


@lru_cache(maxsize=16)
def qr_lines(address: str) -> list[str]:
    """Return the code as text, two rows to a line. A block is light, so draw it white on black."""
    import segno  # Most commands never need it.

    rows = [list(row) for row in segno.make_qr(address).matrix_iter(border=_BORDER)]
    if len(rows) % 2 == 1:
        light_row = [0] * len(rows[0])
        rows.append(light_row)
    lines = []
    for upper, lower in zip(rows[::2], rows[1::2], strict=True):
        lines.append("".join(_HALF_BLOCKS[pair] for pair in zip(upper, lower, strict=True)))
    return lines


@lru_cache(maxsize=64)
def qr_image(address: str) -> str:
    """Return the code as an SVG image in a `data:` URL."""
    import segno

    return segno.make_qr(address).svg_data_uri(border=_BORDER, light="#fff", omitsize=True)
