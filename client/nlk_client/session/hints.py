"""The moves that a client suggests."""

from contextlib import suppress
from copy import deepcopy
from random import Random

import trio

from nlk_client.state.game import GameState
from nlk_client.text.decisions import hint_text
from nlk_client.text.style import Style
from nlk_net.bots import Turn, hard
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Move
from nlk_net.protocol.replies import Prompt


async def _search(turn: Turn, *, apart: bool) -> Move:
    if not apart:
        return await trio.to_thread.run_sync(hard, turn, abandon_on_cancel=True)
    import anyio.to_process

    anyio.to_process.current_default_process_limiter().total_tokens = 1
    return await anyio.to_process.run_sync(hard, turn, cancellable=True)


def suggestion(prompt: Prompt) -> Move:
    """What Enter plays. It is only the `normal` bot's move, so that thinking still pays."""
    return yardstick(prompt.legal, prompt.view.trump)


async def hint(
    prompt: Prompt, game: GameState, style: Style, *, apart: bool = False
) -> tuple[Move, str]:
    """The hard bot's move, and the words for it.

    It is searched in a thread, or `apart` in a process, since a thread slows down other sessions.
    """
    # Seeded by the position, so that asking again gives the same hint. The game may move on.
    turn, game = game.turn(prompt, Random(repr(prompt.view))), deepcopy(game)
    move = usual = suggestion(prompt)
    with suppress(ValueError):  # the table has a house rule that only a newer version knows
        move = await _search(turn, apart=apart)
    move = move if move in prompt.legal else usual
    return move, hint_text(move, usual, game, style)
