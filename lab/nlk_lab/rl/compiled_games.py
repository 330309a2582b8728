"""Many whole games, compiled, which each pause at the choices of one learner.

A game is one NumPy record, and the rules are those of `nlk_net.game.bitwise`. A step makes the
learner's move, plays the opponents until the learner has a choice again, and writes what the
learner sees. A test holds all this equal to `single_env`.
"""

from typing import Any

import numpy as np

from nlk_lab.rl.encoding import (
    FIRST_GIFT,
    FIRST_VERB,
    FOCUS_ROW,
    ROLES_ROW,
    TABLE_ROW,
    TALON_ROW,
    TRUMPS_ROW,
)
from nlk_net.bots.search import log_compiling
from nlk_net.bots.search.compiled.compiler import (
    announcing_compilation,
    chance,
    compiled,
    helper,
    large_helper,
)
from nlk_net.bots.search.compiled.records import record_type, to_records
from nlk_net.bots.search.playout import at_random
from nlk_net.game import Rules
from nlk_net.game.bits import Bits, lowest_number
from nlk_net.game.bitwise import phase_one
from nlk_net.game.bitwise.phase_one import DRAW_OR_KEEP, NO_CARD, BitPhaseOne, stack_rules
from nlk_net.game.bitwise.phase_two import (
    PAUSE,
    BitPhaseTwo,
    Question,
    answer_or_pause,
    bout_rules,
    is_forced,
    loser_of,
    play_bout,
)
from nlk_net.game.cards import CARDS, MAX_PLAYERS, SUITS
from nlk_net.game.phase_two import STALEMATE_BOUTS

_LEARNER = 0  # The learner always has this seat.
_CARDS = len(CARDS)
_SUITS = len(SUITS)
_DRAW, _KEEP, _TAKE, _PASS = range(FIRST_VERB, FIRST_GIFT)
_UNDEALT, _PHASE_ONE, _PHASE_TWO = range(3)

_GAME = np.dtype(
    [
        ("random", "u8"),
        ("slips", "f8"),  # The opponents make this share of their moves at random.
        ("stage", "i8"),
        ("one", record_type(BitPhaseOne)),
        ("two", record_type(BitPhaseTwo)),
        ("trump", "i8"),
        ("question", record_type(Question)),  # In phase two, the learner's choice waits here.
    ],
    align=True,
)


@large_helper
def _deal(rules: Any, game: Any) -> None:
    """Shuffle the pack into the deck, by Fisher and Yates's method, and start a game."""
    deck = game.one.deck
    lowest_card = _CARDS - rules.pack_size
    for place in range(rules.pack_size):
        other = int(chance(game) * (place + 1))
        deck[place] = deck[other]
        deck[other] = lowest_card + place
    game.one.dealer = int(chance(game) * rules.players)
    phase_one.deal(rules, game.one)
    game.question.answer = PAUSE
    game.stage = _PHASE_ONE


@helper
def _take_action(rules: Any, game: Any, action: int) -> None:
    if game.stage == _PHASE_TWO:
        game.question.answer = 1 << action if action < FIRST_VERB else 0
    else:
        move = action - FIRST_GIFT + 1 if action >= FIRST_GIFT else DRAW_OR_KEEP
        phase_one.play(rules, game.one, move)


@helper
def _opponents_choice(game: Any, legal: Bits, usual: Bits, may_decline: bool) -> Bits:
    if is_forced(legal, may_decline):
        return legal
    if chance(game) < game.slips:
        return at_random(legal, chance(game), may_decline)
    return usual


@helper
def _choose(game: Any, seat: int, legal: Bits, usual: Bits, may_decline: bool) -> Bits:
    if seat == _LEARNER:
        return answer_or_pause(game.question, seat, legal, usual, may_decline)
    return _opponents_choice(game, legal, usual, may_decline)


@large_helper
def _play_on(rules: Any, rules_by_trump: Any, game: Any) -> float:
    """Play on. Return 0 at the learner's next choice, or its reward once the episode is over."""
    if game.stage == _PHASE_ONE:
        while not phase_one.is_over(rules, game.one):
            legal = phase_one.legal_moves(rules, game.one)
            if game.one.to_move == _LEARNER and not is_forced(legal, False):
                return 0.0
            chosen = _opponents_choice(game, legal, legal, False)
            phase_one.play(rules, game.one, lowest_number(chosen))
        phase_one.start_phase_two(rules, game.one, game.two)
        game.trump = phase_one.trump_of(rules, game.one)
        game.stage = _PHASE_TWO

    while play_bout(rules_by_trump[game.trump], game.two, _choose, game):
        if loser_of(game.two) == _LEARNER:
            return -1.0
        if not game.two.hands[_LEARNER] or game.two.idle_bouts == STALEMATE_BOUTS:
            return float(1 / (rules.players - 1))
    return 0.0


