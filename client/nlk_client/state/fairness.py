"""Cutting the pack, and checking the shuffle afterwards."""

import secrets
from dataclasses import dataclass, field
from enum import Enum, auto

from nlk_client.state.game import GameState
from nlk_net.game.seats import ANTICLOCKWISE, CLOCKWISE, around
from nlk_net.game.shuffle import digest, shuffled


@dataclass(frozen=True)
class Cut:
    commitment: str | None  # the one that stood when we cut, if it was for our game
    text: str = field(default_factory=lambda: secrets.token_hex(16))


class Verdict(Enum):
    FAIR = auto()
    WRONG_SECRET = auto()
    SECRET_CHANGED = auto()
    CUT_IGNORED = auto()
    WRONG_CARDS = auto()


def check_shuffle(game: GameState, cut: Cut | None) -> Verdict:
    """Judge a game that has ended. `cut` is ours, if the host had to use it."""
    assert game.ended
    dealt, secret = game.dealt, game.ended.secret
    if digest(secret) != dealt.commitment:
        return Verdict.WRONG_SECRET
    if cut and cut.commitment not in (None, dealt.commitment):
        return Verdict.SECRET_CHANGED
    if cut and game.seat is not None and dealt.cuts[game.seat] != cut.text:
        return Verdict.CUT_IGNORED
    deck = shuffled(secret, dealt.cuts)
    # Dealing goes the way of the seat that opened. The table's rules may have changed since.
    players = len(dealt.names)
    step = CLOCKWISE if game.opener == (dealt.dealer + CLOCKWISE) % players else ANTICLOCKWISE
    first_cards = [dealt.cards[seat] for seat in around(dealt.dealer + step, step, players)]
    return Verdict.FAIR if deck == first_cards + game.draws else Verdict.WRONG_CARDS
