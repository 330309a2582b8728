"""The hosts that the player has joined, the latest first, and who they were at each.

The list is only a convenience, so no trouble with its file is reported.
"""

from contextlib import suppress
from typing import NamedTuple

import msgspec

from nlk_client.folders import data_folder
from nlk_client.i18n import languages
from nlk_net.io.files import FileProblem, JsonFile
from nlk_net.text import BadName, clean_name, harmless

FORMAT = 2
_KEPT = 8


class RecentHost(NamedTuple):
    """A host that the player has joined. The name and the language are None if not known."""

    address: str
    name: str | None = None
    language: str | None = None


class _Saved(msgspec.Struct):
    version: int
    hosts: list[str] = []
    # The keys of both dictionaries are addresses. Format 1 has neither.
    names: dict[str, str] = {}
    languages: dict[str, str] = {}


def recent_hosts() -> list[RecentHost]:
    try:
        saved = _file().read()
    except FileProblem:
        return []
    hosts = []
    for address in saved.hosts[:_KEPT]:
        language = saved.languages.get(address)
        if language not in languages():
            language = None
        hosts.append(RecentHost(harmless(address), _valid_name(saved.names.get(address)), language))
    return hosts


def remember_host(latest: RecentHost) -> None:
    file = _file()
    with suppress(FileProblem), file.locked():
        others = [host for host in recent_hosts() if host.address != latest.address]
        saved = _Saved(FORMAT)
        for address, name, language in [latest, *others][:_KEPT]:
            saved.hosts.append(address)
            if name:
                saved.names[address] = name
            if language:
                saved.languages[address] = language
        file.write(saved)


def _valid_name(name: str | None) -> str | None:
    try:
        return clean_name(name) if name else None
    except BadName:
        return None


def _file() -> JsonFile[_Saved]:
    return JsonFile(data_folder() / "recent-hosts.json", _Saved, FORMAT, oldest=1)
