"""The hosts that the player has joined, the latest first.

The list is only a convenience, so no trouble with its file is reported.
"""

from contextlib import suppress

import msgspec

from nlk_client.folders import data_folder
from nlk_net.io.files import FileProblem, JsonFile

FORMAT = 1
_KEPT = 8


class _Saved(msgspec.Struct):
    version: int
    hosts: list[str] = []


def recent_hosts() -> list[str]:
    try:
        return _file().read().hosts[:_KEPT]
    except FileProblem:
        return []


def remember_host(address: str) -> None:
    file = _file()
    with suppress(FileProblem), file.locked():
        others = [host for host in recent_hosts() if host != address]
        file.write(_Saved(FORMAT, [address, *others][:_KEPT]))


def _file() -> JsonFile[_Saved]:
    return JsonFile(data_folder() / "recent-hosts.json", _Saved, FORMAT)
