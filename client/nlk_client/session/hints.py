"""The moves that a client suggests: the usual one, and the hard bot's as a hint."""

from dataclasses import dataclass
from random import Random

from nlk_client.session.searcher import Searcher, SearchFailed
from nlk_client.state.game import GameState
from nlk_client.text.decisions import hint_text
from nlk_client.text.names import player_names
from nlk_client.text.reasons import reason
from nlk_client.text.style import Style
from nlk_net.bots.levels import strategy_for
from nlk_net.bots.turn import Strategy, Turn
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Game, Move
from nlk_net.protocol.replies import Prompt


@dataclass(frozen=True)
class Hint:
    prompt: Prompt
    move: Move
    state: GameState  # The state is copied, since the game moves on.
    position: Game | None  # Without a position, no reason can be given.

    def words(self, style: Style) -> str:
        names = player_names(self.state.names)
        why = reason(self.position, self.move, names, style) if self.position else ""
        return hint_text(self.move, why, self.state, style)


def suggestion(prompt: Prompt) -> Move:
    """Return what Enter plays. It is only the `normal` bot's move, so that thinking still pays."""
    return yardstick(prompt.legal, prompt.view.trump)


async def hint_for(prompt: Prompt, game: GameState, searcher: Searcher) -> Hint:
    """Return the hard bot's move for this prompt."""
    # The search is seeded by the position, so that asking again gives the same hint.
    turn = game.turn(prompt, Random(repr(prompt.view)))
    state = game.copy()
    try:
        strategy = strategy_for("hard", searcher.search)
        move, position = await searcher.run_hint(_move_and_position, strategy, turn)
        if move in prompt.legal:
            return Hint(prompt, move, state, position)
    except (SearchFailed, ValueError):
        pass
    # The search has failed, or the table has a house rule that only a newer version knows.
    return Hint(prompt, suggestion(prompt), state, None)


def _move_and_position(strategy: Strategy, turn: Turn) -> tuple[Move, Game]:
    """Rebuilding the position replays the whole game, so it is done along with the search."""
    return strategy(turn), turn.game()
