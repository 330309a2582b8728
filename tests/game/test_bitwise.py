"""The rules on bit sets, run as plain Python and held equal to `Game` move by move."""

import importlib
import sys
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlk_net.game import Game
from nlk_net.game.bits import BIT, bits_of
from nlk_net.game.bitwise import phase_one
from nlk_net.game.bitwise.phase_two import (
    NOBODY,
    BitPhaseTwo,
    Question,
    answer_or_pause,
    bout_rules,
    loser_of,
    play_bout,
)
from nlk_net.game.cards import ORDER, SUITS, pack
from nlk_net.game.game import phase_of
from nlk_net.game.moves import split
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import STALEMATE_BOUTS, PhaseTwo
from tests.support.games import any_rules, choices, finished, needs_fast

SEEDS, SIZES = st.integers(0, 10**6), st.integers(4, 9)


def number_of(move):
    verb, seat = split(move)
    return int(seat) if verb == "give" else phase_one.DRAW_OR_KEEP


@settings(max_examples=60)
@given(SEEDS, SIZES)
def test_phase_one_has_the_games_moves_and_leads_to_its_phase_two(seed, players):
    random, deck, dealer = Random(seed), pack(players), seed % players
    random.shuffle(deck)
    game = Game(deck, players=players, dealer=dealer, rules=any_rules(seed))
    rules = phase_one.stack_rules(game.rules, players)
    position = phase_one.BitPhaseOne([ORDER[card] for card in deck], dealer)
    phase_one.deal(rules, position)
    while isinstance(phase_of(game), PhaseOne):
        assert not phase_one.is_over(rules, position)
        assert position.to_move == game.to_move
        legal = sum(1 << number_of(move) for move in game.legal_moves)
        assert phase_one.legal_moves(rules, position) == legal
        move = random.choice(game.legal_moves)
        game.play(move)
        phase_one.play(rules, position, number_of(move))

    assert phase_one.is_over(rules, position)
    assert SUITS[phase_one.trump_of(rules, position)] == game.view(0).trump
    second = BitPhaseTwo(0, [0] * players, [0] * players, 0, 0, 0, 7, [0] * players)
    phase_one.start_phase_two(rules, position, second)
    assert second == BitPhaseTwo.of(phase_of(game))


def pauses(rules, position, question):
    while position.holders > 1 and position.idle_bouts < STALEMATE_BOUTS:
        if not play_bout(rules, position, answer_or_pause, question):
            yield


@settings(max_examples=60)
@given(SEEDS, SIZES)
def test_phase_two_pauses_at_each_of_the_games_choices_from_any_start(seed, players):
    random = Random(seed)
    phases = map(phase_of, choices(finished(seed, players, any_rules(seed))))
    phase = random.choice([phase for phase in phases if isinstance(phase, PhaseTwo)])
    position, question = BitPhaseTwo.of(phase), Question()
    for _ in pauses(bout_rules(phase.rules, phase.trump), position, question):
        cards = [split(move)[1] for move in phase.legal]
        assert (question.seat, question.may_decline) == (phase.to_move, "" in cards)
        assert question.legal == bits_of(filter(None, cards))
        assert (position.hands, position.idle_bouts) == (phase.hands, phase.idle_bouts)
        assert position.attack | position.beaten == bits_of(phase.table)
        move = random.choice(phase.legal)
        question.answer = BIT.get(split(move)[1], 0)
        phase.play(move)
        while len(phase.legal) == 1:
            phase.play(phase.legal[0])
    assert loser_of(position) == (NOBODY if phase.outcome.loser is None else phase.outcome.loser)


ENTRY = """
from nlk_net.bots.search.compiled.compiler import compiled
from nlk_trial_middle import LIMIT

@compiled
def limit():
    return LIMIT
"""


@needs_fast
def test_compiled_code_is_cached_until_anything_that_it_imports_changes(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "nlk_trial_entry.py").write_text(ENTRY)
    (tmp_path / "nlk_trial_middle.py").write_text("from nlk_trial_rules import LIMIT")

    def limit_and_cache_hits(limit):
        (tmp_path / "nlk_trial_rules.py").write_text(f"LIMIT = {limit}")
        importlib.invalidate_caches()
        function = importlib.import_module("nlk_trial_entry").limit
        found = function(), len(function.stats.cache_hits)
        for name in ("entry", "middle", "rules"):
            del sys.modules[f"nlk_trial_{name}"]
        return found

    assert [limit_and_cache_hits(limit) for limit in (5, 5, 50)] == [(5, 0), (5, 1), (50, 0)]


@needs_fast
@pytest.mark.parametrize("harm", ["empty index", "empty code", "cut index", "no room"])
def test_a_cache_that_is_damaged_or_cannot_be_written_costs_only_a_compile(
    harm, tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "nlk_trial_entry.py").write_text(ENTRY)
    (tmp_path / "nlk_trial_middle.py").write_text("from nlk_trial_rules import LIMIT")
    (tmp_path / "nlk_trial_rules.py").write_text("LIMIT = 5")

    def cache_hits():
        function = importlib.import_module("nlk_trial_entry").limit
        assert function() == 5
        for name in ("entry", "middle", "rules"):
            del sys.modules[f"nlk_trial_{name}"]
        return len(function.stats.cache_hits)

    cache_hits()
    (file,) = tmp_path.rglob("*.nbc" if harm == "empty code" else "*.nbi")
    if harm == "no room":
        file.unlink()
        file.mkdir()  # Reading or replacing it now fails, even for root.
    else:
        file.write_bytes(file.read_bytes()[: 40 if harm == "cut index" else 0])
    assert [cache_hits(), cache_hits()] == [0, 0 if harm == "no room" else 1]
