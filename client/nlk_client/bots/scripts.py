"""Running a bot from its author's own script."""

import inspect
import logging
import os
from collections.abc import Awaitable, Callable
from functools import partial, wraps
from typing import ParamSpec

import trio

from nlk_client.bots.runner import BotRunner, Report, Score
from nlk_client.connection.address import Address
from nlk_client.connection.client import connect
from nlk_client.connection.invitation import Invitation
from nlk_client.errors import ungrouped
from nlk_client.folders import positions_folder
from nlk_net.bots.instance import Bot, BotLike
from nlk_net.bots.search import FORBIDDING_VARIABLE, forbid_searches
from nlk_net.io.bot_names import name_for
from nlk_net.io.positions import where_and_how_to_retry

log = logging.getLogger(__name__)

P = ParamSpec("P")
_RECONNECT_SECONDS = 120


async def play_bot(
    bot: BotLike,
    address: str | Address | None = None,
    *,
    games: int | None = None,
    name: str | None = None,
    table: str | None = None,
    password: str | None = None,
    seed: str | None = None,
) -> Score:
    """Play `games` games, or for ever. Raises `ClientError` and `BotFailure`.

    `bot` is a function, or a class or an object with `choose`. The address, the table and the
    password default to NLK_ADDRESS, NLK_TABLE and NLK_PASSWORD, or else `localhost` and `main`.
    The address may be a page's link, which then gives the table and the key.
    A lost and a regained host are logged as warnings.
    """
    if os.environ.get(FORBIDDING_VARIABLE):
        forbid_searches()
    source = _file_of(bot)
    report = Report(warn=log.warning)
    address = address or os.environ.get("NLK_ADDRESS") or "localhost"
    invitation = Invitation.parse(address) if isinstance(address, str) else Invitation(address)
    with ungrouped():
        async with connect(
            invitation.endpoint,
            name=name or name_for(source),
            bot=True,
            join=invitation.place(table or invitation.table or os.environ.get("NLK_TABLE") or None),
            password=password or invitation.host_key or os.environ.get("NLK_PASSWORD") or None,
            reconnect_seconds=_RECONNECT_SECONDS,
        ) as client:
            log.info("A script's bot plays as a guest. For an account, run it with `nlk bot`.")
            runner = BotRunner(client, Bot(source, bot), report, seed)
            await runner.play(games)
    if runner.failure:
        runner.failure.add_note(f"\n{where_and_how_to_retry(runner.failure, positions_folder())}")
        raise runner.failure
    return report.score


def _blocking(play: Callable[P, Awaitable[Score]]) -> Callable[P, Score]:
    """Return a function with the same parameters, for a script that does not use trio."""

    @wraps(play, assigned=("__doc__", "__annotations__"))
    def run_bot(*arguments: P.args, **options: P.kwargs) -> Score:
        return trio.run(partial(play, *arguments, **options))

    return run_bot


run_bot = _blocking(play_bot)


def _file_of(bot: BotLike) -> str:
    """Return the file that defines a bot, or a made-up name if it has none."""
    try:
        return inspect.getfile(getattr(bot, "choose", bot))  # type: ignore[arg-type]
    except TypeError:
        return "my.py"
