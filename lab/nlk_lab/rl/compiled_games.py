"""Whole games, compiled, that stop at each choice of seat 0.

Phase two is `play_bouts`. A bout cannot be left half played, so it is played again from its start
after each choice, with the choices so far as a script. A test holds all this equal to `single_env`.
"""

from functools import partial
from typing import Any

import numpy as np

from nlk_lab.rl.encoding import FIRST_GIFT, FIRST_VERB
from nlk_net.bots.search import log_compiling
from nlk_net.bots.search.compiled.compiler import (
    RULES_DIGEST,
    announcing_compilation,
    array_rules,
    chance,
    compiled,
    helper,
)
from nlk_net.bots.search.playout import BitRules, at_random, play_bouts
from nlk_net.game import Rules
from nlk_net.game.bits import Bits
from nlk_net.game.cards import ACE, CARDS, MAX_PLAYERS, SUITS, lowest_rank
from nlk_net.game.phase_two import STALEMATE_BOUTS, PhaseTwo
from nlk_net.game.seats import phase_one_step, phase_two_step

_CARDS, _NONE = len(CARDS), -1
_DRAW, _KEEP, _TAKE, _PASS = range(FIRST_VERB, FIRST_GIFT)
_UNDEALT, _PHASE_ONE, _PHASE_TWO = range(3)
_SEATS = "i8", MAX_PLAYERS

_GAME = np.dtype([
    ("random", "u8"), ("slips", "f8"), ("players", "i8"), ("lowest", "i8"), ("phase", "i8"),
    ("may_keep", "?"), ("many_gifts", "?"), ("ace_wraps", "?"), ("steps", "i8", 2),
    ("deck", "i1", _CARDS), ("dealer", "i8"), ("drawn_so_far", "i8"),
    ("stacks", "i1", (MAX_PLAYERS, _CARDS)), ("heights", *_SEATS),
    ("to_move", "i8"), ("drawn", "i8"), ("offers_top", "?"),
    # At the start of the bout
    ("trump", "i8"), ("hands", *_SEATS), ("after", *_SEATS), ("attacker", "i8"),
    ("holders", "i8"), ("idle_bouts", "i8"),
    # Within it
    ("script", "i8", 128), ("scripted", "i8"), ("step", "i8"), ("stopped", "?"),
    ("table", "i8"), ("last", "i8"), ("held", *_SEATS), ("legal", "i8"), ("decline", "i8"),
])  # fmt: skip

_helper = partial(helper, inline=False)


@_helper
def _deal(game: Any) -> None:
    players, first = game.players, 4 * game.lowest
    for place in range(_CARDS - first):
        other = int(chance(game) * (place + 1))
        game.deck[place] = game.deck[other]
        game.deck[other] = first + place
    game.dealer = int(chance(game) * players)
    for place in range(players):
        seat = (game.dealer + (place + 1) * game.steps[1]) % players
        game.stacks[seat, 0], game.heights[seat] = game.deck[place], 1
    game.phase, game.drawn_so_far, game.drawn, game.offers_top = _PHASE_ONE, players, _NONE, True
    game.to_move = (game.dealer + game.steps[1]) % players


@_helper
def _gifts(game: Any) -> int:
    """The legal moves of phase one, as a bit for each seat, and above them one to draw or keep."""
    seat, card, gifts = game.to_move, game.drawn, 0
    if card == _NONE and game.offers_top and game.heights[seat]:
        card = game.stacks[seat, game.heights[seat] - 1]
    if card != _NONE and game.drawn_so_far < _CARDS - 4 * game.lowest:
        below = ACE if game.ace_wraps and card // 4 == game.lowest else card // 4 - 1
        for other in range(game.players):
            height = game.heights[other]
            if other != seat and height and game.stacks[other, height - 1] // 4 == below:
                gifts |= 1 << other
    return gifts if gifts and not game.may_keep else gifts | 1 << MAX_PLAYERS


@_helper
def _place(game: Any, to: int) -> None:
    """Give to that seat; past the last seat, draw or keep."""
    seat, card = game.to_move, game.drawn
    if card == _NONE and to == MAX_PLAYERS:
        game.drawn, game.drawn_so_far = game.deck[game.drawn_so_far], game.drawn_so_far + 1
        return
    game.offers_top = to == MAX_PLAYERS or (card == _NONE and game.many_gifts)
    if card == _NONE:
        game.heights[seat] -= 1
        card = game.stacks[seat, game.heights[seat]]
    receiver = seat if to == MAX_PLAYERS else to
    game.stacks[receiver, game.heights[receiver]], game.drawn = card, _NONE
    game.heights[receiver] += 1
    if to == MAX_PLAYERS:
        game.to_move = (seat + game.steps[0]) % game.players
    if game.drawn_so_far == _CARDS - 4 * game.lowest:
        for other in range(game.players):
            game.hands[other], game.after[other] = 0, (other + game.steps[1]) % game.players
            for place in range(game.heights[other]):
                game.hands[other] |= 1 << np.int64(game.stacks[other, place])
        game.phase, game.trump, game.attacker = _PHASE_TWO, card % 4, seat
        game.holders, game.idle_bouts, game.scripted = game.players, 0, 0


