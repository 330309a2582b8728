"""What holds for every size, set of house rules and way of playing."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlk_net.game import Game, IllegalMove, Rules, shuffled
from nlk_net.game.cards import CARDS, pack
from nlk_net.game.events import Dealt, Discarded, Out
from nlk_net.game.public_state import PublicState
from nlk_net.game.rules import OPTIONS

RULES = st.builds(Rules, **{name: st.sampled_from(values) for name, values in OPTIONS.items()})
ALL_MOVES = [f"{verb} {card}" for verb in ("lead", "beat", "throw") for card in CARDS]
ALL_MOVES += [f"give {seat}" for seat in range(10)] + ["draw", "keep", "take", "pass", "", "give"]


@st.composite
def games(draw):
    players = draw(st.integers(4, 9))
    seed = draw(st.integers(0, 2**32))
    deck = shuffled(str(seed), [""] * players)
    dealer = draw(st.integers(0, players - 1))
    return Game(deck, players=players, dealer=dealer, rules=draw(RULES)), deck, Random(seed)


def play_out(game, choose):
    """Yields each move's events; fails if the game does not end."""
    for _ in range(20_000):
        if game.outcome:
            return
        yield game.play(choose(game.legal_moves))
    pytest.fail("the game does not end")


@settings(max_examples=150)
@given(games())
def test_no_card_is_lost_or_doubled_and_somebody_can_always_move(dealt):
    game, deck, random = dealt
    discarded, out = [], set()
    for events in play_out(game, random.choice):
        discarded += [card for e in events if isinstance(e, Discarded) for card in e.cards]
        out |= {event.seat for event in events if isinstance(event, Out)}
        views = [game.view(seat) for seat in range(game.players)]
        view = views[0]
        cards = [card for seat in views for card in seat.hand] + discarded
        cards += [*(view.table or ()), *filter(None, [view.drawn]), *deck[len(deck) - view.talon :]]
        assert sorted(cards) == sorted(pack(game.players))
        if not game.outcome:
            assert game.legal_moves
            assert game.to_move not in out
            assert "pass" not in game.legal_moves or game.to_move != view.defender


@given(games())
def test_a_game_of_players_who_always_take_ends(dealt):
    game, _, _ = dealt
    list(play_out(game, lambda legal: legal[-1]))
    assert game.outcome.reason in {"stalemate", "last_holder"}


@settings(max_examples=40)
@given(games(), st.integers(0, 150))
def test_a_copy_plays_on_without_touching_the_original(dealt, moves):
    game, _, random = dealt
    list(zip(range(moves), play_out(game, random.choice), strict=False))
    twin = game.copy()
    assert list(play_out(twin, Random(1).choice)) == list(play_out(game, Random(1).choice))


@settings(max_examples=20)
@given(games())
def test_an_illegal_move_gets_a_reason_and_changes_nothing(dealt):
    game, _, random = dealt
    for _ in play_out(game, random.choice):
        before = game.view(0), game.legal_moves
        for move in set(random.sample(ALL_MOVES, 8)) - set(game.legal_moves):
            with pytest.raises(IllegalMove, match=r"\w+\.$"):
                game.play(move)
        assert (game.view(0), game.legal_moves) == before


@settings(max_examples=100)
@given(games())
def test_whoever_follows_the_events_sees_what_the_engine_has(dealt):
    game, _, random = dealt
    seats = range(game.players)
    names = tuple(map(str, seats))
    state = PublicState(Dealt("", 0, "", names, game.view(0).tops, ("",) * len(seats)), game.rules)
    for events in play_out(game, random.choice):
        for event in events:
            state.apply(event)
        view = game.view(0)
        if view.phase == 2 and not game.outcome:
            assert (state.attacker, state.defender) == (view.attacker, view.defender)
            assert list(map(set, state.hands)) == [set(game.view(seat).hand) for seat in seats]
