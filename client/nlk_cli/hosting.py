"""The host as a process: its port, its greeting, its log and its end."""

import socket
from collections.abc import Sequence

import click

from nlk_cli.host_log import host_log
from nlk_cli.running import interrupted, run
from nlk_client import Address
from nlk_server.addresses import for_friends, for_owner, interface_addresses
from nlk_server.host import open_host
from nlk_server.listeners import CannotListen, listening
from nlk_server.settings import Settings


def run_host(settings: Settings, bind: str | None, port: int) -> None:
    async def serve() -> None:
        async with open_host(settings, listeners):
            click.echo("\n".join(_greeting(listeners, settings)))
            await interrupted()

    try:
        with listening(bind, port) as listeners, host_log() as log:
            run(serve)
            log.info("The host has stopped.")
    except CannotListen as error:
        raise click.ClickException(str(error)) from None


def _greeting(listeners: Sequence[socket.socket], settings: Settings) -> list[str]:
    bound = [listener.getsockname()[0] for listener in listeners]
    port = listeners[0].getsockname()[1]

    def command(host: str) -> str:
        address = str(Address(host, port))
        # Brackets are a pattern to zsh.
        return f'    nlk join "{address}"' if ":" in host else f"    nlk join {address}"

    lines = [f"Hosting NLK on port {port}. Ctrl-C stops the host."]
    if friends := for_friends(bound, interface_addresses()):
        lines += ["Send this to your friends:" if len(friends) == 1 else "Send friends one of:"]
        lines += map(command, friends)
    else:
        lines += ["Only this machine can join."]
    lines += ["To play yourself, run this in another terminal:", command(for_owner(bound))]
    if settings.seed is not None:
        lines += ["Warning: with --seed the deals are predictable to whoever knows the seed."]
    return lines
