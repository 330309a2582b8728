"""Messages, and their frames: a 4-byte big-endian length, then that many bytes."""

import re
from collections.abc import Iterator

import msgspec

from nlk_net.protocol.errors import Code, Refusal

TLS_OPENING = b"\x16\x03"  # No frame starts so, as its length would be far over the limit.
_HEADER = 4
_encode = msgspec.msgpack.Encoder().encode


def _snake_case(class_name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", class_name).lower()


class Message(msgspec.Struct, tag=_snake_case, tag_field="type", omit_defaults=True):
    """A map whose `type` is the class's name in snake case, unless the class gives a `tag`."""


def wire_type(cls: type[msgspec.Struct]) -> str:
    """Return the `type` that a message or an event of this class has on the wire."""
    return str(cls.__struct_config__.tag)


def frame(message: Message) -> bytes:
    return framed(_encode(message))


def framed(body: bytes) -> bytes:
    return len(body).to_bytes(_HEADER, "big") + body


class FrameReader:
    """A reader finds the frames in a stream, however it was split up."""

    __slots__ = ("_buffer", "_limit")

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._buffer = bytearray()

    def lone(self, data: bytes) -> bytes:
        """Return the body if `data` is exactly the next frame, which then needs no `feed`.

        Otherwise return no bytes. This is a fast path, since most reads bring one whole frame.
        """
        length = int.from_bytes(data[:_HEADER], "big")
        if not self._buffer and length == len(data) - _HEADER and length <= self._limit:
            return data[_HEADER:]
        return b""

    def has_more(self) -> bool:
        """Return whether `feed` would yield or raise with no more data."""
        if len(self._buffer) < _HEADER:
            return False
        length = int.from_bytes(self._buffer[:_HEADER], "big")
        return len(self._buffer) >= _HEADER + length or length > self._limit

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Yield the body of each frame that is now whole. Raises `Refusal`."""
        buffer = self._buffer
        buffer += data
        while len(buffer) >= _HEADER:
            length = int.from_bytes(buffer[:_HEADER], "big")
            if length > self._limit:
                if buffer.startswith(TLS_OPENING):
                    raise Refusal(Code.BAD_FRAME, "That is TLS, and this end speaks plain TCP.")
                raise Refusal(
                    Code.BAD_FRAME,
                    f"A frame is a 4-byte big-endian length of at most {self._limit}, "
                    f"then a msgpack map. This one's length reads {length}.",
                )
            end = _HEADER + length
            if len(buffer) < end:
                return
            body = bytes(buffer[_HEADER:end])
            del buffer[:end]
            yield body
