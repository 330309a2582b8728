"""The host as a process: its port, its store, its greeting, its log and its end."""

import gc
import os
import signal
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
import trio

from nlk_cli.host_log import host_log
from nlk_cli.running import hang_ups, run
from nlk_client.connection.address import FINGERPRINT_DIGITS, Address
from nlk_client.folders import data_folder
from nlk_server.host import open_host
from nlk_server.settings import Settings
from nlk_server.store.store import StoreError, locked_store
from nlk_server.transport.connection_limits import raise_file_limit
from nlk_server.transport.listeners import (
    CannotListen,
    for_friends,
    for_owner,
    interface_addresses,
    listening,
)

if TYPE_CHECKING:
    from nlk_server.transport.certificate import Certificate

_FULL_COLLECTION_SECONDS = 3600


@dataclass(frozen=True, kw_only=True)
class HostProcess:
    settings: Settings
    bind: str | None
    port: int
    data: Path | None
    fresh: bool
    tls: bool
    tls_cert: Path | None
    tls_key: Path | None

    def run(self) -> None:
        try:
            with (
                listening(self.bind.strip("[]") if self.bind else None, self.port) as listeners,
                host_log() as show,
            ):
                run(lambda: self._serve(listeners, show))
        except (CannotListen, StoreError) as error:
            raise click.ClickException(str(error)) from None

    async def _serve(self, listeners: Sequence[socket.socket], show: Callable[[str], None]) -> None:
        port = listeners[0].getsockname()[1]
        folder = self.data or data_folder() / "hosts" / str(port)
        limits = self.settings.limits
        room = raise_file_limit(limits.connections)
        settings = replace(self.settings, limits=replace(limits, connections=room))
        with (
            trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, *hang_ups()) as signals,
            locked_store(folder) as store,
        ):
            certificate = self._certificate(folder)
            aside = store.set_aside() if self.fresh else None
            tls = certificate.context if certificate else None
            async with open_host(settings, listeners, store=store, tls=tls) as host:
                lines = _invitation(listeners, certificate) + self._warnings(certificate)
                lines.append(f"Games are kept in {folder}")
                if aside:
                    lines.append(f"A new evening. The old store is now in {aside}")
                if known := len(host.lobby.roster):
                    lines.append(f"The evening goes on: {known} may return. --fresh starts anew.")
                if room < limits.connections:
                    lines.append(f"The limit on open files allows {room} connections.")
                show(os.linesep.join(lines))
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(_collect_garbage_seldom)
                    await anext(signals)
                    nursery.cancel_scope.cancel()

    def _certificate(self, folder: Path) -> "Certificate | None":
        if not (self.tls or self.tls_cert):
            return None
        # The cryptography package is slow to import.
        from nlk_server.transport.certificate import (
            BadCertificate,
            load_certificate,
            own_certificate,
        )

        try:
            if self.tls_cert:
                return load_certificate(self.tls_cert, self.tls_key or self.tls_cert)
            return own_certificate(folder)
        except BadCertificate as error:
            raise click.ClickException(str(error)) from None

    def _warnings(self, certificate: "Certificate | None") -> list[str]:
        lines = []
        if self.settings.password is not None:
            risk = "" if certificate else " Without --tls it crosses the network unencrypted."
            lines.append(f"Players need the password.{risk}")
        if self.settings.seed is not None:
            lines.append("Warning: with --seed the deals are predictable to whoever knows it.")
        return lines


async def _collect_garbage_seldom() -> None:
    """A full collection stops a big host for a noticeable time, and finds next to nothing."""
    gc.freeze()
    gc.set_threshold(*gc.get_threshold()[:2], 2**30)
    while True:
        await trio.sleep(_FULL_COLLECTION_SECONDS)
        gc.collect()


def _invitation(listeners: Sequence[socket.socket], certificate: "Certificate | None") -> list[str]:
    bound = [listener.getsockname()[0] for listener in listeners]
    port = listeners[0].getsockname()[1]
    fingerprint = certificate.fingerprint[:FINGERPRINT_DIGITS] if certificate else ""

    def command(host: str, fingerprint: str = fingerprint) -> str:
        address = Address(host, port, tls=certificate is not None, fingerprint=fingerprint)
        # Brackets are a pattern to zsh.
        return f'    nlk join "{address}"' if ":" in host else f"    nlk join {address}"

    friends = [command(name, "") for name in (certificate.names[:1] if certificate else [])]
    friends += map(command, for_friends(bound, interface_addresses()))
    if not friends:
        heading = "Only this machine can join."
    else:
        heading = "Send this to your friends:" if len(friends) == 1 else "Send friends one of:"
    return [
        f"HostProcess NLK on port {port}. Ctrl-C stops the host.",
        heading,
        *friends,
        "To play yourself, run this in another terminal:",
        command(for_owner(bound)),
    ]
