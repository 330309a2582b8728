"""A small neural network that judges a choice of phase two: who will lose, and which move is good.

A position is described by features, each of which is the number of a row of weights. The first
layer is the sum of those rows, and a second layer follows. An output is the second layer's dot
product with rows of another table, and softmax turns outputs into chances.

No feature names a seat, a suit or a rank. A player is known by their *place*, which counts from the
attacker in playing order, and a card by who holds the cards above, below and beside it. So the same
weights serve every pack, as soon as at most `PLACES` players are left.

`python -m benchmarks train_expert` makes the weights.
"""

from functools import cache
from importlib.resources import files
from math import exp
from typing import IO, Any

import numpy as np

from nlk_net.bots.search.compiled.compiler import helper, large_helper
from nlk_net.bots.search.compiled.vectors import dot_row, multiply, sum_rows
from nlk_net.bots.search.guidance import PLACES
from nlk_net.game.bits import OF_SUIT, Bits, lowest_card, lowest_number
from nlk_net.game.cards import CARDS, SUITS

WEIGHTS_FILE = "weights.npz"
MAX_MOVES = len(CARDS) + 1
FIRST_WIDTH = 128
SECOND_WIDTH = 64

_STEPS_PER_UNIT = 256  # The file holds whole numbers, which pack well.
_CACHE_LINE = 64  # Rows are read faster if they start at a multiple of this many bytes.
_FIRST_SUIT = OF_SUIT[SUITS[0]]
_ON_THE_TABLE = PLACES  # The unbeaten card has this in place of a holder.

# Each kind of feature has a block of rows, which begins where the one before it ends.
_GROUPS = 1 << PLACES  # A group of players has one bit for each place.
_CARD_KINDS = (PLACES + 1) * 2  # A card has a holder, and is a trump or not.
_SUIT_ROWS = 0
_RANK_ROWS = _SUIT_ROWS + _CARD_KINDS * _GROUPS * _GROUPS
HAND_ROWS = _RANK_ROWS + _CARD_KINDS * _GROUPS * 6 * 4
_SIZE_ROWS = HAND_ROWS + PLACES * 16 * 6
_TURN_ROWS = _SIZE_ROWS + 8 * 8
_IDLE_ROWS = _TURN_ROWS + PLACES * 4 * 3
_END_ROWS = _IDLE_ROWS + 8  # These are only for outputs: one for each loser, and one for none.
# All the blocks are there three times: for two, three and four players.
ROWS_PER_SET = _END_ROWS + PLACES + 1
ROWS = (PLACES - 1) * ROWS_PER_SET

_WEIGHTS = np.dtype(
    [
        ("first", "f4", (ROWS, FIRST_WIDTH)),
        ("second", "f4", (FIRST_WIDTH, SECOND_WIDTH)),
        ("bias", "f4", SECOND_WIDTH),
        ("output", "f4", (ROWS, SECOND_WIDTH)),
    ]
)
JUDGEMENT = np.dtype(
    [
        ("seats", "i8", PLACES),  # Each place has its seat.
        # Each place that is taken has its chance of losing. The next has the chance of no loser.
        ("ends", "f8", PLACES + 1),
        ("move_count", "i8"),
        ("moves", "i8", MAX_MOVES),  # A move is a card, or 0. The `normal` bot's comes first.
        ("priors", "f8", MAX_MOVES),  # Each move has the chance that a good player makes it.
        # The rest is the working, which training needs too.
        ("hands", "i8", PLACES),
        ("feature_count", "i8"),
        ("features", "i8", 2 * len(CARDS) + PLACES + 3),
        ("card_rows", "i8", (MAX_MOVES, 2)),  # The index is the `bit_length` of a move.
        ("end_row", "i8"),
        ("first", "f4", FIRST_WIDTH),
        ("second", "f4", SECOND_WIDTH),
    ],
    align=True,
)


def zero_weights() -> Any:
    """Return an array whose one record has all the weights."""
    memory = np.zeros(_WEIGHTS.itemsize + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + _WEIGHTS.itemsize].view(_WEIGHTS)


def write_weights(weights: Any, file: IO[bytes]) -> None:
    steps = np.rint(weights.view("f4") * _STEPS_PER_UNIT).astype("<i2")
    np.savez_compressed(file, steps=steps)


@cache
def trained_weights() -> Any:
    weights = zero_weights()
    with (files(__package__) / WEIGHTS_FILE).open("rb") as file, np.load(file) as saved:
        np.divide(saved["steps"], np.float32(_STEPS_PER_UNIT), out=weights.view("f4"))
    return weights


@helper
def _holders_of(hands: Any, cards: Bits) -> int:
    """Return the group of the players who hold any of these cards."""
    group = 0
    for place in range(PLACES):
        group |= (hands[place] & cards != 0) << place
    return group


