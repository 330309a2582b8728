"""The hosts that the player has joined, the latest first."""

import json
from contextlib import suppress

import msgspec

from nlk_client.folders import data_folder, write_private

FORMAT = 1
_KEPT = 8
_FILE = "recent-hosts.json"


class _Saved(msgspec.Struct):
    version: int
    hosts: list[str] = []


def recent_hosts() -> list[str]:
    saved = _read()
    return saved.hosts[:_KEPT] if saved.version == FORMAT else []


def remember_host(address: str) -> None:
    """It is a convenience, so a file that cannot be written is passed over."""
    if (saved := _read()).version == FORMAT:
        saved.hosts = list(dict.fromkeys([address, *saved.hosts]))[:_KEPT]
        with suppress(OSError):
            write_private(data_folder() / _FILE, msgspec.json.encode(saved))


def _read() -> _Saved:
    with suppress(OSError, ValueError, RecursionError, msgspec.MsgspecError):
        return msgspec.convert(json.loads((data_folder() / _FILE).read_bytes()), _Saved)
    return _Saved(FORMAT)
