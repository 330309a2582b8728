"""The host as a process: its port, its store, its greeting, its log and its end."""

import gc
import logging
import os
import secrets
import signal
import socket
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    ExitStack,
    asynccontextmanager,
    contextmanager,
    nullcontext,
    suppress,
)
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
import trio

from nlk_cli.admin_file import AdminFile, offering_admin, store_folder
from nlk_cli.gateway_secret import gateway_secret
from nlk_cli.host_log import host_log
from nlk_cli.running import hang_ups, run, terminate_on_hang_up
from nlk_cli.web_invitation import web_invitation
from nlk_client.connection.address import FINGERPRINT_DIGITS, Address
from nlk_client.session.session import Preferences
from nlk_client.text.standings import host_standings
from nlk_client.text.style import Style
from nlk_client.web.child import child_gateway
from nlk_client.web.serving import CannotServe, GatewayConfig
from nlk_net.io.files import FileProblem
from nlk_net.io.listeners import (
    CannotListen,
    for_friends,
    for_owner,
    interface_addresses,
    listening,
    raise_file_limit,
)
from nlk_net.io.secret_file import GATEWAY_FILE, gateway_key, load_secret
from nlk_net.protocol.replies import Standings
from nlk_net.protocol.requests import Join
from nlk_net.sharing import OPERATOR
from nlk_server.host import Host, InProcess, open_host
from nlk_server.settings import Settings
from nlk_server.store.store import StoreError, locked_store

if TYPE_CHECKING:
    from nlk_net.io.certificate import Certificate

log = logging.getLogger("nlk_server")

