"""Many whole games, compiled, which pause at the choices that Python makes.

A game is one NumPy record, and the rules are those of `nlk_net.game.bitwise`. Python always chooses
for the learner, and for the opponents too if they are a policy. A test holds all this equal to
`single_env`.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nlk_lab.rl.encoding import (
    ACTIONS,
    FIRST_GIFT,
    FIRST_VERB,
    FOCUS_ROW,
    ROLES_ROW,
    TABLE_ROW,
    TALON_ROW,
    TRUMPS_ROW,
    features_length,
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

Numbers: TypeAlias = NDArray[np.int64]

_LEARNER = 0  # The learner always has this seat.
_CARDS = len(CARDS)
_SUITS = len(SUITS)
_DRAW, _KEEP, _TAKE, _PASS = range(FIRST_VERB, FIRST_GIFT)
_UNDEALT, _PHASE_ONE, _PHASE_TWO = range(3)

_GAME = np.dtype(
    [
        ("random", "u8"),
        ("slips", "f8"),  # The opponents make this share of their moves at random.
        ("asks_opponents", "?"),  # If so, the game pauses at their choices too.
        ("stage", "i8"),
        ("mover", "i8"),  # The game waits for this seat. Once it is over, that is the learner.
        ("reward", "f8"),  # It is 0 until the episode is over, and never 0 then.
        ("one", record_type(BitPhaseOne)),
        ("two", record_type(BitPhaseTwo)),
        ("trump", "i8"),
        ("attacker", "i8"),  # Unlike those in `two`, the roles outlast the game's last bout.
        ("defender", "i8"),
        ("question", record_type(Question)),  # In phase two, the mover's choice waits here.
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
    elif action >= FIRST_GIFT:
        phase_one.play(rules, game.one, (game.mover + action - FIRST_GIFT + 1) % rules.players)
    else:
        phase_one.play(rules, game.one, DRAW_OR_KEEP)


@helper
def _is_asked(game: Any, seat: int) -> bool:
    return seat == _LEARNER or game.asks_opponents


@helper
def _opponents_choice(game: Any, legal: Bits, usual: Bits, may_decline: bool) -> Bits:
    if is_forced(legal, may_decline):
        return legal
    if chance(game) < game.slips:
        return at_random(legal, chance(game), may_decline)
    return usual


@helper
def _choose(game: Any, seat: int, legal: Bits, usual: Bits, may_decline: bool) -> Bits:
    if _is_asked(game, seat):
        return answer_or_pause(game.question, seat, legal, usual, may_decline)
    return _opponents_choice(game, legal, usual, may_decline)


@helper
def _note_roles(game: Any) -> None:
    if game.two.holders > 1:
        game.attacker = game.two.attacker
        game.defender = game.two.next_seat[game.attacker]


@large_helper
def _play_on(rules: Any, rules_by_trump: Any, game: Any) -> float:
    """Play on. Return 0 at the next pause, or the learner's reward once the episode is over."""
    if game.stage == _PHASE_ONE:
        while not phase_one.is_over(rules, game.one):
            legal = phase_one.legal_moves(rules, game.one)
            if _is_asked(game, game.one.to_move) and not is_forced(legal, False):
                game.mover = game.one.to_move
                return 0.0
            chosen = _opponents_choice(game, legal, legal, False)
            phase_one.play(rules, game.one, lowest_number(chosen))
        phase_one.start_phase_two(rules, game.one, game.two)
        game.trump = phase_one.trump_of(rules, game.one)
        game.stage = _PHASE_TWO
        _note_roles(game)

    game.mover = _LEARNER
    while play_bout(rules_by_trump[game.trump], game.two, _choose, game):
        _note_roles(game)
        if loser_of(game.two) == _LEARNER:
            return -1.0
        if not game.two.hands[_LEARNER] or game.two.idle_bouts == STALEMATE_BOUTS:
            return float(1 / (rules.players - 1))
    game.mover = game.question.seat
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
def _place_of(rules: Any, game: Any, seat: int) -> Any:
    """Return how many places clockwise from the mover a seat is."""
    return seat - game.mover if seat >= game.mover else seat - game.mover + rules.players


