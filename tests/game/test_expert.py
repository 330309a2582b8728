from functools import partial
from random import Random

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from nlk_net.bots import analyse, easy, normal
from nlk_net.bots.analysis import analyse_with
from nlk_net.bots.levels import levels_for, strategy_for
from nlk_net.bots.search import COMPILED_SEARCH, PLAIN_SEARCH
from nlk_net.bots.search.guidance import can_judge, prefers_network
from nlk_net.bots.search.loading import load_compiled
from nlk_net.bots.search.solver import after, is_small_duel
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Game, Rules
from nlk_net.game.cards import pack
from nlk_net.game.game import phase_of
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo
from tests.support.games import any_rules, choices, finished, hasty, needs_fast, outcome, turns

SEEDS, SIZES = st.integers(0, 10**6), st.integers(4, 9)
expert = strategy_for("expert", hasty(COMPILED_SEARCH))


@pytest.fixture(
    params=[PLAIN_SEARCH, pytest.param(COMPILED_SEARCH, marks=needs_fast)],
    ids=["plain", "compiled"],
)
def analyse_hastily(request):
    return partial(analyse_with, hasty(request.param))


def in_phase_two(seed, players):
    phases = map(phase_of, choices(finished(seed, players, any_rules(seed))))
    return [phase for phase in phases if isinstance(phase, PhaseTwo)]


@needs_fast
@settings(max_examples=40)
@given(SEEDS, SIZES)
@example(7261, 7)  # A player has thrown in their last card, and the bout goes on.
def test_the_compiled_rules_are_the_games(seed, players):
    """From any point of a bout, the same moves are legal and lead to the same loser."""
    phases = in_phase_two(seed, players)
    for phase in Random(seed).sample(phases, min(6, len(phases))):
        search = COMPILED_SEARCH.tree(phase, 0, Random(0), 5_000)
        search.run(20_000)
        assert sorted(branch.move for branch in search.branches()) == sorted(phase.legal)
        end = phase.copy()
        for move in search.line(least_visits=1):
            assert move in end.legal
            end.play(move)

        end = phase.copy()
        while end.legal:
            end.play(yardstick(end.legal, end.trump))
        for seat in phase.in_play:
            playout = load_compiled(print).tree(phase, seat, Random(0), 0, slips=0)
            assert playout.run(1) == (1, end.outcome.loser == seat)


def can_be_made_to_lose(phase, seat):
    if phase.outcome:
        return phase.outcome.loser == seat
    every_or_some = all if phase.to_move == seat else any
    return every_or_some(can_be_made_to_lose(after(phase, move), seat) for move in phase.legal)


def duel(seed, players, cards):
    random = Random(seed)
    held, share = random.sample(pack(players)[-20:], cards), random.randint(1, cards - 1)
    hands = [held[:share], [], held[share:], *[[]] * (players - 3)]
    return PhaseTwo(any_rules(seed), hands, "S", 0, out=[1, *range(3, players)])


@settings(max_examples=80)
@given(SEEDS, SIZES, st.sampled_from([0, 2]))
def test_the_plain_solver_agrees_with_trying_everything(seed, players, seat):
    small = duel(seed, players, 6)
    assert PLAIN_SEARCH.solver(seat).is_safe(small) != can_be_made_to_lose(small, seat)


@needs_fast
@settings(max_examples=80)
@given(SEEDS, SIZES, st.sampled_from([0, 2]))
def test_the_compiled_solver_agrees_with_the_plain_one(seed, players, seat):
    small, large = duel(seed, players, 6), duel(seed, players, 9)
    assert load_compiled(print).duel(seat).is_safe(small) != can_be_made_to_lose(small, seat)
    assert load_compiled(print).duel(seat).is_safe(large) == PLAIN_SEARCH.solver(seat).is_safe(
        large
    )
    assert COMPILED_SEARCH.solver(seat).safe_moves(large) == PLAIN_SEARCH.solver(seat).safe_moves(
        large
    )


def judged(phase, seat=0):
    """Return the network's chance that the seat loses, and its whole judgement."""
    tree = load_compiled(print).guided_tree(phase, seat, Random(0), 0)
    _, chance = tree.run(1)
    return chance, tree._states[0]["judgement"]


