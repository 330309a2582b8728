"""Textual takes a terminal's input for strict UTF-8, and stops at the first byte that is not."""

import codecs
import re
import sys

# The old form of a mouse report has three raw bytes, which would also be taken for keys.
_OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M...", re.DOTALL)


class _Decoder(codecs.getincrementaldecoder("utf-8")):  # type: ignore[misc]
    def decode(self, data: bytes, final: bool = False) -> str:
        self.errors = "ignore"
        return str(super().decode(_OLD_MOUSE_REPORT.sub(b"", data), final))


def tolerate_stray_bytes() -> None:
    if sys.platform != "win32":  # whose console gives characters
        from textual.drivers import linux_driver

        vars(linux_driver)["getincrementaldecoder"] = lambda _encoding: _Decoder
