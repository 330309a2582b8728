"""`nlk host` as a whole: the host, the gateway for its page, the tunnel, and what they print.

The host and the clients do not know each other, so they are joined here.
"""

import logging
import os
import signal
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
    nullcontext,
)
from dataclasses import dataclass, replace
from pathlib import Path

import click
import trio

from nlk_cli import greeting
from nlk_cli.links import Links
from nlk_cli.options import REFUSED_BY_BROWSERS
from nlk_cli.output import output_encoding, output_style
from nlk_cli.running import hang_ups, run
from nlk_cli.status.host_side import answer_status
from nlk_cli.tunnel import keep_tunnel
from nlk_client.connection.address import FINGERPRINT_DIGITS, Address
from nlk_client.folders import host_folder
from nlk_client.text.standings import host_standings
from nlk_client.web.child import GatewayState, child_gateway
from nlk_client.web.secret import gateway_secret
from nlk_client.web.serving import CannotServe, GatewayConfig
from nlk_net.io.background_log import background_log
from nlk_net.io.listeners import (
    CannotListen,
    for_friends,
    for_owner,
    interface_addresses,
    listening,
)
from nlk_net.io.secret_file import gateway_key
from nlk_net.protocol.keys import without_keys
from nlk_net.protocol.replies import Standings
from nlk_net.text import counted
from nlk_server.deployment import CannotDeploy, Deployment, DeployOptions, deploy
from nlk_server.host import SHUT_DOWN, Host
from nlk_server.settings import Settings

log = logging.getLogger("nlk_server")

_LOG_FILE = "host.log"
_STANDINGS_SHOWN = 30
# The gateway outlasts the host by this long, so that its pages learn why they lose their link.
_SECONDS_TO_TELL_PAGES = 0.5


@dataclass(frozen=True, kw_only=True)
class PageOptions:
    port: int
    url: str | None
    proxies: frozenset[str]
    cloudflared: str | None = None  # With --share, this program opens a tunnel to the page.


@dataclass(frozen=True, kw_only=True)
class HostOptions:
    settings: Settings
    deploy: DeployOptions
    bind: str | None
    port: int
    data: Path | None
    page: PageOptions | None  # Without --web there is no page.


@dataclass(frozen=True)
class Prepared:
    """A host that has its ports and its folder, and does not serve yet."""

    options: HostOptions
    listeners: Sequence[socket.socket]
    deployment: Deployment


@dataclass(frozen=True)
class Running:
    host: Host
    own_address: Address
    friends_addresses: list[Address]
    links: Links
    gateway: GatewayState | None


def host_until_stopped(options: HostOptions) -> None:
    """Run a host that logs to the standard output, until a signal stops it."""

    async def main() -> None:
        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, *hang_ups()) as signals:
            async with serving(prepared, log_to_file=False):
                await anext(signals)

    with preparing(options) as prepared:
        run(main)


@contextmanager
def preparing(options: HostOptions) -> Iterator[Prepared]:
    """Hold the host's ports and folder during the block, and turn its failures into messages."""
    try:
        with listening(options.bind, options.port) as listeners:
            folder = options.data or host_folder(_port_of(listeners))
            with deploy(options.settings, options.deploy, folder) as deployment:
                yield Prepared(options, listeners, deployment)
    except (CannotListen, CannotDeploy, CannotServe) as error:
        raise click.ClickException(str(error)) from None


@asynccontextmanager
async def serving(prepared: Prepared, *, log_to_file: bool) -> AsyncIterator[Running]:
    """Run the host and its gateway during the block.

    The log opens with a greeting, and ends with the evening's standings.
    """
    own, friends = _addresses(prepared)
    gateway_state = GatewayState() if prepared.options.page else None
    gateway = _gateway(prepared, own, gateway_state)
    if log_to_file:
        logging_to = background_log(log.name, "utf-8", prepared.deployment.store.folder / _LOG_FILE)
    else:
        logging_to = background_log(log.name, output_encoding())
    with logging_to as write:

        def show(lines: list[str]) -> None:
            text = os.linesep.join(lines)
            write(without_keys(text) if log_to_file else text)

        async with (
            prepared.deployment.serve(prepared.listeners, str(own)) as host,
            AsyncExitStack() as children,
        ):
            links = Links(host.lobby.entrance)
            host.lobby.admin.links = links.all
            host.lobby.admin.on_new_key = links.changed
            answer_status(host.lobby, prepared.deployment.store, gateway_state, links)
            links.page_urls = await children.enter_async_context(gateway)
            running = Running(host, own, friends, links, gateway_state)
            show(_greeting(prepared, running, with_qr_code=not log_to_file))
            links.listeners.append(lambda: show(_news_of(links, with_qr_code=not log_to_file)))
            async with _tunnel(prepared.options, gateway_state, links):
                try:
                    yield running
                finally:
                    # The others must hear of the shutdown, not that the page's visitors have gone.
                    host.stop(SHUT_DOWN)
                    if links.page_urls:
                        with trio.CancelScope(shield=True):
                            await trio.sleep(_SECONDS_TO_TELL_PAGES)
            if lines := _tonights_standings(host):
                show(lines)