def softmax(values):
    return np.exp(values) / np.exp(values).sum()


@needs_fast
@settings(max_examples=20)
@given(SEEDS, SIZES)
def test_the_networks_arithmetic_is_numpys(seed, players):
    from nlk_net.bots.search.compiled.network import ROWS_PER_SET, trained_weights

    weights = trained_weights()[0]
    for phase in in_phase_two(seed, players)[::-5]:
        holders = len(phase.in_play)
        if not can_judge(Rules(), holders):
            break
        _, found = judged(phase)
        features = found["features"][: found["feature_count"]]
        assert set(features // ROWS_PER_SET) == {holders - 2}
        first = weights["first"][features].sum(axis=0).clip(0)
        second = (first @ weights["second"] + weights["bias"]).clip(0)
        ends = weights["output"][found["end_row"] :][: holders + 1] @ second
        assert found["ends"][: holders + 1] == pytest.approx(softmax(ends), abs=1e-4)
        moves = [int(move).bit_length() for move in found["moves"][: len(phase.legal)]]
        priors = weights["output"][found["card_rows"][moves]].sum(axis=1) @ second
        assert found["priors"][: len(moves)] == pytest.approx(softmax(priors), abs=1e-4)


@needs_fast
def test_the_network_alone_foresees_most_small_duels():
    """It fails if the features are changed and the weights are not trained again."""
    right = []
    for seed in range(200):
        phase = duel(seed, 4, 7)
        if can_judge(phase.rules, 2):
            chance, _ = judged(phase)
            right.append((chance < 0.5) == COMPILED_SEARCH.solver(0).is_safe(phase))
    assert sum(right) > 0.85 * len(right)


@needs_fast
@settings(max_examples=20)
@given(SEEDS, st.sampled_from([0, 2]))
def test_the_guided_tree_finds_what_the_solver_proves(seed, seat):
    phase = duel(seed, 4, 6)
    tree = load_compiled(print).guided_tree(phase, seat, Random(0), 50_000)
    tree.run(200_000)
    visits, losses = tree.run(10_000, 0.1)
    assert (losses / visits < 0.5) == COMPILED_SEARCH.solver(seat).is_safe(phase)


def test_playouts_serve_where_the_network_knows_too_little():
    def table(players, **rules):
        return PhaseTwo(Rules(**rules), [[card] for card in pack(players)[:players]], "S", 0)

    assert prefers_network(table(4), 0, ())
    assert prefers_network(table(4), 0, [0, 0.95, 0.95, 0.1])
    assert not prefers_network(table(4), 0, [0, 0.95, 0.95, 0.95])
    assert not prefers_network(table(5), 0, ())
    assert not prefers_network(table(4, take="all"), 0, ())


@needs_fast
def test_the_expert_wins_a_small_duel_that_it_could_also_draw():
    could_draw = 0
    for seed in range(60):
        for game, turn in turns(seed, [easy] * 4):
            phase = phase_of(game)
            if not turn or isinstance(phase, PhaseOne) or not is_small_duel(phase):
                continue
            (opponent,) = set(phase.in_play) - {phase.to_move}
            safe = COMPILED_SEARCH.solver(phase.to_move).safe_moves(phase)
            draws = [m for m in safe if COMPILED_SEARCH.solver(opponent).is_safe(after(phase, m))]
            wins = [move for move in safe if move not in draws]
            assert expert(turn) in (wins or draws or phase.legal)
            could_draw += bool(wins and draws)
    assert could_draw >= 5


def gift_choices(seed, players, rules):
    phases = map(phase_of, choices(finished(seed, players, rules)))
    return [phase for phase in phases if isinstance(phase, PhaseOne)]


@needs_fast
@pytest.mark.parametrize("players", [4, 6])
def test_compiled_playouts_give_gifts_the_chances_that_plain_ones_do(players):
    rules = Rules(giving="may", take="all" if players == 4 else "unbeaten")
    for phase in gift_choices(players, players, rules)[-2:]:
        plain = PLAIN_SEARCH.gift_chances(phase, Random(0), 150_000)
        compiled = COMPILED_SEARCH.gift_chances(phase, Random(0), 1_000_000)
        assert compiled == pytest.approx(plain, abs=0.05)


@needs_fast
def test_with_one_card_in_the_talon_a_gift_has_the_chance_of_the_position_that_follows():
    checked = 0
    for seed in range(60):
        rules = any_rules(seed).with_options({"take": "unbeaten"})
        for phase in gift_choices(seed, 4, rules):
            if len(phase.talon) != 1:
                continue
            for move, chance in COMPILED_SEARCH.gift_chances(phase, Random(0), 1).items():
                end = phase.copy()
                end.play(move)
                while end.legal:
                    end.play(end.legal[0])
                start = PhaseTwo.after(end)
                if len(start.legal) > 1:
                    assert chance == pytest.approx(judged(start, phase.to_move)[0])
                    checked += 1
    assert checked > 10


@pytest.mark.parametrize("players", [4, 9])
@pytest.mark.parametrize("search", [PLAIN_SEARCH, pytest.param(COMPILED_SEARCH, marks=needs_fast)])
def test_the_chances_of_gifts_never_depend_on_the_talons_order(search, players):
    phase = gift_choices(1, players, Rules(giving="may"))[0]
    other = phase.copy()
    other.talon.reverse()
    chances = search.gift_chances(phase, Random(0), 5_000)
    assert tuple(chances) == phase.legal
    assert chances == search.gift_chances(other, Random(0), 5_000)
    assert chances != search.gift_chances(phase, Random(1), 5_000)


@needs_fast
@pytest.mark.parametrize("players", [4, 6, 9])
def test_the_expert_plays_any_table_repeatably(players):
    strategies, rules = [expert, easy, *[normal] * (players - 2)], any_rules(players)
    first, second = (
        [t.events for _, t in turns(players, strategies, rules) if t][-1] for _ in "12"
    )
    assert first == second


@needs_fast
def test_even_a_hasty_expert_seldom_loses_to_yardsticks():
    losers = [outcome(seed, [expert, normal, normal, normal]).loser for seed in range(40)]
    assert losers.count(0) <= 2  # a yardstick would lose 9


@pytest.mark.parametrize("players", [4, 7])
def test_an_analysis_has_every_move_with_a_legal_line(players, analyse_hastily):
    for game in choices(finished(players, players, any_rules(players)))[::9]:
        before, found = game.key(), analyse_hastily(game, seed=1, effort=0.5)
        assert (game.key(), found) == (before, analyse_hastily(game, seed=1, effort=0.5))
        assert sorted(found) == sorted(game.legal_moves)
        assert [each.lose for each in found.values()] == sorted(e.lose for e in found.values())
        for move, each in found.items():
            assert 0 <= each.lose <= 1
            assert (each.uncertainty == 0) == bool(each.proved)
            assert each.line[0] == move
            list(map(game.copy().play, each.line))


def test_an_analysis_proves_what_can_be_proved(analyse_hastily):
    found = analyse_hastily(Game.from_text("2 7C,AS/8C/out/out - S 0 0 1 0 0 -"))
    assert [(m, a.lose, a.proved) for m, a in found.items()] == [
        ("lead AS", 0, "safe"),
        ("lead 7C", 1, "lost"),
    ]
    three = analyse_hastily(Game.from_text("2 7C,7D/AC/AD,AS/out - S 0 0 1 0 0 -"))
    assert "lost" not in {each.proved for each in three.values()}


def test_an_analysis_never_sees_the_talons_order(analyse_hastily):
    game = next(g for seed in range(9) for g in choices(finished(seed)) if g.view(0).talon > 8)
    other = game.copy()
    phase_of(other).talon.reverse()
    assert analyse_hastily(game, effort=0.5) == analyse_hastily(other, effort=0.5)


def test_without_the_compiled_search_hard_stands_in_for_the_expert():
    search = hasty(PLAIN_SEARCH)
    assert "expert" not in levels_for(search)
    games = []
    for level in ("expert", "hard"):
        strategies = [strategy_for(level, search), normal, normal, normal]
        games.append([turn.events for _, turn in turns(1, strategies) if turn][-1])
    assert games[0] == games[1]


def test_a_finished_game_has_no_moves_to_analyse():
    assert analyse(finished(1).game) == {}