_WEB_TIP = "With --web, friends can join from their phones, with nothing installed."
LOG_FILE = "host.log"  # under --play, where the terminal is the game's
_STANDINGS_SHOWN = 30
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
    store_mib: int
    web: bool
    web_port: int
    web_url: str | None
    web_proxy: tuple[str, ...]

    def run(self) -> None:
        async def serve() -> None:
            with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, *hang_ups()) as signals:
                async with self._hosting(listeners, log_file=None):
                    await anext(signals)

        with self._listening() as listeners:
            run(serve)

    def run_and_play(self, preferences: Preferences, *, plain: bool) -> None:
        """The operator does not leave the table on quitting, so the next start finds their seat."""
        from nlk_cli.output import warn
        from nlk_cli.presenting import Presentation
        from nlk_client.connection.saved_identity import connect_with_saved_token

        join = Join(wait=True)
        presentation = Presentation(replace(preferences, join=join), plain=plain)

        async def serve(_password: str | None) -> None:
            async with self._hosting(listeners, log_file=LOG_FILE) as (
                host,
                address,
                friends,
                page,
            ):
                with trio.CancelScope() as playing:
                    async with connect_with_saved_token(
                        address,
                        preferences.name,
                        join,
                        bot=False,
                        warn=warn,
                        via=InProcess(host, OPERATOR),
                        password=self.settings.password,
                        reconnect_seconds=10,
                    ) as client:
                        await presentation.play(client, tuple(friends), page)
                        playing.cancel()
                        await trio.lowlevel.checkpoint()

        terminate_on_hang_up()
        with self._listening() as listeners:
            presentation.run(serve, None)

    @contextmanager
    def _listening(self) -> Iterator[Sequence[socket.socket]]:
        try:
            with listening(self.bind, self.port) as listeners:
                yield listeners
        except (CannotListen, CannotServe, StoreError, FileProblem) as error:
            raise click.ClickException(str(error)) from None

    @asynccontextmanager
    async def _hosting(
        self, listeners: Sequence[socket.socket], log_file: str | None
    ) -> AsyncIterator[tuple[Host, Address, list[str], str]]:
        """Yields the host, its address on this machine, the commands for friends, and the page."""
        port, limits = listeners[0].getsockname()[1], self.settings.limits
        folder, room, token = (
            store_folder(self.data, port),
            raise_file_limit(limits.connections),
            secrets.token_hex(16),
        )
        with ExitStack() as stack:
            store = stack.enter_context(locked_store(folder, most_mib=self.store_mib))
            certificate = self._certificate(folder)
            lines = [f"Games are kept in {folder}"]
            if aside := store.set_aside() if self.fresh else None:
                lines.append(f"A new evening. The old store is now in {aside[0]}")
                lines += ["It could not be read, so its accounts and results went too."] * (
                    not aside[1]
                )
            secret = gateway_secret(folder) if self.web else None
            with suppress(FileProblem):
                secret = load_secret(folder / GATEWAY_FILE)
            settings = replace(
                self.settings,
                limits=replace(limits, connections=room),
                admin_token=token,
                gateway_key=gateway_key(secret) if secret else None,
                fingerprint=certificate.fingerprint if certificate else "",
            )
            own, friends = _addresses(listeners, certificate)
            tls = certificate.context if certificate else None
            show = stack.enter_context(host_log(folder / log_file if log_file else None))
            async with (
                open_host(settings, listeners, store=store, tls=tls) as host,
                self._gateway(own, secret) as pages,
            ):
                stack.enter_context(offering_admin(folder, AdminFile(str(own), token)))
                web = web_invitation(pages, with_code=not log_file) if pages else [_WEB_TIP]
                if known := len(host.lobby.roster):
                    lines.append(f"The evening goes on: {known} may return. --fresh starts anew.")
                if room < limits.connections:
                    lines.append(f"The limit on open files allows {room} connections.")
                show(
                    os.linesep.join(
                        [*_invitation(own, friends), *web, *self._warnings(certificate), *lines]
                    )
                )
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(_collect_garbage_seldom)
                    yield host, own, list(map(_join_command, friends)), next(iter(pages), "")
                    nursery.cancel_scope.cancel()
                if tonight := host.lobby.accounts.tonight(host.clock.now())[-_STANDINGS_SHOWN:]:
                    style = Style(sys.stdout.encoding if sys.stdout else "ascii")
                    lines = host_standings(Standings(tuple(tonight), len(tonight)), style)
                    show(os.linesep.join(lines))
            log.info("The host has stopped.")

    def _gateway(
        self, own: Address, secret: bytes | None
    ) -> AbstractAsyncContextManager[list[str]]:
        if not (self.web and secret):
            return nullcontext([])
        config = GatewayConfig(
            host=str(own),
            key=gateway_key(secret),
            secret=secret,
            bind=self.bind,
            port=self.web_port,
            url=self.web_url,
            proxies=frozenset(self.web_proxy),
            tls_cert=str(self.tls_cert or ""),
            tls_key=str(self.tls_key or ""),
        )
        return child_gateway(config, log)

    def _certificate(self, folder: Path) -> "Certificate | None":
        if not (self.tls or self.tls_cert):
            return None
        # The cryptography package is slow to import.
        from nlk_net.io.certificate import (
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
            if self.web and certificate and not (self.tls_cert or self.web_proxy):
                risk = " From the page it crosses the network unencrypted, without --tls-cert."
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


def _addresses(
    listeners: Sequence[socket.socket], certificate: "Certificate | None"
) -> tuple[Address, list[Address]]:
    """For this machine, and for friends."""
    bound = [listener.getsockname()[0] for listener in listeners]
    fingerprint = certificate.fingerprint[:FINGERPRINT_DIGITS] if certificate else ""
    own = Address(for_owner(bound), listeners[0].getsockname()[1], bool(certificate), fingerprint)
    friends = [
        replace(own, host=name, fingerprint="")
        for name in (certificate.names[:1] if certificate else [])
    ]
    return own, friends + [
        replace(own, host=host) for host in for_friends(bound, interface_addresses())
    ]


def _join_command(address: Address) -> str:
    # Brackets are a pattern to zsh.
    return f'nlk join "{address}"' if ":" in address.host else f"nlk join {address}"


def _invitation(own: Address, friends: list[Address]) -> list[str]:
    if not friends:
        heading = "Only this machine can join."
    else:
        heading = "Send this to your friends:" if len(friends) == 1 else "Send friends one of:"
    return [
        f"Hosting NLK on port {own.port}. Ctrl-C stops the host.",
        heading,
        *(f"    {_join_command(address)}" for address in friends),
        "To play yourself, start the host with --play, or run this in another terminal:",
        f"    {_join_command(own)}",
    ]
