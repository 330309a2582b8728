"""A game on a host in this process, with no open port."""

from dataclasses import replace

import trio

from nlk_cli.presenting import Presentation
from nlk_cli.running import reporting_bot_errors
from nlk_client.bots.runner import BotRunner, Report
from nlk_client.connection.client import connect
from nlk_client.i18n import tr
from nlk_client.session.session import Preferences
from nlk_lab.bots.keyboard import forbid_keyboard
from nlk_lab.bots.loading import load_bot, prepare_level
from nlk_net.bots.instance import Bot
from nlk_net.bots.levels import levels_for
from nlk_net.io.bot_names import name_for
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Settings

# The host drops a client that was suspended, so even these reconnect.
_RECONNECT_SECONDS = 10


def play_alone(settings: Settings, level: str, preferences: Preferences, *, plain: bool) -> bool:
    """The other seats go to house bots of that level, or to copies of the bot in that file.

    Returns whether the player stayed for all the games that were asked for.
    """
    assert settings.players
    others = settings.players - 1
    if level in levels_for(settings.search):
        preferences = replace(preferences, level=level)
        settings, others = replace(settings, bots=others, level=level), 0
    else:
        forbid_keyboard()
    presentation = Presentation(preferences, plain=plain)

    async def main(_password: str | None) -> None:
        async with open_host(settings) as host, trio.open_nursery() as nursery:
            endpoint = InProcess(host)
            for seat, bot in enumerate(bots):
                seed = settings.seed and f"{settings.seed!a}:{seat}"
                await nursery.start(_seat, endpoint, bot, seed)
            async with connect(
                endpoint, name=preferences.name, reconnect_seconds=_RECONNECT_SECONDS
            ) as client:
                await presentation.play(client)
            nursery.cancel_scope.cancel()

    with reporting_bot_errors():
        prepare_level(level, tr)
        bots = [load_bot(level) for _ in range(others)]
        presentation.run(main, None)
    return presentation.finished


async def _seat(
    host: InProcess, bot: Bot, seed: str | None, *, task_status: trio.TaskStatus[None]
) -> None:
    async with connect(
        host, name=name_for(bot.source), bot=True, reconnect_seconds=_RECONNECT_SECONDS
    ) as client:
        task_status.started()
        runner = BotRunner(client, bot, Report(), seed)
        await runner.play(None)
        if runner.failure:
            raise runner.failure
