"""The lines that invite friends to the page."""

import os
import sys
from contextlib import suppress

import click

from nlk_client.text.qr_code import qr_lines


def web_invitation(addresses: list[str], *, with_code: bool = True) -> list[str]:
    lines = ["Friends with a phone or a browser open:", *(f"    {each}" for each in addresses)]
    if not (with_code and sys.stdout):
        return lines
    with suppress(UnicodeEncodeError):
        "█▀▄".encode(sys.stdout.encoding)
        coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        for line in qr_lines(addresses[0]):
            lines.append(
                "    " + (click.style(line, "bright_white", "black") if coloured else line)
            )
    return lines
