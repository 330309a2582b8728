"""Training the expert's network, from nothing, by games against itself.

Each round plays some games in which the guided tree search chooses every move, and then moves the
network towards what the search has found. A better network makes a better search, and so on.
"""

import time
from math import sqrt
from pathlib import Path
from typing import Any

import numpy as np

from nlk_net.bots.search.compiled import network
from nlk_net.bots.search.compiled.compiler import chance, compiled, helper, large_helper
from nlk_net.bots.search.compiled.guided_tree import (
    ENDS,
    NO_LOSER,
    NODE,
    STATE,
    spread_of,
    visit,
)
from nlk_net.bots.search.compiled.network import (
    FIRST_WIDTH,
    JUDGEMENT,
    MAX_MOVES,
    ROWS,
    SECOND_WIDTH,
    judge,
    softmax,
)
from nlk_net.bots.search.compiled.nodes import ROOT
from nlk_net.bots.search.compiled.records import record_type, to_records
from nlk_net.bots.search.compiled.vectors import add_to_row, dot_row
from nlk_net.bots.search.guidance import PLACES
from nlk_net.game.bits import Bits, lowest_number
from nlk_net.game.bitwise import phase_one
from nlk_net.game.bitwise.phase_one import BitPhaseOne, stack_rules
from nlk_net.game.bitwise.phase_two import (
    PAUSE,
    BitPhaseTwo,
    Question,
    answer_or_pause,
    bout_rules,
    loser_of,
    play_bout,
)
from nlk_net.game.cards import CARDS, SUITS
from nlk_net.game.phase_two import STALEMATE_BOUTS
from nlk_net.game.rules import STANDARD

ROUNDS = 600
_TABLES = (4,) * 25 + (5, 5, 6, 6, 7, 8, 9)  # Each game takes its number of players from these.
_SAMPLES_PER_ROUND = 20_000
_ROUNDS_KEPT = 40  # The batches are drawn from the samples of this many rounds.
_BATCH = 2048
_BATCHES_PER_ROUND = 40
_FIRST_VISITS, _LAST_VISITS = 12, 64  # The search grows, as a poor network is not worth a deep one.
_LEARNING_RATE = 0.002
_WEIGHT_DECAY = 0.02
_EXPLORATION = 1.0
_TEMPERATURE = 0.08  # A move that costs this share of the spread more is made e times less often.
_RANDOM_MOVES = 0.03
_LOOK_AHEAD = 0.7  # This is the lambda of TD(lambda): how far later searches correct an estimate.
_MOVE_WEIGHT = 0.4  # An error in the priors counts this much beside one in the chances of losing.
_LONGEST_GAME = 400  # A game is cut off after this many choices.
_CARDS = len(CARDS)

_SAMPLE = np.dtype(
    [
        ("position", record_type(BitPhaseTwo)),
        ("question", record_type(Question)),
        ("trump", "i8"),
        ("ends", "f4", ENDS),
        ("chosen_ends", "f4", ENDS),  # The search expected these after the move that was made.
        ("priors", "f4", MAX_MOVES),
    ],
    align=True,
)
_GAME = np.dtype(
    [
        ("random", "u8"),
        ("one", record_type(BitPhaseOne)),
        ("two", record_type(BitPhaseTwo)),
        ("question", record_type(Question)),
        ("trump", "i8"),
    ],
    align=True,
)
_ERRORS = np.dtype([("first", "f4", FIRST_WIDTH), ("second", "f4", SECOND_WIDTH)])


@large_helper
def _play_phase_one(rules: Any, game: Any) -> None:
    deck = game.one.deck
    for place in range(rules.pack_size):
        other = int(chance(game) * (place + 1))
        deck[place] = deck[other]
        deck[other] = _CARDS - rules.pack_size + place
    phase_one.deal(rules, game.one)
    while not phase_one.is_over(rules, game.one):
        phase_one.play(rules, game.one, lowest_number(phase_one.legal_moves(rules, game.one)))
    phase_one.start_phase_two(rules, game.one, game.two)
    game.trump = phase_one.trump_of(rules, game.one)
    game.question.answer = PAUSE


