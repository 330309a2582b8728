"""The moves that a client suggests: the usual one, and the analysis's best as a hint."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from random import Random

import trio

from nlk_client.i18n import Phrase, later
from nlk_client.session.searcher import Searcher, SearchFailed
from nlk_client.state.game import GameState
from nlk_client.text.decisions import hint_text
from nlk_client.text.names import player_names
from nlk_client.text.reasons import reason_text
from nlk_client.text.style import Style
from nlk_net.bots.reasons.facts import Reason
from nlk_net.bots.search import Search
from nlk_net.bots.turn import Turn
from nlk_net.bots.verdict import Advice, advise
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Card, Move
from nlk_net.game.view import View
from nlk_net.protocol.replies import Prompt

PROMPT_SECONDS = 1  # The player is told if a hint takes longer.


@dataclass(frozen=True)
class Hint:
    prompt: Prompt
    move: Move
    state: GameState  # The state is copied, since the game moves on.
    reason: Reason

    def words(self, style: Style) -> str:
        why = reason_text(self.reason, self.prompt.view.seat, player_names(self.state.names), style)
        return hint_text(self.move, why, self.state, style)


def suggestion(prompt: Prompt) -> Move:
    """Return what Enter plays. It is only the `normal` bot's move, so that thinking still pays."""
    return yardstick(prompt.legal, prompt.view.trump)


async def hint_for(
    prompt: Prompt,
    game: GameState,
    searcher: Searcher,
    say: Callable[[Phrase], None],
    *,
    among_people: bool,
) -> Hint | None:
    """Return the hint for this prompt, or say why there is none.

    Among people it names no card that is face down, since remembering those is the game.
    """

    async def tell_of_wait() -> None:
        await trio.sleep(PROMPT_SECONDS)
        say(later("Your hint is waiting its turn."))

    turn, state = game.turn(prompt, Random(0)), game.copy()
    visible = _face_up(prompt.view) if among_people else None
    advice = None
    async with trio.open_nursery() as nursery:
        nursery.start_soon(tell_of_wait)
        # The table may have a house rule that only a newer version knows.
        with suppress(SearchFailed, ValueError):
            advice = await searcher.run_hint(_advise, turn, searcher.search, visible)
        nursery.cancel_scope.cancel()
    if advice is None or advice.move not in prompt.legal:
        say(later("No hint could be worked out."))
        return None
    return Hint(prompt, advice.move, state, advice.reason)


def _face_up(view: View) -> set[Card]:
    cards = {*view.hand, *(view.tops or ()), *(view.table or ())}
    return cards | {view.drawn} if view.drawn else cards


def _advise(turn: Turn, search: Search, visible: Collection[Card] | None) -> Advice:
    """Rebuilding the position replays the whole game, so it is done along with the search."""
    search.load_quietly()
    return advise(turn.game(), search, visible)