@helper
def _add_feature(judgement: Any, row: int) -> None:
    judgement.features[judgement.feature_count] = row
    judgement.feature_count += 1


@helper
def _describe(rules: Any, position: Any, question: Any, judgement: Any) -> None:
    """List the position's features. Each is a few small numbers, joined like the digits of one."""
    hands = judgement.hands
    start = (position.holders - 2) * ROWS_PER_SET
    seat = position.attacker
    held = mover = 0
    for place in range(PLACES):
        judgement.seats[place] = seat
        hands[place] = position.hands[seat] if place < position.holders else 0
        held |= hands[place]
        if place < position.holders and seat == question.seat:
            mover = place
        seat = position.next_seat[seat]
    beaters = hands[1] & rules.beaters[position.attack.bit_length()]

    count = 0
    for holder in range(PLACES + 1):
        cards = position.attack if holder == _ON_THE_TABLE else hands[holder]
        while cards:
            card = lowest_card(cards)
            cards ^= card
            number = lowest_number(card)
            suit = _FIRST_SUIT << (number & 3)
            above, below = suit & -(card << 1), suit & (card - 1)
            beside = (0b1111 << (number & ~3)) ^ card
            kind = holder * 2 + (card & rules.non_trumps == 0)

            in_suit = (kind * _GROUPS + _holders_of(hands, above)) * _GROUPS
            in_suit += start + _SUIT_ROWS + _holders_of(hands, below)
            use = 2 * (card & beaters != 0) + (card & position.ranks != 0)
            in_rank = (kind * _GROUPS + _holders_of(hands, beside)) * 6
            in_rank = start + _RANK_ROWS + (in_rank + min((held & above).bit_count(), 5)) * 4 + use
            judgement.features[count] = judgement.card_rows[number + 1, 0] = in_suit
            judgement.features[count + 1] = judgement.card_rows[number + 1, 1] = in_rank
            count += 2
    judgement.feature_count = count

    for place in range(position.holders):
        size = min(hands[place].bit_count(), 15)
        trumps = min((hands[place] & ~rules.non_trumps).bit_count(), 5)
        _add_feature(judgement, start + HAND_ROWS + (place * 16 + size) * 6 + trumps)
    sizes = start + _SIZE_ROWS + min(hands[0].bit_count(), 7) * 8 + min(hands[1].bit_count(), 7)
    pairs = position.beaten.bit_count() // 2
    attacks_left = position.table_limit // 2 - pairs
    turn = start + _TURN_ROWS + (mover * 4 + min(pairs, 3)) * 3 + min(attacks_left, 3) - 1
    _add_feature(judgement, sizes)
    _add_feature(judgement, turn)
    _add_feature(judgement, start + _IDLE_ROWS + min(position.idle_bouts // 6, 7))
    # Taking or passing has no card, so it borrows these two rows.
    judgement.card_rows[0, 0] = sizes
    judgement.card_rows[0, 1] = turn
    judgement.end_row = start + _END_ROWS


@helper
def _list_moves(question: Any, judgement: Any) -> None:
    judgement.move_count = question.legal.bit_count() + question.may_decline
    judgement.moves[0] = lowest_card(question.usual)
    others = question.legal ^ judgement.moves[0]
    # If declining is a move and not the usual one, the cards run out just before the last move.
    for index in range(1, judgement.move_count):
        judgement.moves[index] = lowest_card(others)
        others &= others - 1


@helper
def softmax(values: Any, count: int) -> None:
    """Turn the first `count` values into chances that add up to 1."""
    highest = values[0]
    for index in range(1, count):
        highest = max(highest, values[index])
    total = 0.0
    for index in range(count):
        values[index] = exp(values[index] - highest)
        total += values[index]
    for index in range(count):
        values[index] /= total


@large_helper
def judge(weights: Any, rules: Any, position: Any, question: Any, judgement: Any) -> None:
    """Fill in the judgement of a position that is paused at this question."""
    _describe(rules, position, question, judgement)
    first, second = judgement.first, judgement.second
    sum_rows(first, weights.first, judgement.features, judgement.feature_count)
    for unit in range(FIRST_WIDTH):
        first[unit] = max(first[unit], np.float32(0))
    multiply(second, first, weights.second)
    for unit in range(SECOND_WIDTH):
        second[unit] = max(second[unit] + weights.bias[unit], np.float32(0))

    for end in range(position.holders + 1):
        judgement.ends[end] = dot_row(second, weights.output, judgement.end_row + end)
    softmax(judgement.ends, position.holders + 1)

    _list_moves(question, judgement)
    for index in range(judgement.move_count):
        move = judgement.moves[index].bit_length()
        by_suit = dot_row(second, weights.output, judgement.card_rows[move, 0])
        by_rank = dot_row(second, weights.output, judgement.card_rows[move, 1])
        judgement.priors[index] = by_suit + by_rank
    softmax(judgement.priors, judgement.move_count)