@large_helper
def _search(
    weights: Any, rules: Any, game: Any, state: Any, nodes: Any, visits: int, sample: Any
) -> Bits:
    """Search the game's choice, write what was found into `sample`, and return a move."""
    root = nodes[ROOT]
    root.children = root.visits = 0
    state.nodes_used = 1
    visit(weights, rules, game.two, state, nodes)
    moves = root.children
    for move in range(moves):  # Every move gets a try, or a wrong prior would never be corrected.
        nodes[1 + move].prior = 0.7 * nodes[1 + move].prior + 0.3 / moves
        nodes[1 + move].cost = -9
    for _ in range(moves + visits):
        visit(weights, rules, game.two, state, nodes)

    sample.position = game.two
    sample.question = game.question
    sample.trump = game.trump
    for move in range(moves):
        sample.priors[move] = -nodes[1 + move].cost / (_TEMPERATURE * spread_of(root.movers_cost))
    softmax(sample.priors, moves)
    chosen, drawn = 0, chance(game)
    while chosen < moves - 1 and drawn > sample.priors[chosen]:
        drawn -= sample.priors[chosen]
        chosen += 1
    if chance(game) < _RANDOM_MOVES:
        chosen = int(chance(game) * moves)
    for end in range(ENDS):
        sample.chosen_ends[end] = state.root_ends[chosen, end]
        sample.ends[end] = 0
        for move in range(moves):
            sample.ends[end] += sample.priors[move] * state.root_ends[move, end]
    return int(nodes[1 + chosen].card)


@helper
def _correct_by_hindsight(samples: Any, first: int, last: int, position: Any) -> None:
    """Add to each estimate a share of the surprise that followed the move, from the end back."""
    real_end = loser_of(position) if position.holders == 1 else NO_LOSER
    for end in range(ENDS):
        later = 1.0 if end == real_end else 0.0
        for index in range(last - 1, first - 1, -1):
            sample = samples[index]
            later = sample.ends[end] + _LOOK_AHEAD * (later - sample.chosen_ends[end])
            sample.ends[end] = min(max(later, 0.0), 1.0)


@compiled
def _play_games(
    weights: Any,
    tables: Any,
    rules_by_trump: Any,
    games: Any,
    states: Any,
    nodes: Any,
    visits: int,
    samples: Any,
) -> None:
    """Play until `_SAMPLES_PER_ROUND` samples are written. There must be room for one more game."""
    game = games[0]
    position = game.two
    count = 0
    while count < _SAMPLES_PER_ROUND:
        _play_phase_one(tables[int(chance(game) * len(tables))], game)
        rules = rules_by_trump[game.trump]
        first = count
        while position.holders > 1 and position.idle_bouts < STALEMATE_BOUTS:
            if play_bout(rules, position, answer_or_pause, game.question):
                continue
            if position.holders > PLACES:
                game.question.answer = game.question.usual
            elif count - first == _LONGEST_GAME:
                break
            else:
                game.question.answer = _search(
                    weights[0], rules, game, states[0], nodes, visits, samples[count]
                )
                count += 1
        _correct_by_hindsight(samples, first, count, position)


@helper
def _pass_back_output(
    weights: Any, gradient: Any, judgement: Any, errors: Any, row: int, error: float
) -> None:
    for unit in range(SECOND_WIDTH):
        errors.second[unit] += np.float32(error) * weights.output[np.uint64(row), unit]
    add_to_row(gradient.output, row, error, judgement.second)


@helper
def _pass_back_layers(weights: Any, gradient: Any, judgement: Any, errors: Any) -> None:
    for unit in range(SECOND_WIDTH):
        errors.second[unit] *= np.float32(judgement.second[unit] > 0)
        gradient.bias[unit] += errors.second[unit]
    for source in range(FIRST_WIDTH):
        activity = judgement.first[source]
        error = dot_row(errors.second, weights.second, source)
        errors.first[source] = error * np.float32(activity > 0)
        add_to_row(gradient.second, source, activity, errors.second)
    for index in range(judgement.feature_count):
        add_to_row(gradient.first, judgement.features[index], 1.0, errors.first)


@compiled
def _add_gradient(
    all_weights: Any,
    gradients: Any,
    used_rows: Any,
    rules_by_trump: Any,
    batch: Any,
    judgements: Any,
    all_errors: Any,
) -> float:
    """Add up the gradient of the cross entropy. Return the mean squared error of the chances."""
    weights, gradient, judgement, errors = (
        all_weights[0],
        gradients[0],
        judgements[0],
        all_errors[0],
    )
    squared_error = 0.0
    for sample in batch:
        holders = sample.position.holders
        judge(weights, rules_by_trump[sample.trump], sample.position, sample.question, judgement)
        for unit in range(SECOND_WIDTH):
            errors.second[unit] = 0
        total = sample.ends[NO_LOSER]  # Hindsight may have left a sum that is not quite 1.
        for place in range(holders):
            total += sample.ends[judgement.seats[place]]
        for end in range(holders + 1):
            target = sample.ends[judgement.seats[end] if end < holders else NO_LOSER]
            error = judgement.ends[end] * total - target
            squared_error += error * error
            _pass_back_output(weights, gradient, judgement, errors, judgement.end_row + end, error)
            used_rows[judgement.end_row + end] = True
        for index in range(judgement.move_count):
            error = _MOVE_WEIGHT * (judgement.priors[index] - sample.priors[index])
            for side in range(2):
                row = judgement.card_rows[judgement.moves[index].bit_length(), side]
                _pass_back_output(weights, gradient, judgement, errors, row, error)
        _pass_back_layers(weights, gradient, judgement, errors)
        for index in range(judgement.feature_count):
            used_rows[judgement.features[index]] = True
    return squared_error / len(batch)


