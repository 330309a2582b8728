"""The settings that a table's owner chooses.

A field of `OwnerSettings` is stored with the table and announced in the `table` message, in both
places under its own name. So a new setting needs nothing at the host but its field and its case in
`apply`. `TableInfo` must have a field with the same name and the same default.
"""

from typing import Any, TypeAlias, assert_never

import msgspec

from nlk_net.protocol import requests

SettingRequest: TypeAlias = requests.Lock | requests.Hints


class OwnerSettings(msgspec.Struct, kw_only=True, omit_defaults=True):
    """What the owner has chosen. Every field needs a default, for tables from an older store."""

    locked: bool = False  # Only the owner may change the size, the rules and the house bots.
    no_hints: bool = False

    def apply(self, request: SettingRequest) -> None:
        match request:
            case requests.Lock(locked):
                self.locked = locked
            case requests.Hints(off):
                self.no_hints = off
            case _:
                assert_never(request)


def settings_in(source: OwnerSettings) -> dict[str, Any]:
    """Return the owner's settings by name, without the other fields of a stored table."""
    return {name: getattr(source, name) for name in OwnerSettings.__struct_fields__}
