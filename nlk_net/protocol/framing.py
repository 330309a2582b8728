"""Messages, and their frames: a 4-byte big-endian length, then that many bytes."""

import re
from collections.abc import Iterator

import msgspec

from nlk_net.protocol.errors import Code, Refusal

TLS_OPENING = b"\x16\x03"  # no frame starts so: its length would be far over the limit
_HEADER = 4
_encode = msgspec.msgpack.Encoder().encode


def _snake_case(class_name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", class_name).lower()


class Message(msgspec.Struct, tag=_snake_case, tag_field="type", omit_defaults=True):
    """A map whose `type` is the class's name in snake case, unless the class gives a `tag`."""


def wire_type(cls: type[msgspec.Struct]) -> str:
    return str(cls.__struct_config__.tag)


def frame(message: Message) -> bytes:
    return framed(_encode(message))


def framed(body: bytes) -> bytes:
    return len(body).to_bytes(_HEADER, "big") + body


class FrameReader:
    """Finds the frames in a stream, however it was split up."""

    __slots__ = ("_buffer", "_limit")

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._buffer = bytearray()

    def lone(self, data: bytes) -> bytes:
        """The body, if `data` is just one whole frame and needs no `feed`; else nothing."""
        length = int.from_bytes(data[:_HEADER], "big")
        whole = not self._buffer and length == len(data) - _HEADER and length <= self._limit
        return data[_HEADER:] if whole else b""

    def has_more(self) -> bool:
        """Whether `feed` would yield or raise with no more data."""
        length, held = int.from_bytes(self._buffer[:_HEADER], "big"), len(self._buffer) - _HEADER
        return held >= 0 and (held >= length or length > self._limit)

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
