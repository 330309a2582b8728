"""Spades are trumps and seat 0 attacks. An empty hand is a player who is out."""

from nlk_net.game import Rules
from nlk_net.game.events import Beat, Discarded, Ended, Led, Out, Took
from nlk_net.game.phase_two import PhaseTwo


def position(*hands, **rules):
    out = [seat for seat, hand in enumerate(hands) if not hand]
    return PhaseTwo(Rules(**rules), [hand.split() for hand in hands], "S", 0, out)


def play(phase, *moves):
    """Returns the last move's events."""
    for move in moves:
        assert move in phase.legal
        events = phase.play(move)
    return events


def test_a_card_is_beaten_by_a_higher_one_of_its_suit_or_any_trump():
    phase = position("10C", "8C JC AH 7S", "KD", "QD")
    play(phase, "lead 10C")
    assert list(phase.legal) == ["beat 7S", "beat JC", "take"]


def test_a_trump_is_beaten_only_by_a_higher_trump():
    phase = position("10S", "7S JS AH", "KD", "QD")
    play(phase, "lead 10S")
    assert list(phase.legal) == ["beat JS", "take"]


def test_after_a_take_nothing_is_thrown_in_and_the_player_after_the_defender_attacks():
    phase = position("7C 7D", "8C", "7H", "QD")
    assert play(phase, "lead 7C", "take") == [Took(1, ("7C",))]
    assert list(phase.legal) == ["lead 7H"]


def test_those_with_a_matching_rank_are_asked_in_turn_the_attacker_first():
    phase = position("7C 7D", "8C 8H", "KD", "8D AD")
    play(phase, "lead 7C", "beat 8C")
    assert (phase.to_move, list(phase.legal)) == (0, ["throw 7D", "pass"])
    assert play(phase, "pass") == []
    assert (phase.to_move, list(phase.legal)) == (3, ["throw 8D", "pass"])


def test_whoever_passed_is_asked_again_after_the_next_beaten_card():
    phase = position("7C 7D", "8C 9D AH", "KD", "8D AD")
    play(phase, "lead 7C", "beat 8C", "pass", "throw 8D", "beat 9D")
    assert (phase.to_move, list(phase.legal)) == (0, ["throw 7D", "pass"])


def test_the_defender_is_never_asked_and_attacks_after_winning_the_bout():
    phase = position("7C KD", "8C 7H", "", "QD")
    assert play(phase, "lead 7C", "beat 8C") == [Beat(1, "8C"), Discarded(("7C", "8C"))]
    assert play(phase, "lead 7H") == [Led(1, 3, "7H")]


FOUR_PAIRS = ["lead 7C", "beat 8C", "throw 7D", "beat 8D", "throw 7H", "beat 8H"]
FOUR_PAIRS += ["throw 7S", "beat 9S"]


def test_the_limit_counts_everybody_who_was_dealt_in():
    phase = position("7C 7D 7H 7S 9C", "8C 8D 8H 9S AS", "", "")
    assert len(play(phase, *FOUR_PAIRS)[-1].cards) == 8
    assert list(phase.legal) == ["lead AS"]


def test_with_throw_limit_holding_it_counts_those_who_are_not_out():
    phase = position("7C 7D 7H", "8C 8D 8H", "", "", throw_limit="holding")
    assert play(phase, *FOUR_PAIRS[:4])[-1] == Discarded(("7C", "8C", "7D", "8D"))


def test_a_defender_who_runs_out_wins_the_bout_and_the_next_player_attacks():
    phase = position("7C 7D", "8C", "KD", "QD")
    assert play(phase, "lead 7C", "beat 8C")[-1] == Out(1)
    assert list(phase.legal) == ["lead KD"]


def test_a_taker_gets_only_the_unbeaten_card():
    phase = position("7C 7D AC", "8C 9H", "KD", "QD")
    assert play(phase, "lead 7C", "beat 8C", "throw 7D", "take") == [
        Took(1, ("7D",)),
        Discarded(("7C", "8C")),
    ]


def test_with_take_all_a_taker_gets_the_whole_table():
    phase = position("7C 7D AC", "8C 9H", "KD", "QD", take="all")
    assert play(phase, "lead 7C", "beat 8C", "throw 7D", "take") == [Took(1, ("7C", "8C", "7D"))]


def test_players_go_out_when_the_bout_ends_in_playing_order_from_the_attacker():
    phase = position("7C", "AH", "KH", "7D", "8C 8D", direction="anticlockwise")
    assert play(phase, "lead 7C", "beat 8C") == [Beat(4, "8C")]
    assert play(phase, "throw 7D", "beat 8D")[-3:] == [Out(0), Out(4), Out(3)]
    assert play(phase, "lead KH") == [Led(2, 1, "KH")]


def test_the_last_holder_loses():
    phase = position("7C", "8C 9D", "", "")
    assert play(phase, "lead 7C", "beat 8C")[-1] == Ended("last_holder", 1)


def test_it_is_a_draw_when_nobody_is_left():
    phase = position("7C", "8C", "", "")
    assert play(phase, "lead 7C", "beat 8C")[-1] == Ended("draw")


def take_in_turn(phase, bouts):
    return [play(phase, phase.legal[0], "take")[-1] for _ in range(bouts)]


def test_fifty_bouts_without_progress_are_a_stalemate():
    last_events = take_in_turn(position("7C 7D", "8C 8D", "9C 9D", ""), 50)
    assert [type(event) for event in last_events[:49]] == [Took] * 49
    assert last_events[49] == Ended("stalemate")


def test_a_discard_restarts_the_count_towards_a_stalemate():
    phase = position("7C QS KS", "8C JS 10S", "9C 9S AS", "")
    take_in_turn(phase, 30)
    play(phase, phase.legal[0])
    play(phase, phase.legal[0])
    while "pass" in phase.legal:
        play(phase, "pass")
    assert take_in_turn(phase, 50).index(Ended("stalemate")) == 49
