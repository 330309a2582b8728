"""Stacks are written bottom card first; the talon, top card first."""

import pytest

from nlk_net.game import Game, Rules
from nlk_net.game.cards import pack
from nlk_net.game.events import Drew, Gave, Kept, Trump
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.seats import next_dealers


def position(*stacks, talon, **rules):
    """Seat 0 is to move."""
    return PhaseOne(Rules(**rules), [stack.split() for stack in stacks], talon.split()[::-1], 0)


def play(phase, *moves):
    events = []
    for move in moves:
        assert move in phase.legal
        events += phase.play(move)
    return events


@pytest.mark.parametrize(
    ("players", "cards", "lowest"),
    [(4, 32, "7C"), (5, 36, "6C"), (6, 40, "5C"), (7, 44, "4C"), (8, 48, "3C"), (9, 52, "2C")],
)
def test_each_further_player_adds_the_next_lower_rank(players, cards, lowest):
    assert (len(pack(players)), pack(players)[0]) == (cards, lowest)


@pytest.mark.parametrize("players", [3, 10])
def test_other_numbers_of_players_are_refused(players):
    with pytest.raises(ValueError, match="4 to 9"):
        pack(players)


def test_a_deck_must_be_the_whole_pack():
    with pytest.raises(ValueError, match="not the pack"):
        Game(["AS", *pack(4)[1:]], players=4, dealer=0)


@pytest.mark.parametrize(
    ("direction", "first_cards", "turns"),
    [
        ("mixed", ("7H", "7S", "7C", "7D"), [2, 1, 0]),
        ("clockwise", ("7H", "7S", "7C", "7D"), [2, 3, 0]),
        ("anticlockwise", ("7C", "7S", "7H", "7D"), [0, 3, 2]),
    ],
)
def test_the_deal_and_the_turns_go_round_from_beside_the_dealer(direction, first_cards, turns):
    deck = pack(4)[:4] + pack(4)[:3:-1]  # sevens are dealt, then aces drawn
    game = Game(deck, players=4, dealer=1, rules=Rules(direction=direction))
    assert game.first_cards == first_cards
    for seat in turns:
        assert game.to_move == seat
        game.play("draw")
        game.play("keep")


def test_giving_is_compulsory_and_you_choose_among_the_stacks_whatever_their_suits():
    assert list(position("9C", "8D", "KS", "8H", talon="7C 7D").legal) == ["give 1", "give 3"]


def test_with_giving_may_you_can_draw_or_keep_instead():
    phase = position("9C", "8D", "KS", "JH", talon="QC 7D", giving="may")
    assert list(phase.legal) == ["give 1", "draw"]
    play(phase, "draw")
    assert list(phase.legal) == ["give 3", "keep"]


def test_a_drawn_card_that_fits_is_given_and_you_draw_again():
    phase = position("7C", "8D", "KS", "KH", talon="9C QD 7D")
    assert play(phase, "draw", "give 1", "draw", "keep") == [
        Drew(0, "9C"),
        Gave(0, 1, "9C"),
        Drew(0, "QD"),
        Kept(0, "QD"),
    ]
    assert phase.to_move == 3


def test_a_card_that_fits_only_your_own_stack_is_kept():
    phase = position("7C", "KD", "KS", "KH", talon="8C 7D")
    play(phase, "draw")
    assert list(phase.legal) == ["keep"]


def test_nothing_fits_an_ace():
    assert list(position("7C", "AD", "KS", "KH", talon="8C 7D").legal) == ["draw"]


def test_with_ace_wraps_only_the_packs_lowest_rank_fits_an_ace():
    stacks = ["7C", "AD", "KS", "KH"]
    assert list(position(*stacks, talon="8C 7D", ace_wraps=True).legal) == ["give 1"]
    assert list(position(*stacks, "KC", talon="8C 7D", ace_wraps=True).legal) == ["draw"]


def test_you_give_from_your_stack_once_and_then_draw():
    phase = position("10C 9C", "8D", "KS", "KH", talon="7C 7D")
    play(phase, "give 1")
    assert list(phase.legal) == ["draw"]


def test_with_stack_gifts_many_you_go_on_while_your_top_card_fits():
    phase = position("10C 9C", "8D", "KS", "KH", talon="7C 7D", stack_gifts="many")
    play(phase, "give 1", "give 1")
    assert list(phase.legal) == ["draw"]
    assert phase.view(0).tops == ("", "10C", "KS", "KH")


def test_after_drawing_you_no_longer_give_from_your_stack():
    phase = position("10C", "8D", "KS", "KH", talon="9C 7C 7D", stack_gifts="many")
    play(phase, "draw", "give 1")
    assert list(phase.legal) == ["draw"]


def test_a_drawn_card_is_face_up_and_not_yet_in_the_stack():
    phase = position("7C", "KD", "KS", "KH", talon="9C 7D")
    play(phase, "draw")
    assert (phase.view(2).drawn, phase.view(0).hand, phase.view(0).talon) == ("9C", ("7C",), 1)


def test_the_talons_last_card_is_kept_though_it_fits_and_names_trumps():
    phase = position("9C", "8D", "KS", "KH", talon="10H")
    play(phase, "give 1", "draw")
    assert list(phase.legal) == ["keep"]
    assert play(phase, "keep") == [Kept(0, "10H"), Trump(0, "10H")]


def test_the_deal_moves_clockwise_whichever_way_play_goes():
    assert next_dealers(3, 2, 4, Rules(direction="anticlockwise")) == [0, 1, 2, 3]


def test_with_next_dealer_loser_the_loser_deals_if_there_is_one():
    rules = Rules(next_dealer="loser")
    assert next_dealers(3, 2, 4, rules)[:2] == [2, 0]
    assert next_dealers(3, None, 4, rules)[0] == 0
