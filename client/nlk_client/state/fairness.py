"""Cutting the pack, and checking the shuffle afterwards."""

import secrets
from dataclasses import dataclass, field
from enum import Enum, auto

from nlk_client.state.game import GameState
from nlk_net.game.replay import BadEvent, Fault, check_shuffle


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


def judge_shuffle(game: GameState, cut: Cut | None) -> Verdict:
    """Of a game that has ended. `cut` is ours, if the host had to use it."""
    try:
        check_shuffle(game.events)
    except BadEvent as error:
        return Verdict.WRONG_SECRET if error.fault is Fault.SECRET else Verdict.WRONG_CARDS
    if cut and cut.commitment not in (None, game.dealt.commitment):
        return Verdict.SECRET_CHANGED
    if cut and game.seat is not None and game.dealt.cuts[game.seat] != cut.text:
        return Verdict.CUT_IGNORED
    return Verdict.FAIR