@helper
def _mark(array: Any, start: int, bits: int) -> None:
    """Write a 1 for each of these bits, counting from `start`."""
    while bits:
        array[start + lowest_number(bits)] = 1
        bits &= bits - 1


@helper
def _start_of(row: int, features: Any) -> int:
    """Return where a row begins that is counted from the end, such as `TABLE_ROW`.

    After those comes row 0, with the places in the stacks, and then only the stalemate count.
    """
    return len(features) - 1 - _CARDS + row * _CARDS


@helper
def _observe_phase_one(rules: Any, game: Any, features: Any, mask: Any) -> None:
    one = game.one
    for seat in range(rules.players):
        card = one.tops[seat]
        if card != NO_CARD:
            features[(rules.players + seat) * _CARDS + card] = 1
        place_from_top = 1
        while card != NO_CARD:
            features[seat * _CARDS + card] = 1
            features[_start_of(0, features) + card] = 1 / place_from_top
            card = one.under[card]
            place_from_top += 1
    for place in range(one.cards_used, rules.pack_size):
        features[_start_of(TALON_ROW, features) + one.deck[place]] = 1
    if one.drawn != NO_CARD:
        features[_start_of(FOCUS_ROW, features) + one.drawn] = 1

    legal = phase_one.legal_moves(rules, one)
    _mark(mask, FIRST_GIFT - 1, legal & ~(1 << DRAW_OR_KEEP))
    if legal & (1 << DRAW_OR_KEEP):
        mask[_DRAW if one.drawn == NO_CARD else _KEEP] = True


@helper
def _observe_phase_two(game: Any, features: Any, mask: Any) -> None:
    two = game.two
    for seat in range(two.players):
        _mark(features, seat * _CARDS, two.hands[seat])
    _mark(features, _start_of(TABLE_ROW, features), two.attack | two.beaten)
    _mark(features, _start_of(FOCUS_ROW, features), two.attack)
    for card in range(game.trump, _CARDS, _SUITS):
        features[_start_of(TRUMPS_ROW, features) + card] = 1
    roles = _start_of(ROLES_ROW, features)
    features[roles + two.attacker] = 1
    features[roles + MAX_PLAYERS + two.next_seat[two.attacker]] = 1
    features[-1] = two.idle_bouts / STALEMATE_BOUTS

    _mark(mask, 0, game.question.legal)
    if game.question.may_decline:
        mask[_TAKE if two.attack else _PASS] = True


@compiled
def _advance(
    stack_rules_array: Any,
    rules_by_trump: Any,
    games: Any,
    actions: Any,
    observations: Any,
    masks: Any,
    rewards: Any,
) -> None:
    rules = stack_rules_array[0]
    for number in range(len(games)):
        game = games[number]
        is_over = True
        if game.stage != _UNDEALT:
            _take_action(rules, game, actions[number])
            rewards[number] = _play_on(rules, rules_by_trump, game)
            is_over = rewards[number] != 0
        while is_over:  # Now and then a game gives the learner no choice at all.
            _deal(rules, game)
            is_over = _play_on(rules, rules_by_trump, game) != 0
        if game.stage == _PHASE_ONE:
            _observe_phase_one(rules, game, observations[number], masks[number])
        else:
            _observe_phase_two(game, observations[number], masks[number])


class Games:
    """A number of games, each of which is dealt again as soon as its episode is over."""

    def __init__(self, count: int, players: int, rules: Rules, slips: float) -> None:
        self.state = np.zeros(count, _GAME)
        self.state["slips"] = slips
        self._stack_rules = to_records(stack_rules(rules, players))
        self._rules_by_trump = to_records(*(bout_rules(rules, trump) for trump in SUITS))

    def seed(self, seeds: Any) -> None:
        """Give each game a seed. The next `advance` deals, whatever its actions are."""
        self.state["random"] = seeds
        self.state["stage"] = _UNDEALT

    def advance(self, actions: Any, observations: Any, masks: Any, rewards: Any) -> None:
        """Make one step in each game. The actions must be legal, and the other arrays all zero."""
        rules = self._stack_rules, self._rules_by_trump
        with announcing_compilation(log_compiling):
            _advance(*rules, self.state, actions, observations, masks, rewards)
