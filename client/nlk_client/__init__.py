"""The library that people and bots play through."""

from nlk_client.address import Address
from nlk_client.client import Client, Reconnecting, connect
from nlk_client.errors import ClientError

__all__ = ["Address", "Client", "ClientError", "Reconnecting", "connect"]
