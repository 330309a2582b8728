"""The moves that a client suggests."""

from copy import deepcopy
from random import Random

from nlk_client.session.searcher import Searcher, SearchFailed
from nlk_client.state.game import GameState
from nlk_client.text.decisions import hint_text
from nlk_client.text.reasons import reason
from nlk_client.text.style import Style
from nlk_net.bots.levels import strategy_for
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Move
from nlk_net.protocol.replies import Prompt


def suggestion(prompt: Prompt) -> Move:
    """What Enter plays. It is only the `normal` bot's move, so that thinking still pays."""
    return yardstick(prompt.legal, prompt.view.trump)


async def hint(
    prompt: Prompt, game: GameState, style: Style, searcher: Searcher
) -> tuple[Move, str]:
    """The hard bot's move, and the words for it."""
    # Seeded by the position, so that asking again gives the same hint. The game may move on.
    turn, game = game.turn(prompt, Random(repr(prompt.view))), deepcopy(game)
    try:
        move = await searcher.run(strategy_for("hard", searcher.search), turn)
        why = reason(turn.game(), move, game.names, style)
    except ValueError:  # the table has a house rule that only a newer version knows
        move = why = ""
    except SearchFailed:
        move = why = ""
    if move not in prompt.legal:
        move, why = suggestion(prompt), ""
    return move, hint_text(move, why, game, style)
