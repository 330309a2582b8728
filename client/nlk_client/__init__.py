"""The library that people and bots play through."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nlk_client.bots.failure import BotFailure
    from nlk_client.bots.scripts import play_bot, run_bot
    from nlk_client.connection.address import Address
    from nlk_client.connection.client import Client, Reconnecting, connect
    from nlk_client.errors import ClientError

__all__ = [
    "Address",
    "BotFailure",
    "Client",
    "ClientError",
    "Reconnecting",
    "connect",
    "play_bot",
    "run_bot",
]

_HOMES = {
    "Address": "connection.address",
    "BotFailure": "bots.failure",
    "ClientError": "errors",
    "play_bot": "bots.scripts",
    "run_bot": "bots.scripts",
}


def __getattr__(name: str) -> object:
    """Import on first use: trio is slow to load, and `nlk rules` and `nlk --help` need none."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'connection.client')}"), name)
