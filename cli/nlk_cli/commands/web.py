"""`nlk web`"""

import signal
from collections.abc import Callable
from pathlib import Path

import click
import trio

from nlk_cli import greeting, options
from nlk_cli.help import Command
from nlk_cli.output import output_encoding
from nlk_cli.running import hang_ups, run_client
from nlk_client.connection.address import Address
from nlk_client.connection.fetching import accepts_key
from nlk_client.folders import data_folder, host_folder
from nlk_client.web.secret import gateway_secret
from nlk_client.web.serving import GatewayConfig, Started, serve
from nlk_net.io.background_log import background_log
from nlk_net.io.files import FileProblem
from nlk_net.io.secret_file import stored_gateway_key
from nlk_net.protocol.limits import DEFAULT_PORT
from nlk_net.text import harmless

_LONGEST_KEY = 128


@click.command(cls=Command, examples=["nlk web host:7000 --key KEY"])
@options.address
@options.port("--web-port", "--port", default=options.web_port_for(DEFAULT_PORT))
@options.bind
@click.option(
    "--key",
    envvar="NLK_GATEWAY_KEY",
    metavar="TEXT",
    help="What `nlk admin gateway-key` prints at the host. NLK_GATEWAY_KEY also sets it.",
)
@options.web_url
@options.web_proxy
@options.tls_cert
@options.tls_key
def web(
    address: Address,
    web_port: int,
    bind: str | None,
    key: str | None,
    web_url: str | None,
    web_proxy: tuple[str, ...],
    tls_cert: Path | None,
    tls_key: Path | None,
) -> None:
    """Serve the page for phones and browsers, for a host that runs elsewhere."""
    options.check_certificate(tls_cert, tls_key)

    given_key = harmless(key.strip())[:_LONGEST_KEY] if key else ""

    async def main(_password: str | None) -> None:
        config = GatewayConfig(
            host=str(address),
            key=await _accepted_key(address, given_key),
            secret=gateway_secret(data_folder()),
            bind=bind,
            port=web_port,
            url=web_url,
            proxies=frozenset(web_proxy),
            tls_cert=str(tls_cert or ""),
            tls_key=str(tls_key or ""),
        )
        await _serve_until_stopped(config, show)

    with background_log("nlk_client.web", output_encoding()) as show:
        run_client(main, None)


async def _accepted_key(address: Address, given_key: str) -> str | None:
    """Return a key that the host accepts, or None if none was given and none is at hand."""
    key = given_key or _local_key(address)
    # The host is asked even with no key, so that a wrong address is reported at once.
    if await accepts_key(address, key or "none"):
        return key
    if given_key:
        raise click.ClickException(
            "The host does not accept that key. `nlk admin gateway-key` prints it there."
        )
    return None


def _local_key(address: Address) -> str | None:
    """Return the key of a host on this machine that uses its default folder, or else None."""
    if address.host not in ("localhost", "127.0.0.1", "::1"):
        return None
    try:
        return stored_gateway_key(host_folder(address.port))
    except FileProblem:
        return None


async def _serve_until_stopped(config: GatewayConfig, show: Callable[[str], None]) -> None:
    def greet(started: Started) -> None:
        show(f"Serving the page for {config.host} on port {started.port}. Ctrl-C stops it.")
        urls = started.addresses
        for line in greeting.web_invitation(urls) + greeting.qr_code(urls[0]):
            show(line)
        if config.key is None:
            show("With no --key, the host takes all visitors for this machine's address.")

    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, *hang_ups()) as signals:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(serve, config, greet)
            await anext(signals)
            nursery.cancel_scope.cancel()
