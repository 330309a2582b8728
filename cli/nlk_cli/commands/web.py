"""`nlk web`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from nlk_cli import options
from nlk_net.protocol.limits import DEFAULT_PORT

if TYPE_CHECKING:
    from nlk_client import Address


@click.command()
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
    address: "Address",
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

    import signal
    from contextlib import suppress

    import trio

    from nlk_cli.admin_file import store_folder
    from nlk_cli.gateway_secret import gateway_secret, stored_key
    from nlk_cli.host_log import host_log
    from nlk_cli.running import hang_ups, run_client
    from nlk_cli.web_invitation import web_invitation
    from nlk_client.connection.handshake import accepts_key
    from nlk_client.folders import data_folder
    from nlk_client.web.serving import GatewayConfig, Started, serve
    from nlk_net.io.files import FileProblem
    from nlk_net.text import harmless

    given = harmless(key.strip())[:128] if key else None
    is_local = address.host in ("localhost", "127.0.0.1", "::1")
    key = given
    if is_local and not key:
        with suppress(FileProblem):
            key = stored_key(store_folder(None, address.port))

    async def main(_password: str | None) -> None:
        trusted = await accepts_key(address, key or "none")
        if given and not trusted:
            raise click.ClickException(
                "The host does not accept that key. `nlk admin gateway-key` prints it there."
            )
        config = GatewayConfig(
            host=str(address),
            key=key if trusted else None,
            secret=gateway_secret(data_folder()),
            bind=bind,
            port=web_port,
            url=web_url,
            proxies=frozenset(web_proxy),
            tls_cert=str(tls_cert or ""),
            tls_key=str(tls_key or ""),
        )

        def greet(started: Started) -> None:
            show(f"Serving the page for {address} on port {started.port}. Ctrl-C stops it.")
            for line in web_invitation(started.addresses):
                show(line)
            if not trusted:
                show("With no --key, the host takes all visitors for this machine's address.")

        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, *hang_ups()) as signals:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(serve, config, greet)
                await anext(signals)
                nursery.cancel_scope.cancel()

    with host_log(name="nlk_client.web") as show:
        run_client(main, None)
