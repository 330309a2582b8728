"""A client's way to a host in the same process."""

from dataclasses import dataclass

import trio

from nlk_server.host import Host


@dataclass
class OwnHost:
    host: Host

    def __str__(self) -> str:
        return "the built-in host"

    async def open(self) -> trio.abc.Stream:
        return trio.SocketStream(trio.socket.from_stdlib_socket(self.host.connect()))
