"""The coach's reasons are true, and its hints and its verdicts agree."""

from dataclasses import replace
from itertools import islice
from random import Random

import pytest

from benchmarks.fact_checker import false_facts
from benchmarks.reasons import positions, reasons_in
from nlk_client.i18n import Translator
from nlk_client.text.reasons import reason_text
from nlk_client.text.style import Style
from nlk_net.bots.reasons import facts
from nlk_net.bots.reasons.contrast import contrast
from nlk_net.bots.verdict import advise, judge
from nlk_net.game import Game, Replay
from tests.support.games import HASTY, finished

NAMES = ["Ann", "Bob", "Cleo", "Dan", *"EFGHI"]
SHALLOW = replace(HASTY, analysis_work=10, analysis_solver_positions=30)


def words(reason, seat):
    return reason_text(reason, seat, NAMES, Style("utf-8"))


@pytest.fixture(scope="module")
def sample():
    return [(game, reasons_in(game, SHALLOW)) for game in islice(positions(), 100)]


def test_no_fact_is_false(sample):
    for game, reasons in sample:
        for move, reason in reasons:
            assert false_facts(game, move, reason) == [], game.to_text()


def test_the_checker_refutes_a_reason_that_is_given_for_the_other_move(sample):
    swapped = [false_facts(game, worse, better) for game, [(worse, _), (_, better), _] in sample]
    assert sum(map(bool, swapped)) > 0.9 * len(sample)


@pytest.mark.parametrize("language", ["en", "uk", "hu"])
def test_the_two_reasons_of_a_mistake_never_say_the_same(sample, language):
    with Translator(language).in_use():
        for game, [(_, played), (_, better), _] in sample:
            assert "" != words(played, game.to_move) != words(better, game.to_move) != ""


@pytest.mark.parametrize(
    ("position", "played", "better", "allows", "prevents"),
    [
        (
            "9H,KD,KH/9S,10S,AC/out/out 7S D 0 0 1 1",
            "beat 9S",
            "beat 10S",
            "Ann can then throw in 9♥, which you cannot beat.",
            "Nobody can throw in",
        ),
        (
            "7H,7D,8C/QC,9H,8S/out/out 7C S 0 0 1 1",
            "beat 8S",
            "beat QC",
            "8♠ was your only answer to Ann's 7♦.",
            "You keep 8♠, which beats Ann's 7♦.",
        ),
        (
            "9C,9D,AH/KC,10D/out/out - S 0 0 1 0",
            "lead 9C",
            "lead AH",
            "Bob can beat 9♣ with K♣.",
            "Bob cannot beat A♥, and must take it.",
        ),
    ],
)
def test_a_mistake_is_explained_by_the_difference(position, played, better, allows, prevents):
    game = Game.from_text(f"2 {position} 0 -")
    reasons = contrast(game, [played], [better])
    assert allows in words(reasons.played, game.to_move)
    assert prevents in words(reasons.better, game.to_move)


def test_an_answer_to_each_card_is_no_answer_to_all_of_them():
    game = Game.from_text("2 7H,7D,KC/9C,8S,9H,QC/out/out 7C S 0 0 1 1 0 -")
    assert false_facts(game, "beat 9C", (facts.HoldsBout(1),)) == []
    game = Game.from_text("2 7H,7D,KC/9C,8S,QC,AC/out/out 7C S 0 0 1 1 0 -")
    played, _ = contrast(game, ["beat 9C"], ["take"])
    assert "You can beat that, but more can follow until you must take." in words(played, 1)


def test_a_hinted_move_is_no_mistake_whatever_the_seed_and_the_talon():
    replay = finished(3)
    steps = [step for step, (game, _, _) in enumerate(replay.steps()) if game.legal_moves[1:]]
    for step in steps[::4]:
        so_far = replay.until(step)
        guessed = Replay.from_events(so_far.events, so_far.setup.rules, Random(step)).game
        if guessed.to_move == so_far.game.to_move:  # Others' passes leave no event.
            hinted = advise(guessed, SHALLOW).move
            assert not judge(so_far.game, hinted, SHALLOW, seed="other").mistake