@asynccontextmanager
async def _tunnel(
    options: HostOptions, gateway: GatewayState | None, links: Links
) -> AsyncIterator[None]:
    """Keep a tunnel to the gateway open during the block, if the host is shared."""
    async with trio.open_nursery() as nursery:
        if options.page and options.page.cloudflared:
            assert gateway
            assert gateway.tunnel_port
            # The gateway is told first, so that it knows a link by the time that anybody does.
            links.listeners.insert(0, lambda: gateway.set_tunnel_address(links.tunnel.address))
            program = options.page.cloudflared
            nursery.start_soon(keep_tunnel, program, gateway.tunnel_port, links.follow_tunnel)
        yield
        nursery.cancel_scope.cancel()


def _port_of(listeners: Sequence[socket.socket]) -> int:
    return int(listeners[0].getsockname()[1])


def _addresses(prepared: Prepared) -> tuple[Address, list[Address]]:
    """Return the host's address for this machine, and its addresses for friends."""
    bound = [listener.getsockname()[0] for listener in prepared.listeners]
    own = Address(for_owner(bound), _port_of(prepared.listeners))
    friends = []
    if certificate := prepared.deployment.certificate:
        own = replace(own, tls=True, fingerprint=certificate.fingerprint[:FINGERPRINT_DIGITS])
        if certificate.names:  # An authority vouches for the name, so it needs no fingerprint.
            friends.append(replace(own, host=certificate.names[0], fingerprint=""))
    friends += [replace(own, host=ip) for ip in for_friends(bound, interface_addresses())]
    return own, friends


def _gateway(
    prepared: Prepared, own: Address, state: GatewayState | None
) -> AbstractAsyncContextManager[list[str]]:
    """Return a context that runs the gateway, if there is to be one, and gives the page's URLs."""
    options = prepared.options
    if options.page is None:
        return nullcontext([])
    secret = gateway_secret(prepared.deployment.store.folder)
    config = GatewayConfig(
        host=str(own),
        key=gateway_key(secret),
        secret=secret,
        bind=options.bind,
        port=options.page.port,
        url=options.page.url,
        proxies=options.page.proxies,
        tls_cert=str(options.deploy.tls_cert or ""),
        tls_key=str(options.deploy.tls_key or ""),
        tunnel_port=0 if options.page.cloudflared else None,
    )
    return child_gateway(config, log, state)


def _greeting(prepared: Prepared, running: Running, *, with_qr_code: bool) -> list[str]:
    links, page = running.links, prepared.options.page
    is_local = not running.friends_addresses
    if links.key:
        lines = greeting.shared_host(running.own_address, links.local)
    elif is_local and running.gateway and page and page.url and page.proxies:
        lines = greeting.club_host(running.own_address, links.local[0], running.gateway.port)
        if with_qr_code:
            lines += greeting.qr_code(links.local[0])
    elif links.local:
        lines = greeting.host_invitation(running.own_address, running.friends_addresses)
        lines += greeting.web_invitation(links.local)
        if with_qr_code:
            lines += greeting.qr_code(links.local[0])
    else:
        lines = greeting.host_invitation(running.own_address, running.friends_addresses)
        lines.append(greeting.WEB_TIP)
    lines += _warnings(prepared.options, is_local=is_local)
    lines += prepared.deployment.notes
    # After --fresh, the only players are those who have been quick to come back.
    if len(running.host.lobby.roster) and not prepared.options.deploy.fresh:
        lines.append(f"{_what_goes_on(running.host)} --fresh starts anew.")
    return lines


def _news_of(links: Links, *, with_qr_code: bool) -> list[str]:
    """Return the lines that tell of a new link, or of the tunnel's death."""
    if not links.public:
        return greeting.no_tunnel(links.tunnel.trouble, links.local)
    code = greeting.qr_code(links.public) if with_qr_code else []
    return greeting.public_link(links.public, code)


def _what_goes_on(host: Host) -> str:
    """Return a sentence on the games and the players that a restarted host waits for."""
    tables = host.lobby.tables.by_name.values()
    games = sum(1 for table in tables if table.deal)
    players = sum(1 for player in host.lobby.roster if player.table and not player.watching)
    if not players:
        return "The evening goes on."
    who = counted(players, "player")
    if not games:
        return f"The evening goes on: {who} may return."
    what = "an unfinished game" if games == 1 else f"{games} unfinished games"
    return f"The evening goes on, with {what}: {who} may return."


def _warnings(options: HostOptions, *, is_local: bool) -> list[str]:
    lines = []
    if options.settings.password is not None:
        line = (
            "The password works too." if options.settings.shared else "Players need the password."
        )
        is_behind_proxy = is_local and options.page is not None and bool(options.page.proxies)
        if not (options.deploy.tls or options.deploy.tls_cert or is_behind_proxy):
            line += " Without --tls it crosses the network unencrypted."
        elif options.page and not (options.deploy.tls_cert or options.page.proxies):
            line += " From the page it crosses the network unencrypted, without --tls-cert."
        lines.append(line)
    if options.page and options.page.port in REFUSED_BY_BROWSERS and not options.page.proxies:
        lines.append(f"Warning: browsers refuse port {options.page.port}. Give another --web-port.")
    if options.settings.seed is not None:
        lines.append("Warning: with --seed the deals are predictable to whoever knows it.")
    return lines


def _tonights_standings(host: Host) -> list[str]:
    players = host.lobby.accounts.tonight(host.clock.now())[-_STANDINGS_SHOWN:]
    if not players:
        return []
    return host_standings(Standings(tuple(players), len(players)), output_style())
