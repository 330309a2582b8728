"""The library that people and bots play through."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nlk_client.address import Address
    from nlk_client.client import Client, Reconnecting, connect
    from nlk_client.errors import ClientError

__all__ = ["Address", "Client", "ClientError", "Reconnecting", "connect"]

_HOMES = {"Address": "address", "ClientError": "errors"}


def __getattr__(name: str) -> object:
    """Import on first use: trio is slow to load, and `nlk rules` and `nlk --help` need none."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'client')}"), name)
