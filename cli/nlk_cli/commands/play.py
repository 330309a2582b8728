"""`nlk play`"""

import click

from nlk_cli import options
from nlk_cli.help import Command
from nlk_cli.local_game import play_alone
from nlk_cli.presenting import full_screen_possible
from nlk_client.folders import games_folder
from nlk_client.session.config import Preferences, SessionConfig
from nlk_client.state.game import Aids
from nlk_net.game import Rules
from nlk_net.game.cards import MIN_PLAYERS
from nlk_server.settings import Settings


@click.command(
    cls=Command,
    examples=["nlk play", "nlk play --players 6 --level hard --match 3"],
    groups={
        "The game": "--players --level --rule --match --games --seed",
        "Practice": "--aids --open-hands --drill",
        "Your terminal": "--name --lang --pace --plain --bell",
    },
    epilog=options.RULES_HELP,
)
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
@options.match("A match")
@options.games
@click.option(
    "--aids",
    type=click.Choice(["none", "trumps", "all"], case_sensitive=False),
    default="none",
    help="Show the others' trumps and aces, or all their cards.",
)
@click.option("--open-hands", is_flag=True, help="The same as --aids all.")
@click.option("--drill", is_flag=True, help="When trumps are named, be asked who holds what.")
@options.pace()
@options.plain
@options.bell
@options.lang
@options.seed
def play(
    players: int,
    level: str,
    rules: dict[str, object],
    name: str,
    match: int | None,
    games: int | None,
    aids: str,
    open_hands: bool,
    drill: bool,
    pace: float,
    plain: bool,
    bell: bool,
    seed: str | None,
) -> None:
    """Play alone against bots, with no set-up."""
    settings = Settings(players=players, rules=Rules().with_options(rules), seed=seed, match=match)
    on_screen = not plain and full_screen_possible()
    preferences = Preferences(
        name=name,
        games=games,
        pace=pace,
        bell=bell,
        aids=Aids.ALL if open_hands else Aids(aids),
        drill=drill,
    )
    config = SessionConfig(
        deal_at_once=on_screen,
        one_match=match is not None and not on_screen,
        records=games_folder(),
    )
    play_alone(settings, level, preferences, config, plain=plain)