@compiled
def _descend(weights: Any, gradient: Any, means: Any, squares: Any, rows: Any, rate: float) -> None:
    """Make a step of the method AdamW in these rows of one table, and clear their gradient."""
    f4 = np.float32
    for row in rows:
        weight, slope, mean, square = weights[row], gradient[row], means[row], squares[row]
        for unit in range(len(weight)):
            mean[unit] = f4(0.9) * mean[unit] + f4(0.1) * slope[unit]
            square[unit] = f4(0.995) * square[unit] + f4(0.005) * slope[unit] * slope[unit]
            # The 0.1 keeps a rare feature from jumping at its first few samples.
            step = mean[unit] / (sqrt(square[unit]) + f4(0.1))
            weight[unit] -= f4(rate) * (step + f4(_WEIGHT_DECAY) * weight[unit])
            slope[unit] = 0


def _first_weights(random: np.random.Generator) -> Any:
    """Return weights to start from. Those of a card are 0, so a row that is never used stays 0."""
    weights = network.zero_weights()
    sets = weights["first"][0].reshape(PLACES - 1, network.ROWS_PER_SET, FIRST_WIDTH)
    of_hands = sets[:, network.HAND_ROWS :]
    of_hands[:] = random.normal(0, 0.02, of_hands.shape)
    weights["second"] = random.normal(0, sqrt(2 / FIRST_WIDTH), (FIRST_WIDTH, SECOND_WIDTH))
    weights["bias"] = 0.1
    return weights


def train(rounds: int) -> Any:
    """Return the weights after so many rounds."""
    random = np.random.default_rng(0)
    weights = _first_weights(random)
    gradient, means, squares = (network.zero_weights() for _ in range(3))
    layers = {
        name: [np.atleast_2d(each[name][0]) for each in (weights, gradient, means, squares)]
        for name in weights.dtype.names
    }
    tables = to_records(*(stack_rules(STANDARD, players) for players in _TABLES))
    rules = to_records(*(bout_rules(STANDARD, trump) for trump in SUITS))
    games, states = np.zeros(1, _GAME), np.zeros(1, STATE)
    states["exploration"] = _EXPLORATION
    nodes = np.zeros(MAX_MOVES * (1 + MAX_MOVES + _LAST_VISITS), NODE)
    fresh = np.zeros(_SAMPLES_PER_ROUND + _LONGEST_GAME, _SAMPLE)
    kept = np.zeros((_ROUNDS_KEPT * _SAMPLES_PER_ROUND, _SAMPLE.itemsize), np.uint8)
    working = np.zeros(1, JUDGEMENT), np.zeros(1, _ERRORS)

    for number in range(rounds):
        progress = number / rounds
        visits = round(_FIRST_VISITS + progress * (_LAST_VISITS - _FIRST_VISITS))
        _play_games(weights, tables, rules, games, states, nodes, visits, fresh)
        # As bytes, samples are copied many times faster than as records.
        slot = kept.reshape(_ROUNDS_KEPT, -1)[number % _ROUNDS_KEPT]
        slot[:] = fresh[:_SAMPLES_PER_ROUND].view(np.uint8)

        rate = _LEARNING_RATE * (1.02 - progress)
        count = min(number + 1, _ROUNDS_KEPT) * _SAMPLES_PER_ROUND
        error = 0.0
        for _ in range(_BATCHES_PER_ROUND):
            batch = kept[random.integers(count, size=_BATCH)].view(_SAMPLE).ravel()
            used_rows = np.zeros(ROWS, bool)
            error += _add_gradient(weights, gradient, used_rows, rules, batch, *working)
            for name, arrays in layers.items():
                is_sparse = name in ("first", "output")
                rows = np.flatnonzero(used_rows) if is_sparse else np.arange(len(arrays[0]))
                _descend(*arrays, rows, rate)
        if number % 10 == 0:
            error /= _BATCHES_PER_ROUND
            print(f"Round {number}: error {error:.4f} at {time.process_time():.0f} s", flush=True)
    return weights


def train_expert(rounds: int = ROUNDS) -> None:
    """Train the network, and replace the expert's weights."""
    weights = train(rounds)
    with Path(network.__file__).with_name(network.WEIGHTS_FILE).open("wb") as file:
        network.write_weights(weights, file)
