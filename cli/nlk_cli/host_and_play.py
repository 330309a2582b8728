"""`nlk host --play`: the operator sits at their own host, in the same process."""

from dataclasses import replace

import click
import trio

from nlk_cli.greeting import join_command
from nlk_cli.hosting import HostOptions, Running, preparing, serving
from nlk_cli.output import show_lines
from nlk_cli.presenting import Presentation
from nlk_cli.running import terminate_on_hang_up
from nlk_client.connection.saved_identity import connect_with_saved_token
from nlk_client.folders import games_folder
from nlk_client.i18n import tr
from nlk_client.session.config import Preferences, Reach, SessionConfig
from nlk_client.session.session import Session
from nlk_net.protocol.requests import Join
from nlk_net.sharing import OPERATOR
from nlk_server.host import SHUT_DOWN, InProcess

_RECONNECT_SECONDS = 10


def host_and_play(options: HostOptions, *, name: str, pace: float, bell: bool, plain: bool) -> None:
    """Run a host until its operator quits. The terminal is the game's, so it logs to a file."""
    join = Join(wait=True)
    preferences = Preferences(name=name, join=join, pace=pace, bell=bell)
    presentation = Presentation(preferences, SessionConfig(records=games_folder()), plain=plain)

    async def play(running: Running) -> None:
        def follow_links(session: Session) -> None:
            running.links.listeners.append(lambda: session.set_reach(_reach(running)))
            session.set_reach(_reach(running))

        with trio.CancelScope() as playing:
            async with connect_with_saved_token(
                running.own_address,
                name,
                join,
                bot=False,
                password=None,
                reconnect_seconds=_RECONNECT_SECONDS,
                via=InProcess(running.host, OPERATOR),
            ) as client:
                try:
                    await presentation.play(client, _reach(running), follow_links)
                finally:
                    # The others must hear of the shutdown, and not that the operator has gone.
                    running.host.stop(SHUT_DOWN)
                # A block that ends normally leaves the table. This one is cancelled instead, so
                # that the next start finds the operator still in their seat.
                playing.cancel()
                await trio.lowlevel.checkpoint()

    async def main(_password: str | None) -> None:
        async with serving(prepared, log_to_file=True) as running:
            await play(running)

    terminate_on_hang_up()
    with preparing(options) as prepared:
        try:
            presentation.run(main, None)
        finally:
            # Nobody reads the log file of an evening that went well, so this must be shown.
            for warning in prepared.deployment.store.warnings():
                click.echo(warning, err=True)
    if not options.deploy.fresh:  # With --fresh, the same command would begin a new evening.
        show_lines([tr("The host has stopped. The same command brings back its tables and games.")])


def _reach(running: Running) -> Reach:
    links = running.links
    page = links.page_urls[0] if links.page_urls else ""
    if not links.key:
        addresses = running.friends_addresses
        commands = tuple(map(join_command, addresses))
        address = addresses[0] if addresses else running.own_address
        return Reach(page=page, address=str(address), commands=commands)
    reach = Reach(key=links.key, commands=())
    if links.tunnel.address:
        return replace(reach, page=links.tunnel.address, tunnel="open")
    if links.tunnel.trouble:
        return replace(reach, page=page, tunnel="down", trouble=links.tunnel.trouble)
    # No other link is shown meanwhile, or it would be sent to friends whom it cannot serve.
    return replace(reach, tunnel="opening")
