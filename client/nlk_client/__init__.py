"""The library that people and bots play through."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nlk_client.bots.runner import Score
    from nlk_client.bots.scripts import play_bot, run_bot
    from nlk_client.connection.address import Address, Endpoint
    from nlk_client.connection.client import Client, Reconnecting, connect
    from nlk_client.connection.token_store import Ticket
    from nlk_client.errors import ClientError
    from nlk_net.bots.failure import BotFailure
    from nlk_net.bots.instance import BotLike, Chooser

__all__ = [
    "Address", "BotFailure", "BotLike", "Chooser", "Client", "ClientError", "Endpoint",
    "Reconnecting", "Score", "Ticket", "connect", "play_bot", "run_bot",
]  # fmt: skip

_HOMES = {
    "nlk_net.bots.instance": ["BotLike", "Chooser"],
    "nlk_net.bots.failure": ["BotFailure"],
    "nlk_client.bots.runner": ["Score"],
    "nlk_client.bots.scripts": ["play_bot", "run_bot"],
    "nlk_client.connection.address": ["Address", "Endpoint"],
    "nlk_client.connection.client": ["Client", "Reconnecting", "connect"],
    "nlk_client.connection.token_store": ["Ticket"],
    "nlk_client.errors": ["ClientError"],
}


def __getattr__(name: str) -> object:
    """Import on first use: trio is slow to load, and `nlk rules` and `nlk --help` need none."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
