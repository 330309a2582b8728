import json
import re
import runpy
import sys
from typing import get_args

import pytest

from nlk_net.bots import normal
from nlk_net.game.events import Event
from tests.support.games import any_rules, outcome, turns
from tests.support.processes import ROOT, TIMEOUT, code_blocks

ONE_LINE, THRIFTY, REMEMBERING, LOOK_AHEAD, SCRIPT = code_blocks("docs/bots.md", "python")
TRAINING, AGENT = code_blocks("docs/rl-environment.md", "python")


def run(code):
    names = {}
    exec(code, names)
    return names.get("choose")


def test_the_tutorial_leads_from_a_weak_bot_to_one_that_beats_normal(nlk):
    (nlk.folder / "weak.py").write_text(ONE_LINE)
    (nlk.folder / "strong.py").write_text(LOOK_AHEAD)
    options = ["--games", 120, "--seed", 1, "--move-seconds", TIMEOUT, "--json"]
    arena = nlk.start("arena", "strong.py", "weak.py", *options)
    summary = json.loads(arena.finish())
    strong, weak, filler, _ = (bot["losses"] for bot in summary["bots"])
    assert strong < filler < weak
    assert summary["differences"][1]["bots"] == [0, 2]
    assert summary["differences"][1]["significant"]


def test_the_thrifty_bot_is_normal():
    choose = run(THRIFTY)
    assert all(choose(turn) == normal(turn) for _, turn in turns(2, [normal] * 6) if turn)


def test_the_remembering_bot_knows_every_hand_and_uses_that():
    names, own_ideas = {}, 0
    exec(REMEMBERING, names)
    for seed in range(10):
        for game, turn in turns(seed, [names["choose"]] * 5, any_rules(seed)):
            if turn:
                hands = [set(game.view(seat).hand) for seat in range(5)]
                assert names["hands_after"](turn.events) == hands
                if names["choose"](turn) != normal(turn):
                    own_ideas += 1
                    after = turn.game()
                    after.play(names["choose"](turn))
                    assert after.legal_moves == ("take",)
    assert own_ideas


def test_every_class_of_event_is_listed_with_its_fields():
    table = (ROOT / "docs/bots.md").read_text("utf-8").split("| Class |")[1].split("\n\n")[0]
    listed = [re.findall(r"`(\w+)`", row) for row in table.splitlines()[2:]]
    assert listed == [[cls.__name__, *cls.__struct_fields__] for cls in get_args(Event)]


def test_the_script_plays_at_a_host(nlk):
    host = nlk.host("--players", 4, "--bots", 3)
    script = nlk.spawn([sys.executable, "-c", SCRIPT], NLK_ADDRESS=host.address)
    assert script.finish().endswith(" of 3.\n")


@pytest.mark.parametrize("source", ["agent", "playouts"])
def test_the_other_examples_play_a_game(source):
    playouts = runpy.run_path(str(ROOT / "examples/playouts.py"))["choose"]
    assert outcome(0, [run(AGENT) if source == "agent" else playouts, *[normal] * 3])


def test_the_training_loop_rewards_each_player(capsys):
    run(TRAINING)
    assert len(capsys.readouterr().out.splitlines()) == 4
