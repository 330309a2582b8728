"""The messages of protocol.md as types, and their bytes."""

from nlk_net.protocol import replies, requests

__all__ = ["replies", "requests"]
