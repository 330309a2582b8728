import json
import runpy
import sys

import pytest

from nlk_net.bots import normal
from tests.support.games import outcome, turns
from tests.support.processes import ROOT, TIMEOUT, code_blocks

ONE_LINE, THRIFTY, LOOK_AHEAD, SCRIPT = code_blocks("docs/bots.md", "python")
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
