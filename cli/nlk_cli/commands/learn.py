"""`nlk learn`"""

import click

from nlk_cli import options
from nlk_cli.commands.play import play
from nlk_cli.local_game import play_alone
from nlk_cli.menu import at_terminal, offer_game
from nlk_client.session.config import Preferences, SessionConfig
from nlk_client.text.rules import SEED
from nlk_server.settings import Settings


@click.command()
@options.name
@options.pace(0.7)
@options.plain
@options.lang
@click.pass_context
def learn(context: click.Context, name: str, pace: float, plain: bool) -> None:
    """Learn the game by playing it, in about three minutes."""
    preferences = Preferences(name=name, games=1, pace=pace)
    settings, config = Settings(players=4, seed=SEED), SessionConfig(guided=True)
    finished = play_alone(settings, "normal", preferences, config, plain=plain)
    if finished and at_terminal() and offer_game():
        context.invoke(play, name=name, plain=plain, rules={})
