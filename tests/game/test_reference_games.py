"""Whole games from an independent implementation of the rules."""

import json
from pathlib import Path

import msgspec
import pytest

from nlk_net.game import Game, Rules, shuffled

LINES = (Path(__file__).parents[1] / "data/games.jsonl").read_text().splitlines()


@pytest.mark.parametrize("line", LINES, ids=range(1, len(LINES) + 1))
def test_every_step_is_reproduced(line):
    record = json.loads(line)
    deck = shuffled(record["secret"], record["cuts"])
    assert deck == record["deck"]
    rules = Rules().with_options(record["rules"])
    game = Game(deck, players=len(record["cuts"]), dealer=record["dealer"], rules=rules)
    for seat, legal, move, events in record["steps"]:
        assert (game.to_move, list(game.legal_moves)) == (seat, legal)
        expected = [{k: v for k, v in event.items() if v is not None} for event in events]
        assert json.loads(msgspec.json.encode(game.play(move))) == expected
    assert game.outcome is not None
    assert game.legal_moves == ()
