"""A game on a host in this process, with no open port."""

from nlk_cli.own_host import OwnHost
from nlk_cli.showing import Showing
from nlk_client.client import connect
from nlk_client.preferences import Preferences
from nlk_server.host import open_host
from nlk_server.settings import Settings


def play_alone(settings: Settings, preferences: Preferences, *, plain: bool) -> None:
    showing = Showing(preferences, plain=plain)

    async def main(_password: str | None) -> None:
        # The host drops a client that was suspended, so even this one reconnects.
        async with (
            open_host(settings) as host,
            connect(OwnHost(host), name=preferences.name, reconnect_seconds=10) as client,
        ):
            await showing.play(client)

    showing.run(main, None)
