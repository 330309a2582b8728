"""`nlk play`"""

from typing import Any

import click

from nlk_cli import options
from nlk_net.game import Rules
from nlk_net.game.cards import MIN_PLAYERS


@click.command(epilog=options.RULES_HELP)
@options.players("Seats, yours included. Default: 4.", default=MIN_PLAYERS)
@click.option(
    "--level",
    type=options.BOT,
    default="normal",
    show_default=True,
    help=f"The bots: {options.BOT_HELP}",
)
@options.rule("A house rule.")
@options.name
@options.match("")
@options.games
@click.option("--open-hands", is_flag=True, help="Show every hand, as a perfect memory would.")
@options.pace()
@options.plain
@options.bell
@options.lang
@options.seed
def play(
    players: int,
    level: str,
    rules: dict[str, object],
    match: int | None,
    plain: bool,
    seed: str | None,
    **chosen: Any,
) -> None:
    """Play alone against bots, with no set-up."""
    from nlk_cli.local_game import play_alone
    from nlk_cli.presenting import full_screen_possible
    from nlk_client.folders import games_folder
    from nlk_client.session.session import Preferences
    from nlk_server.settings import Settings

    settings = Settings(players=players, rules=Rules().with_options(rules), seed=seed, match=match)
    on_screen = not plain and full_screen_possible()
    chosen |= {"deal_at_once": on_screen, "one_match": bool(match) and not on_screen}
    preferences = Preferences(alone=True, records=games_folder(), **chosen)
    play_alone(settings, level, preferences, plain=plain)