@helper
def _choose(chooser: Any, seat: int, legal: Bits, usual: Bits, may_decline: int) -> Bits:
    game, hands = chooser
    if game.stopped:
        return usual
    wanted = legal
    if legal if may_decline else legal & legal - 1:
        if game.step == game.scripted and seat == 0:
            game.stopped, game.legal = True, legal
            defends = seat == game.after[game.attacker]
            game.decline = (_TAKE if defends else _PASS) if may_decline else _NONE
            game.held[: len(hands)] = hands
            return usual
        if game.step == game.scripted:
            slips = chance(game) < game.slips
            game.script[game.step] = at_random(legal, chance(game), may_decline) if slips else usual
            game.scripted += 1
        wanted = game.script[game.step]
        game.step += 1
    if wanted:
        game.last = wanted & -wanted
        game.table |= game.last
    return wanted


@_helper
def _run(game: Any, rules: Any, work: Any) -> float:
    """To the learner's next choice, which gives 0, or to its end, which gives its reward."""
    while game.phase == _PHASE_ONE:
        legal = _gifts(game)
        if legal & legal - 1:
            if game.to_move == 0:
                return 0.0
            legal = at_random(legal, chance(game), 0) if chance(game) < game.slips else legal
        _place(game, (legal & -legal).bit_length() - 1)
    hands, after, went_out = work[0], work[1], work[2]
    while True:
        for seat in range(game.players):
            hands[seat], after[seat] = game.hands[seat], game.after[seat]
        game.step, game.table, game.stopped = 0, 0, False
        outs, loser, _, attacker, idle_bouts = play_bouts(
            rules[game.trump], hands, after, game.attacker, game.holders, game.idle_bouts,
            went_out, _choose, (game, hands), 1,
        )  # fmt: skip
        if game.stopped:
            return 0.0
        if loser == 0:
            return -1.0
        if not hands[0] or idle_bouts == STALEMATE_BOUTS:
            return float(1 / (game.players - 1))
        for seat in range(game.players):
            game.hands[seat], game.after[seat] = hands[seat], after[seat]
        game.attacker, game.idle_bouts, game.scripted = attacker, idle_bouts, 0
        game.holders -= outs


@helper
def _mark(row: Any, start: int, cards: Bits) -> None:
    while cards:
        row[start + (cards & -cards).bit_length() - 1] = 1
        cards &= cards - 1


@_helper
def _observe(game: Any, row: Any, mask: Any) -> None:
    """As `encoding.features`."""
    players = game.players
    table, focus, talon, trumps, roles, places, idle = (2 * players + np.arange(7)) * _CARDS
    if game.phase == _PHASE_ONE:
        for seat in range(players):
            height = game.heights[seat]
            for place in range(height):
                card = game.stacks[seat, place]
                row[seat * _CARDS + card], row[places + card] = 1, 1 / (height - place)
                row[(players + seat) * _CARDS + card] = place == height - 1
        for place in range(game.drawn_so_far, _CARDS - 4 * game.lowest):
            row[talon + game.deck[place]] = 1
        legal = _gifts(game)
        _mark(mask, FIRST_GIFT - 1, legal & ~(1 << MAX_PLAYERS))
        mask[_DRAW if game.drawn == _NONE else _KEEP] = legal >> MAX_PLAYERS
        if game.drawn != _NONE:
            row[focus + game.drawn] = 1
        return
    for seat in range(players):
        _mark(row, seat * _CARDS, game.held[seat])
    _mark(row, table, game.table)
    _mark(row, focus, game.last if game.decline == _TAKE else 0)
    row[trumps + game.trump : roles : 4] = 1
    row[roles + game.attacker] = row[roles + MAX_PLAYERS + game.after[game.attacker]] = 1
    row[idle] = game.idle_bouts / STALEMATE_BOUTS
    _mark(mask, 0, game.legal)
    if game.decline != _NONE:
        mask[game.decline] = True


def _compile(rules_digest: str) -> Any:
    def advance(games: Any, rules: Any, actions: Any, rows: Any, masks: Any, rewards: Any) -> None:
        work = np.zeros((3, games[0].players if len(rules_digest) else 0), np.int64)
        for n in range(len(games)):
            game, action = games[n], actions[n]
            if game.phase == _PHASE_ONE:
                _place(game, action - FIRST_GIFT + 1 if action >= FIRST_GIFT else MAX_PLAYERS)
            elif game.phase == _PHASE_TWO:
                game.script[game.scripted] = 1 << action if action < FIRST_VERB else 0
                game.scripted += 1
            over = game.phase == _UNDEALT
            if not over:
                rewards[n] = _run(game, rules, work)
                over = rewards[n] != 0
            while over:
                _deal(game)
                over = _run(game, rules, work) != 0
            _observe(game, rows[n], masks[n])

    return compiled(advance)


_advance = _compile(RULES_DIGEST)


class Games:
    def __init__(self, count: int, players: int, rules: Rules, slips: float) -> None:
        games = self.state = np.zeros(count, _GAME)
        games["players"], games["lowest"], games["slips"] = players, lowest_rank(players), slips
        games["may_keep"], games["many_gifts"] = rules.giving == "may", rules.stack_gifts == "many"
        games["ace_wraps"] = rules.ace_wraps
        games["steps"] = phase_one_step(rules), phase_two_step(rules)
        self._rules: tuple[BitRules, ...] = tuple(
            array_rules(PhaseTwo(rules, [["7C"], ["8C"]], trump, 0)) for trump in SUITS
        )

    def seed(self, seeds: Any) -> None:
        """The next `advance` deals, whatever its actions."""
        self.state["random"], self.state["phase"] = seeds, _UNDEALT

    def advance(self, actions: Any, observations: Any, masks: Any, rewards: Any) -> None:
        """The actions must be legal, and the other arrays all zero."""
        with announcing_compilation(log_compiling):
            _advance(self.state, self._rules, actions, observations, masks, rewards)
