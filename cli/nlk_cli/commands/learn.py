"""`nlk learn`"""

import click

from nlk_cli import options
from nlk_cli.commands.play import play
from nlk_cli.help import Command
from nlk_cli.menu import at_terminal
from nlk_cli.presenting import coach_in_lines, coach_on_screen, full_screen_possible
from nlk_client.i18n import later
from nlk_client.model.coaching import CoachBoard
from nlk_client.model.tutorial import teach
from nlk_client.state.game import Aids


@click.command(cls=Command, examples=["nlk learn", "nlk learn --lang hu"])
@options.name
@options.pace(0.7)
@options.plain
@options.lang
@click.pass_context
def learn(context: click.Context, name: str, pace: float, plain: bool) -> None:
    """Learn the game by playing it, in about three minutes."""
    play_bots = later("Play against bots")
    ways_on = [play_bots, later("Stop")] if at_terminal() else [later("Stop")]
    chosen = None

    async def give_tutorial(board: CoachBoard) -> None:
        nonlocal chosen
        board.scene.aids = Aids.NONE
        chosen = ways_on[await teach(board, name, ways_on)]

    if plain or not full_screen_possible():
        coach_in_lines(give_tutorial, pace)
    else:
        coach_on_screen(give_tutorial, pace)
    if chosen is play_bots:
        context.invoke(play, name=name, plain=plain, rules={})
