"""An author's bot as a person's opponent."""

import trio

from nlk_client.bots.runner import BotRunner, Report
from nlk_client.connection.address import Endpoint
from nlk_client.connection.client import connect
from nlk_net.bots.instance import Bot
from nlk_net.io.bot_names import name_for


async def play_as_opponent(
    host: Endpoint,
    bot: Bot,
    seed: str | None,
    reconnect_seconds: float,
    *,
    task_status: trio.TaskStatus[None],
) -> None:
    """Seat the bot, and let it play in silence until it is cancelled. Raises `BotFailure`."""
    async with connect(
        host, name=name_for(bot.source), bot=True, reconnect_seconds=reconnect_seconds
    ) as client:
        task_status.started()
        runner = BotRunner(client, bot, Report(), seed)
        await runner.play(None)
        if runner.failure:
            raise runner.failure
