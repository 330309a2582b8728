import json
import shutil
import sys

from nlk_net.game.record import decode
from tests.support.games import needs_fast
from tests.support.processes import ENTERS, ROOT, Processes

OLD_GAME = ROOT / "tests/data/game-1.jsonl"
NO_NUMBA = "import sys; sys.modules['numba'] = None; from nlk_cli.main import main; main()"
# Once it is compiled, this search takes no time to speak of.
SLOW_TO_COMPILE = """
from nlk_net.bots import analyse
from nlk_net.game import Game

def choose(turn):
    analyse(Game.from_text("2 7C,AS/8C/out/out - S 0 0 1 0 0 -"))
    return turn.legal[0]
"""


def test_a_game_is_reviewed_counted_and_listed_once(nlk):
    nlk.start(
        "play", "--pace", 0, "--games", 1, "--seed", 1, "--level", "easy", typing=ENTERS
    ).finish()
    (saved,) = (nlk.folder / "home/games").iterdir()
    shutil.copy(saved, saved.with_name("0.jsonl"))
    history = nlk.start("history").finish()
    assert history.count("Badger, Crane, Falcon (easy)") == 1

    decisions = json.loads(nlk.start("review", "--json").finish())["decisions"]
    assert all(d["played"] in d["moves"] and len(d["moves"]) > 1 for d in decisions)
    stats = json.loads(nlk.start("stats", "--json").finish())
    assert (stats["games"], stats["groups"][0]["level"]) == (1, "easy")
    assert stats["mistakes_per_game"] == sum(decision["mistake"] for decision in decisions)
    assert "--seat: 0 " in nlk.fails("review", "--seat", 4)


def test_a_puzzle_from_a_pipe(nlk):
    shown = nlk.start("puzzle", "--seed", 1, "--pace", 0, "--lang", "uk", typing="\n3\n").finish()
    assert "Порятунок: " in shown


@needs_fast
def test_only_the_first_compile_says_so(nlk):
    cache = str(nlk.folder / "cache")
    for first in (True, False):
        run = nlk.start("arena", "expert", "--games", 1, "--json", NUMBA_CACHE_DIR=cache)
        assert json.loads(run.finish())["bots"][0]["forfeits"] == 0
        assert run.err.count("Compiling the search") == first


@needs_fast
def test_the_first_compile_is_on_nobodys_clock(nlk):
    (nlk.folder / "slow.py").write_text(SLOW_TO_COMPILE)
    arena = ["arena", "slow.py", "--games", 1, "--move-seconds", 3, "--json"]
    run = nlk.start(*arena, NUMBA_CACHE_DIR=str(nlk.folder / "cache"))
    assert json.loads(run.finish())["bots"][0]["forfeits"] == 0
    assert list(nlk.folder.glob("cache/**/*.nbi"))


@needs_fast
def test_a_host_seats_an_expert(nlk):
    typing = "bot expert\nstart easy\n" + ENTERS
    host = nlk.host("--seed", 1)
    shown = nlk.start("join", host.address, "--pace", 0, "--games", 1, typing=typing).finish()
    (saved,) = (nlk.folder / "home/games").iterdir()
    assert "expert" in decode(saved.read_bytes()).header.levels
    assert "Game over" in shown


def test_without_fast_the_expert_is_refused_and_a_review_is_rough(tmp_path):
    with Processes(tmp_path, [sys.executable, "-c", NO_NUMBA]) as nlk:
        for command in (["play", "--level"], ["arena"], ["bot", "127.0.0.1:1", "--bot"]):
            assert 'pip install ".[fast]"' in nlk.fails(*command, "expert")
        shown = nlk.start("join", nlk.host().address, typing="bot expert\n").finish()
        assert 'pip install ".[fast]"' in shown
        assert "This review is rough." in nlk.start("review", OLD_GAME, "--plain").finish()
