"""The moves that a client suggests."""

from contextlib import suppress
from copy import deepcopy
from random import Random

import trio

from nlk_client.state.game import GameState
from nlk_client.text.decisions import hint_text
from nlk_client.text.style import Style
from nlk_net.bots import hard
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Move
from nlk_net.protocol.replies import Prompt

_LIMITER = trio.lowlevel.RunVar[trio.CapacityLimiter | None]("hints", None)


def search_limiter() -> trio.CapacityLimiter:
    """One search at a time: each thread would slow down all the sessions of a gateway."""
    if (limiter := _LIMITER.get()) is None:
        _LIMITER.set(limiter := trio.CapacityLimiter(1))
    return limiter


def suggestion(prompt: Prompt) -> Move:
    """What Enter plays. It is only the `normal` bot's move, so that thinking still pays."""
    return yardstick(prompt.legal, prompt.view.trump)


async def hint(prompt: Prompt, game: GameState, style: Style) -> tuple[Move, str]:
    """The hard bot's move, searched in a thread, and the words for it."""
    # Seeded by the position, so that asking again gives the same hint. The game may move on.
    turn, game = game.turn(prompt, Random(repr(prompt.view))), deepcopy(game)
    move = usual = suggestion(prompt)
    with suppress(ValueError):  # the table has a house rule that only a newer version knows
        move = await trio.to_thread.run_sync(
            hard, turn, abandon_on_cancel=True, limiter=search_limiter()
        )
    move = move if move in prompt.legal else usual
    return move, hint_text(move, usual, game, style)
