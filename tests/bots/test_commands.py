import json
import re
import shlex
import sys

import pytest

from tests.support.processes import ENTERS, ROOT, TIMEOUT, code_block

CRASHES_LATER = """
class Counter:
    turns = 0

    def choose(self, turn):
        self.turns += 1
        if self.turns == 5:
            raise ValueError(f"drew {turn.random.random()} and {__import__('random').random()}")
        return turn.random.choice(turn.legal)
"""


def test_a_failure_is_shown_and_can_be_retried(nlk):
    (nlk.folder / "my bot.py").write_text(CRASHES_LATER)
    host = nlk.host("--players", 4, "--bots", 3, "--seed", 1)
    bot = nlk.start("bot", "--bot", "my bot.py", NLK_ADDRESS=host.address)
    bot.finish(1, traceback=True)
    assert 'my bot.py", line 8, in choose' in bot.err
    assert "turn.view.hand = (" in bot.err

    _, *command = shlex.split(bot.err.splitlines()[-1], posix="\\" not in bot.err)
    again = nlk.start(*(word.strip('"') for word in command))
    again.finish(1, traceback=True)
    assert again.err == bot.err

    (nlk.folder / "my bot.py").write_text(CRASHES_LATER.replace("== 5", "< 0"))
    assert "which is legal" in nlk.start("retry", "my bot.py", command[-1]).finish()


def test_a_file_takes_the_other_seats_of_nlk_play(nlk):
    (nlk.folder / "first.py").write_text("def choose(turn): return turn.legal[0]")
    play = nlk.start("play", "--level", "first.py", "--pace", 0, "--games", 1, typing=ENTERS)
    out = play.finish()
    assert "First bot 3" in out
    assert "The shuffle checks out" in out


def test_traces_show_every_frame_and_no_secret(nlk):
    host = nlk.host("--players", 4, "--bots", 3, "--trace", "--seed", 1, NLK_PASSWORD="hunter2")
    options = ["--trace", "--games", 1, "--password", "hunter2"]
    by_bot = nlk.start("bot", host.address, *options).finish()
    by_host = host.read_until(r'"type": "left"').string
    (ticket,) = (nlk.folder / "home/tokens").glob("*.json")
    for text in (by_bot, by_host):
        assert "hunter2" not in text
        assert json.loads(ticket.read_text())["token"] not in text
    for arrow in "<>":
        seen = [re.findall(rf"{arrow} ({{.*)", text) for text in (by_bot, by_host)]
        assert seen[0] == seen[1]
        # The second frame each way is `prove` or `welcome`.
        assert json.loads(seen[0][1])["token" if arrow == "<" else "password"] == "***"


def test_bots_of_every_kind_climb_a_ladder(nlk):
    (nlk.folder / "first.py").write_text(code_block("protocol.md", "python"))
    (nlk.folder / "ada").mkdir()
    (nlk.folder / "ada/bot.py").write_text(CRASHES_LATER)
    host = nlk.host("--ladder", "--seed", 1)
    play = ["bot", host.address, "--table", "ladder", "--games", 3]
    ada = nlk.start(*play, "--bot", "ada/bot.py", "--keep-going", "--save-games", "saved")
    first = nlk.spawn(
        [sys.executable, "first.py", "127.0.0.1", str(host.port), "3"], NLK_TABLE="ladder"
    )
    join = ["join", host.address, "--table", "ladder", "--games", 3, "--pace", 0, "--name", "Ann"]
    for other in [nlk.start(*play), nlk.start(*join, typing=ENTERS)]:
        assert "WARNING" not in other.finish()
    assert first.finish().count("Game over.") == 3
    assert ada.finish(traceback=True).count("so `normal` makes that move") == 3
    assert len(list((nlk.folder / "saved").iterdir())) == 3
    listed = json.loads(nlk.start("standings", host.address, "--ladder", "--json").finish())
    games = {player["name"]: player["games"] for player in listed["players"]}
    assert games["Ada bot"] == games["First card"] == games["Ann"] == 3
    (latest, *_) = next(each for each in listed["players"] if each["name"] == "Ann")["latest"]
    shown = nlk.start("standings", host.address, "--ladder").finish()
    assert "Time-outs" in shown
    assert re.search(rf"Ann +{latest['game']}", shown)
    replayed = nlk.start("replay", f"{latest['game']}@{host.address}", "--plain", "--verify")
    assert re.search(r"(?s)Ann.*Verified", replayed.finish())
    unknown = nlk.start("replay", f"0123@{host.address}")
    unknown.finish(1)
    assert "no game with that id" in unknown.err


