"""The names that the host gives, in the player's language: its bots, and its standing tables.

The host keeps these names for itself, so no name that a person chose is ever translated.
"""

from collections.abc import Iterable

from nlk_client.i18n import Phrase, tr
from nlk_net.protocol.limits import LADDER_TABLE, MAIN_TABLE
from nlk_net.text import mark

_HOUSE_BOTS = {
    mark("Badger"),
    mark("Crane"),
    mark("Falcon"),
    mark("Heron"),
    mark("Lynx"),
    mark("Marten"),
    mark("Otter"),
    mark("Stork"),
    mark("Weasel"),
}
# In a host's standings, all house bots of one level share such a name.
BOTS_BY_LEVEL = {
    "easy": mark("easy bot"),
    "normal": mark("normal bot"),
    "hard": mark("hard bot"),
    "expert": mark("expert bot"),
}
_PLAYERS = {*_HOUSE_BOTS, *BOTS_BY_LEVEL.values()}
_TABLES = {MAIN_TABLE: mark("main"), LADDER_TABLE: mark("ladder")}


def player_name(name: str) -> str:
    return tr(name) if name in _PLAYERS else name


def player_names(names: Iterable[str]) -> list[str]:
    return [player_name(name) for name in names]


def named(name: str) -> Phrase:
    """Return a player's name for a text that is put into words later."""
    return Phrase(player_name, name)


def table_name(name: str) -> str:
    return tr(_TABLES[name]) if name in _TABLES else name


def read_table_name(typed: str) -> str:
    """Return the host's name for a table that the player may have typed as it is shown."""
    for name in _TABLES:
        if typed.casefold() == table_name(name).casefold():
            return name
    return typed
