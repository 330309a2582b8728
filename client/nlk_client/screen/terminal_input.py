"""Stray bytes from a terminal must not end the full-screen client.

Textual takes a terminal's input for strict UTF-8, and stops the app at the first byte that is not.
A terminal in another encoding sends such bytes, and so does one that reports the mouse in the old
form. Textual has no setting for this. It accepts a driver of our own, but the decoder is a local
variable of the driver's input loop, so we would have to copy that loop and import Textual's
private parser. It is less fragile to replace the one name through which the loop gets its decoder.

That name is no promise of Textual's. So pyproject.toml bounds its version, and a test fails if the
loop stops using the name.
"""

import re
import sys
from encodings import utf_8

# The old form of a mouse report has three raw bytes, which would also be taken for keys.
_OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M...", re.DOTALL)


class _TolerantDecoder(utf_8.IncrementalDecoder):
    def __init__(self) -> None:
        super().__init__(errors="ignore")

    def decode(self, input: bytes, final: bool = False) -> str:  # type: ignore[override]
        return super().decode(_OLD_MOUSE_REPORT.sub(b"", input), final)


def tolerate_stray_bytes() -> None:
    """Make Textual drop the bytes that it cannot use. Call this before an app starts."""
    # The Windows console gives characters, so there is nothing to decode.
    if sys.platform != "win32":
        from textual.drivers import linux_driver

        vars(linux_driver)["getincrementaldecoder"] = lambda _encoding: _TolerantDecoder
