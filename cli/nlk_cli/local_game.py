"""A game against bots, which joins a host and a client in this process, with no open port."""

from dataclasses import replace

import trio

from nlk_cli.presenting import Presentation
from nlk_cli.running import reporting_bot_errors
from nlk_client.bots.opponent import play_as_opponent
from nlk_client.connection.client import connect
from nlk_client.i18n import tr
from nlk_client.session.config import Preferences, SessionConfig
from nlk_lab.bots.keyboard import forbid_keyboard
from nlk_lab.bots.loading import load_bot, prepare_level
from nlk_net.bots.levels import levels_for
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Settings

# The host drops a client that was suspended, so even a client in the same process reconnects.
_RECONNECT_SECONDS = 10


def play_alone(
    settings: Settings, level: str, preferences: Preferences, config: SessionConfig, *, plain: bool
) -> None:
    """Play against bots.

    `level` is the level of the house bots, or else a file whose bot takes every other seat.
    """
    assert settings.players
    other_seats = settings.players - 1
    own_bots = 0
    if level in levels_for(settings.search):
        preferences = replace(preferences, level=level)
        settings = replace(settings, bots=other_seats, level=level)
    else:
        own_bots = other_seats
        forbid_keyboard()
    presentation = Presentation(preferences, replace(config, alone=True), plain=plain)

    async def main(_password: str | None) -> None:
        async with open_host(settings) as host, trio.open_nursery() as nursery:
            endpoint = InProcess(host)
            for seat, bot in enumerate(bots):
                seed = f"{settings.seed!a}:{seat}" if settings.seed else settings.seed
                await nursery.start(play_as_opponent, endpoint, bot, seed, _RECONNECT_SECONDS)
            async with connect(
                endpoint, name=preferences.name, reconnect_seconds=_RECONNECT_SECONDS
            ) as client:
                await presentation.play(client)
            nursery.cancel_scope.cancel()

    with reporting_bot_errors():
        prepare_level(level, tr)
        bots = [load_bot(level) for _ in range(own_bots)]
        presentation.run(main, None)
