"""Frames as lines of JSON, for people who debug a client."""

import json
from collections.abc import Callable

from nlk_net.protocol.decoding import unpack
from nlk_net.protocol.errors import Refusal
from nlk_net.protocol.framing import FrameReader
from nlk_net.protocol.keys import without_keys
from nlk_net.protocol.limits import MAX_REPLY_BYTES, MAX_REPLY_ITEMS, MAX_REQUEST_BYTES
from nlk_net.text import harmless

_SECRETS = ("token", "token_id", "sealed_token", "password", "signature", "key", "device_code")


class Tracer:
    """A tracer shows one connection's frames.

    As in protocol.md, `>` is the client and `<` the host.
    """

    def __init__(self, show: Callable[[str], object]) -> None:
        self._show = show
        self._readers = {">": FrameReader(MAX_REQUEST_BYTES), "<": FrameReader(MAX_REPLY_BYTES)}

    def from_client(self, data: bytes) -> None:
        self._feed(">", data)

    def from_host(self, data: bytes) -> None:
        self._feed("<", data)

    def _feed(self, arrow: str, data: bytes) -> None:
        if arrow not in self._readers:  # After a bad frame, the next one cannot be found.
            return
        try:
            for body in self._readers[arrow].feed(data):
                self._show(f"{arrow} {_as_json(body)}")
        except Refusal as refusal:
            del self._readers[arrow]
            self._show(f"{arrow} (no frame: {refusal.message})")


def _as_json(body: bytes) -> str:
    try:
        fields = _masked(unpack(body, MAX_REPLY_ITEMS))
    except Refusal:
        # The bytes themselves are not shown, since they may hold a password.
        return f"({len(body)} bytes that are no msgpack map)"
    return harmless(json.dumps(fields, ensure_ascii=False, default=lambda _: "(ext or bin)"))


def _masked(value: object) -> object:
    """Return the value with every secret in it replaced by stars."""
    if isinstance(value, str):
        return without_keys(value)
    if isinstance(value, list):
        return [_masked(item) for item in value]
    if not isinstance(value, dict):
        return value
    fields: dict[str, object] = {}
    for name, item in value.items():
        if name.lower() in _SECRETS and item != "":
            fields[name] = "***"
        else:
            fields[name] = _masked(item)
    return fields
