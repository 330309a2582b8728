"""An address as a QR code."""

from functools import lru_cache

_BORDER = 2


@lru_cache(maxsize=16)
def qr_lines(address: str) -> list[str]:
    """Two rows of the code to a line. A block is light, so draw it white on black."""
    import segno  # most commands never need it

    rows = [list(row) for row in segno.make_qr(address).matrix_iter(border=_BORDER)]
    rows += [[0] * len(rows)] * (len(rows) % 2)
    return [
        "".join("█▀▄ "[2 * upper + lower] for upper, lower in zip(*pair, strict=True))
        for pair in zip(rows[::2], rows[1::2], strict=True)
    ]


@lru_cache(maxsize=64)
def qr_image(address: str) -> str:
    """As a `data:` URL."""
    import segno

    return segno.make_qr(address).svg_data_uri(border=_BORDER, light="#fff", omitsize=True)
