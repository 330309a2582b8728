from dataclasses import replace
from random import Random

import pytest

from nlk_net.bots import easy, normal
from nlk_net.bots.levels import strategy_for
from nlk_net.bots.search.hard import safe_move
from nlk_net.bots.search.playout import play_out
from nlk_net.bots.turn import Position
from nlk_net.bots.yardstick import yardstick
from nlk_net.game.events import Out
from nlk_net.game.game import phase_of
from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.rules import STANDARD
from tests.support.games import HASTY, any_rules, outcome, turns

SIZES = range(4, 10)
hard = strategy_for("hard", HASTY)


@pytest.mark.parametrize("players", SIZES)
def test_a_turns_game_is_the_real_one_but_for_the_talons_order(players):
    for number, (game, turn) in enumerate(turns(players, [easy] * players, any_rules(players))):
        if turn and (number % 7 == 0 or "pass" in turn.legal):
            own = turn.game()
            assert own.legal_moves == turn.legal
            assert all(own.view(seat) == game.view(seat) for seat in range(players))


def test_a_turn_is_the_same_whatever_the_talons_order():
    game, turn = next(turns(0, [normal] * 4))
    guesses = [phase_of(turn.game()).talon for _ in range(3)]
    assert all(sorted(guess) == sorted(phase_of(game).talon) for guess in guesses)
    assert len({tuple(talon) for talon in [*guesses, phase_of(game).talon]}) == 4


def test_a_position_gives_back_each_of_the_seats_turns():
    own = [turn for _, turn in turns(3, [easy] * 5) if turn and turn.view.seat == 2]
    again = Position(seat=2, seed="", rules=STANDARD, events=own[-1].events).turns()
    assert [replace(turn, random=None) for turn in again] == [
        replace(turn, random=None) for turn in own
    ]


@pytest.mark.parametrize("slips", [0, 0.3, 1])
def test_the_fast_playout_follows_the_rules(slips):
    for seed in range(40):
        players = SIZES[seed % len(SIZES)]
        for number, (game, turn) in enumerate(turns(seed, [easy] * players, any_rules(seed))):
            if turn and turn.view.phase == 2 and number % 31 == 0:
                expected = slow_playout(phase_of(game).copy(), Random(number), slips)
                assert play_out(phase_of(game), Random(number), slips)[:2] == expected


def slow_playout(phase, random, slips):
    """By the real rules, with the same random numbers."""
    went_out, first_bout = [], True
    while legal := phase.legal:
        first_bout &= bool(phase.table)
        move = yardstick(legal, phase.trump)
        if random.random() < slips:
            move = random.choice(legal) if first_bout else legal[int(random.random() * len(legal))]
        went_out += [event.seat for event in phase.play(move) if isinstance(event, Out)]
    return went_out, -1 if phase.outcome.loser is None else phase.outcome.loser


def can_be_made_to_lose(phase, seat):
    if phase.outcome:
        return phase.outcome.loser == seat
    every_or_some = all if phase.to_move == seat else any
    return every_or_some(can_be_made_to_lose(after(phase, move), seat) for move in phase.legal)


def after(phase, move):
    phase = phase.copy()
    phase.play(move)
    return phase


def test_a_duel_is_solved_exactly():
    cards, found = [rank + suit for rank in "789" for suit in "CHS"], set()
    for seed in range(80):
        hand = Random(seed).sample(cards, 6)
        phase = PhaseTwo(any_rules(seed), [hand[:3], [], hand[3:], []], "S", 0, out=(1, 3))
        move = safe_move(phase, HASTY)
        assert can_be_made_to_lose(after(phase, move) if move else phase, 0) == (move is None)
        found.add(move is None)
    assert found == {True, False}


@pytest.mark.parametrize("players", SIZES)
def test_hard_plays_any_table_repeatably(players):
    strategies, rules = [hard, easy, hard, *[normal] * (players - 3)], any_rules(players)
    first, second = (
        [turn.events for _, turn in turns(players, strategies, rules) if turn][-1] for _ in "12"
    )
    assert first == second


def test_even_a_hasty_hard_bot_seldom_loses_to_yardsticks():
    losers = [outcome(seed, [hard, normal, normal, normal]).loser for seed in range(40)]
    assert losers.count(0) <= 3  # a yardstick would lose 9
