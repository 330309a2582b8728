from random import Random

import pytest

from nlk_net.bots import Turn, easy, normal
from nlk_net.game import Game, View, shuffled


@pytest.mark.parametrize(
    ("legal", "move"),
    [
        ("lead 7S,lead 9C,lead AH", "lead 9C"),
        ("lead 7S,lead 9S", "lead 7S"),
        ("beat 7S,beat KC,take", "beat KC"),
        ("beat 7S,beat 8S,take", "beat 7S"),
        ("take", "take"),
        ("throw 7S,throw 9C,pass", "throw 9C"),
        ("throw 7S,pass", "pass"),
    ],
)
def test_the_yardstick_spares_its_trumps(legal, move):
    view = View(seat=0, phase=2, hand=(), counts=(), talon=0, trump="S")
    assert normal(Turn(legal=legal.split(","), view=view, random=Random(0))) == move


@pytest.mark.parametrize(("bot", "low", "high"), [(normal, 0.17, 0.29), (easy, 0.66, 0.80)])
def test_loss_rate_against_three_yardsticks(bot, low, high):
    random, games, losses = Random(0), 400, 0
    for number in range(games):
        game = Game(shuffled(str(number), [""] * 4), players=4, dealer=number % 4)
        while not game.outcome:
            turn = Turn(legal=game.legal_moves, view=game.view(game.to_move), random=random)
            game.play((bot if game.to_move == 0 else normal)(turn))
        losses += game.outcome.loser == 0
    assert low < losses / games < high