@helper
def _observe_phase_one(rules: Any, game: Any, features: Any, mask: Any) -> None:
    one = game.one
    legal = phase_one.legal_moves(rules, one)
    for seat in range(rules.players):
        place = _place_of(rules, game, seat)
        if legal & (1 << seat):
            mask[FIRST_GIFT + place - 1] = True
        card = one.tops[seat]
        if card != NO_CARD:
            features[(rules.players + place) * _CARDS + card] = 1
        place_from_top = 1
        while card != NO_CARD:
            features[place * _CARDS + card] = 1
            features[_start_of(0, features) + card] = 1 / place_from_top
            card = one.under[card]
            place_from_top += 1
    for place in range(one.cards_used, rules.pack_size):
        features[_start_of(TALON_ROW, features) + one.deck[place]] = 1
    if one.drawn != NO_CARD:
        features[_start_of(FOCUS_ROW, features) + one.drawn] = 1
    if legal & (1 << DRAW_OR_KEEP):
        mask[_DRAW if one.drawn == NO_CARD else _KEEP] = True


@helper
def _observe_phase_two(rules: Any, game: Any, features: Any, mask: Any) -> None:
    two = game.two
    for seat in range(two.players):
        _mark(features, _place_of(rules, game, seat) * _CARDS, two.hands[seat])
    _mark(features, _start_of(TABLE_ROW, features), two.attack | two.beaten)
    _mark(features, _start_of(FOCUS_ROW, features), two.attack)
    for card in range(game.trump, _CARDS, _SUITS):
        features[_start_of(TRUMPS_ROW, features) + card] = 1
    roles = _start_of(ROLES_ROW, features)
    features[roles + _place_of(rules, game, game.attacker)] = 1
    features[roles + MAX_PLAYERS + _place_of(rules, game, game.defender)] = 1
    features[-1] = two.idle_bouts / STALEMATE_BOUTS

    if game.reward == 0:
        _mark(mask, 0, game.question.legal)
        if game.question.may_decline:
            mask[_TAKE if two.attack else _PASS] = True


@compiled
def _advance(
    stack_rules_array: Any, rules_by_trump: Any, games: Any, numbers: Any, actions: Any
) -> None:
    rules = stack_rules_array[0]
    for row in range(len(numbers)):
        game = games[numbers[row]]
        if game.stage == _UNDEALT:
            _deal(rules, game)
        else:
            _take_action(rules, game, actions[row])
        game.reward = _play_on(rules, rules_by_trump, game)


@compiled
def _observe(
    stack_rules_array: Any, games: Any, numbers: Any, observations: Any, masks: Any
) -> None:
    rules = stack_rules_array[0]
    for row in range(len(numbers)):
        game = games[numbers[row]]
        if game.stage == _PHASE_ONE:
            _observe_phase_one(rules, game, observations[row], masks[row])
        else:
            _observe_phase_two(rules, game, observations[row], masks[row])


class Games:
    """A number of games. Each method works on those whose `numbers` it is given.

    The opponents make the share `slips` of their moves at random, and the rest as `normal` does.
    If it is None, the games pause at their choices as they do at the learner's.
    """

    def __init__(self, count: int, players: int, rules: Rules, slips: float | None) -> None:
        self.state = np.zeros(count, _GAME)
        self.state["slips"] = slips or 0
        self.state["asks_opponents"] = slips is None
        self._length = features_length(players)
        self._stack_rules = to_records(stack_rules(rules, players))
        self._rules_by_trump = to_records(*(bout_rules(rules, trump) for trump in SUITS))
        # Listening for a compilation would slow every step, so any that is needed happens here.
        with announcing_compilation(log_compiling):
            no_games = np.zeros(0, np.int64)
            self.deal(no_games)
            self.observe(no_games)

    def seed(self, numbers: Numbers, seeds: Numbers) -> None:
        self.state["random"][numbers] = seeds

    def deal(self, numbers: Numbers) -> None:
        """Start each game anew, and play on to its first pause or to its end."""
        self.state["stage"][numbers] = _UNDEALT
        self.play(numbers, np.zeros_like(numbers))

    def play(self, numbers: Numbers, actions: Numbers) -> None:
        """Take a legal action in each game, and play on to its next pause or to its end."""
        _advance(self._stack_rules, self._rules_by_trump, self.state, numbers, actions)

    def observe(self, numbers: Numbers) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Return what the mover of each game sees, and their masks."""
        observations = np.zeros((len(numbers), self._length), np.float32)
        masks = np.zeros((len(numbers), ACTIONS), bool)
        _observe(self._stack_rules, self.state, numbers, observations, masks)
        return observations, masks

    def rewards(self, numbers: Numbers) -> NDArray[np.float64]:
        """Return the learner's rewards. Every end has a reward, and no other position has."""
        return np.asarray(self.state["reward"][numbers])

    def waiting_for_opponents(self, numbers: Numbers) -> Numbers:
        """Return the numbers of the games that have paused at an opponent's choice."""
        return np.compress(self.state["mover"][numbers] != _LEARNER, numbers)
