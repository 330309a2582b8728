"""`nlk play`"""

import click

from nlk_cli import options
from nlk_cli.join import sit_down
from nlk_net.game import Rules
from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.protocol.requests import Join


@click.command(epilog=options.RULES_HELP)
@options.players("Seats, yours included. Default: 4.", default=MIN_PLAYERS)
@click.option(
    "--level", type=options.LEVEL, default="normal", show_default=True, help="The bots' level."
)
@options.rule("A house rule.")
@options.name
@options.games
@options.pace
@options.plain
@options.seed
def play(
    players: int,
    level: str,
    rules: dict[str, object],
    name: str,
    games: int | None,
    pace: float,
    seed: str | None,
) -> None:
    """Play alone against bots, with no set-up."""
    from nlk_cli.own_host import OwnHost
    from nlk_cli.running import run_client
    from nlk_client import connect
    from nlk_server.host import open_host
    from nlk_server.settings import Settings

    house_rules = Rules().with_options(rules)
    settings = Settings(
        players=players, bots=players - 1, level=level, rules=house_rules, seed=seed
    )

    async def play_alone(_password: str | None) -> None:
        # The built-in host drops a client that was suspended, so this one reconnects too.
        async with (
            open_host(settings) as host,
            connect(OwnHost(host), name=name, reconnect_seconds=10) as client,
        ):
            await sit_down(client, name, Join(), games, pace)

    run_client(play_alone, None)