SPAWNS = """
import multiprocessing

def length(move):
    return len(move)

def choose(turn, pools=[]):
    pools += [] if pools else [multiprocessing.get_context("spawn").Pool(1)]
    return turn.legal[pools[0].map(length, turn.legal).index(len(turn.legal[0]))]
"""


def test_a_bot_maps_its_own_function_over_spawned_processes(nlk):
    (nlk.folder / "bots").mkdir()
    (nlk.folder / "bots/my pool.py").write_text(SPAWNS)
    arena = nlk.start("arena", "bots/my pool.py", "--games", 1, "--move-seconds", TIMEOUT, "--json")
    assert json.loads(arena.finish())["bots"][0]["forfeits"] == 0
    host = nlk.host("--players", 4, "--bots", 3)
    assert (
        "Game 1"
        in nlk.start("bot", host.address, "--bot", "bots/my pool.py", "--games", 1).finish()
    )


@pytest.mark.parametrize(
    ("data", "said"),
    [
        ("def choose(turn): return turn.legal[0]".encode("utf-16"), "Save it as UTF-8"),
        (b"\x7fELF\2\1\1\0\0", '"cmd:mine"'),
        (b"import pickle; pickle.loads(b'c__main__\\nPolicy\\n.')", "Move it to a module"),
    ],
    ids=["UTF-16", "binary", "pickled"],
)
def test_a_file_that_cannot_be_loaded_gets_advice(nlk, data, said):
    (nlk.folder / "mine").write_bytes(data)
    run = nlk.start("arena", "mine", "--games", 1)
    run.finish(1, traceback=b"pickle" in data)
    assert said in run.err


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("position-1.json", "}\n", ",}", "is not valid JSON"),
        ("position-1.json", '"version":1', '"version":"1"', "`version` must be a number"),
        ("position-1.json", '"seat":', '"seat":"1","was":', "$.seat"),
        ("game-1.jsonl", '"ended_at":"', '"ended_at":"x', "$.ended_at"),
        ("game-1.jsonl", "\n", " " * (5 << 20), "at most 4 MiB"),
    ],
    ids=range(5),
)
def test_a_damaged_file_is_refused_with_the_cause(nlk, file, old, new, said):
    (nlk.folder / file).write_text(
        (ROOT / "tests/data" / file).read_text("utf-8").replace(old, new, 1), "utf-8"
    )
    assert said in nlk.fails("retry", "easy", file)


@pytest.mark.parametrize(
    ("source", "before", "now"),
    [("membot.py", "Membot bot", "Membot"), ("normal", "Normal bot", "Remote normal bot")],
)
def test_a_default_name_is_plain_and_keeps_the_account_of_the_old_one(nlk, source, before, now):
    (nlk.folder / "membot.py").write_text("def choose(turn):\n    return turn.legal[0]\n")
    flags = ["--players", 4, "--bots", 3, "--data", "club"]
    for more, name in [(["--name", before], before), ([], now)]:
        host = nlk.host(*flags, "--fresh")
        out = nlk.start("bot", host.address, "--bot", source, "--games", 1, *more).finish()
        assert f"as {name}." in out
        asked = nlk.start("standings", host.address, "--all-time", "--json").finish()
        host.kill()
        host.wait()
    games = {row["name"]: row["games"] for row in json.loads(asked)["players"]}
    assert games == {now: 2, "normal bot": 6}
