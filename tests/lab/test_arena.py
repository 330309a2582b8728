import json
import os
import re
import shlex
import signal
import sys
from collections import Counter

import pytest

from nlk_lab.arena.run import batches
from nlk_lab.runner.plan import Entrant, Plan
from nlk_net.game import Game, Replay
from nlk_net.game.record import decode
from nlk_net.game.rules import STANDARD
from tests.support.processes import NLK, ROOT, TIMEOUT

CLIENT = shlex.join([sys.executable, str(ROOT / "tests/lab/client.py")])
MOODY = """
import random
import pathlib
import habits

assert pathlib.Path(__file__).with_name("data").joinpath("w.txt").read_text() == "weights"

games = 0

class Moody:
    def __init__(self):
        global games
        games += 1

    def choose(self, turn):
        print("noise")
        wild = random.random() < habits.WILD or games % 3 == 0
        return turn.random.choice(turn.legal) if wild else next(iter(set(turn.legal)))
"""


def arena(nlk, *arguments, traceback=False):
    process = nlk.start("arena", "--move-seconds", TIMEOUT, *arguments, "--seed", "tests", "--json")
    summary = json.loads(process.finish(traceback=traceback))
    for bot in summary["bots"]:
        assert bot.pop("ms_per_move") >= 0
    # A slow machine gets a line of progress every few seconds.
    return summary, re.sub(r"(?m)^[\d,]+ of [\d,]+ games .*\n", "", process.err)


def column(summary, name):
    return [bot[name] for bot in summary["bots"]]


@pytest.mark.parametrize("seats", [4, 9])
def test_each_deal_seats_each_bot_in_each_seat(seats):
    plan = Plan(
        entrants=(Entrant("easy"),) * seats, seats=seats, seed="s", rules=STANDARD, move_seconds=1
    )
    planned = list(batches(plan, 2000))
    assert all(len({fixture.deal for fixture in batch}) == len(batch) for batch in planned)
    fixtures = sorted(fixture for batch in planned for fixture in batch)
    assert [fixture.number for fixture in fixtures] == list(range(2000))
    setups = [plan.setup(fixture, 0) for fixture in fixtures[5 * seats : 6 * seats]]
    assert len({(setup.secret, setup.dealer) for setup in setups}) == 1
    assert len({seat for setup in setups for seat in enumerate(setup.names)}) == seats**2
    neighbours = Counter(s[s.index(0) - 1] for _, _, s, _ in fixtures)
    assert len(neighbours) == seats - 1


def test_equals_lose_equally_and_the_table_says_who_is_better(nlk):
    summary, _ = arena(nlk, "normal", "NORMAL", "--games", 40, "--rule", "take=all")
    assert len(set(column(summary, "losses"))) == 1
    assert column(summary, "filler") == [False, False, True, True]
    assert summary["rules"]["take"] == "all"
    assert not any(pair["significant"] for pair in summary["differences"])
    out = nlk.start("arena", "easy", "--games", 101, "--seed", 1, "--save-losses", "lost").finish()
    assert re.search(r"normal \(filler\) loses less than easy, by .*: significant", out)
    records = [path.read_bytes() for path in (nlk.folder / "lost").iterdir()]
    assert len(records) == int(re.search(r"1  easy +(\d+)", out)[1])
    assert all(Replay.from_record(r).game.outcome.loser == decode(r).header.seat for r in records)


def test_the_results_are_the_same_for_any_jobs_and_on_a_cluster(nlk):
    (nlk.folder / "bots").mkdir()
    (nlk.folder / "bots/moody.py").write_text(MOODY)
    (nlk.folder / "bots/habits.py").write_text("WILD = 0.2")
    (nlk.folder / "bots/data").mkdir()
    (nlk.folder / "bots/data/w.txt").write_text("weights")
    dask, file = [sys.executable, "-m", "dask"], nlk.folder / "scheduler.json"
    options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    options += ["--scheduler-file", file]
    scheduler = nlk.spawn([*dask, "scheduler", "--port", "0", *options])
    for _ in range(2):
        nlk.spawn([*dask, "worker", "--nthreads", "1", "--no-nanny", *options])

    run = ["bots/moody.py", "easy", "--games", 50]
    one, three = (arena(nlk, *run, "--jobs", jobs)[0] for jobs in (1, 3))
    assert one == three
    assert column(one, "name") == ["bots/moody.py", "easy", "normal", "normal"]
    assert column(one, "games") == [50] * 4
    assert column(one, "forfeits") == [0] * 4
    assert all(bot["interval"][0] < bot["rate"] < bot["interval"][1] for bot in one["bots"][:2])

    workers = 0
    while workers < 2:
        line = scheduler.stderr.readline()
        assert line
        workers += "Starting worker compute stream" in line
    on_cluster = [*run, "--scheduler", json.loads(file.read_text())["address"]]
    assert arena(nlk, *on_cluster)[0] == one
    if sys.platform == "linux":
        assert arena(nlk, *on_cluster, "--sandbox")[0] == one


@pytest.mark.parametrize(
    ("deed", "said"),
    [
        ("return 'fly'", "played an illegal move"),
        ("breakpoint()", "work only under `nlk retry`"),
        ("os._exit(3)", "exited with status 3"),
        ("10**10**10", "took over 3 s for a move"),
    ],
)
def test_a_bad_bot_forfeits_that_game_alone(nlk, deed, said):
    code = f"import os\ndef choose(turn):\n if turn.view.seat == 2: {deed}\n return turn.legal[0]"
    (nlk.folder / "bad.py").write_text(code)
    seconds = 3 if "took over" in said else TIMEOUT
    run = ["easy", "bad.py", "--games", 4, "--move-seconds", seconds]
    summary, err = arena(nlk, *run, traceback="nlk retry" in said)
    assert column(summary, "forfeits") == [0, 1, 0, 0]
    assert column(summary, "games") == [4] * 4
    assert said in err
    (record,) = summary["forfeit_records"]
    assert Game.from_text(record["position"]).to_move == 2
    assert ('bad.py", line 3' in record["details"]) == ("breakpoint" in deed or "**" in deed)


def test_programs_play_over_tcp_as_they_would_in_python(nlk):
    (nlk.folder / "first.py").write_text("def choose(turn): return turn.legal[0]")
    programs = [f"cmd:{shlex.join(NLK)} bot", f"cmd:{CLIENT} one-game", f"cmd:{CLIENT}"]
    over_tcp, _ = arena(nlk, *programs, "--games", 6)
    direct, _ = arena(nlk, "normal", "first.py", "first.py", "--games", 6)
    assert column(over_tcp, "losses") == column(direct, "losses")
    assert column(over_tcp, "forfeits") == [0] * 4


@pytest.mark.parametrize(
    ("flaw", "said"), [("illegal", "It sent 'draw'"), ("little-endian", "sent a bad frame")]
)
def test_a_bad_program_forfeits_and_the_others_play_on(nlk, flaw, said):
    summary, err = arena(nlk, f"cmd:{shlex.join(NLK)} bot", f"cmd:{CLIENT} {flaw}", "--games", 2)
    assert column(summary, "forfeits") == [0, 2, 0, 0]
    assert said in err


@pytest.mark.skipif(os.name == "nt", reason="Windows has no POSIX signals")
def test_ctrl_c_prints_what_there_is(nlk):
    code = "def choose(turn): return turn.legal[0] if turn.random.random() > 0.01 else None"
    (nlk.folder / "odd.py").write_text(code)
    process = nlk.start("arena", "odd.py", "--games", 10**6, "--jobs", 1, "--json")
    while "forfeits that game" not in process.stderr.readline():
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    summary = json.loads(process.finish(130))
    assert 0 < summary["games"] < 10**6
    assert not summary["complete"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["wise"], "neither a level (easy, normal, hard, expert) nor a Python file"),
        (["easy"] * 10, "at most 9"),
        (["cmd:no-such-program"], "not a program that can be run"),
        (["cmd:FAST=1 node bot.mjs"], "has no shell"),
        (["empty.py"], "has no `def choose(turn)`"),
    ],
)
def test_a_mistake_is_one_line(nlk, arguments, said):
    (nlk.folder / "empty.py").write_text("")
    assert said in nlk.fails("arena", *arguments)


def test_a_program_meets_the_real_lobby_and_is_told_its_clock(nlk):
    summary, err = arena(nlk, f"cmd:{CLIENT} curious", "--games", 4, "--move-seconds", 700)
    assert (column(summary, "forfeits"), err) == ([0] * 4, "")


def test_a_table_of_programs_alone_plays_the_planned_games(nlk):
    (nlk.folder / "first.py").write_text("def choose(turn): return turn.legal[0]")
    over_tcp, _ = arena(nlk, *[f"cmd:{CLIENT}"] * 4, "--games", 7)
    direct, _ = arena(nlk, *["first.py"] * 4, "--games", 7)
    assert column(over_tcp, "losses") == column(direct, "losses")


def test_a_python_bots_forfeit_ends_the_game_for_the_programs_too(nlk):
    (nlk.folder / "bad.py").write_text("def choose(t): return t.view.seat and t.legal[0]")
    summary, _ = arena(nlk, f"cmd:{shlex.join(NLK)} bot", "bad.py", "--games", 8)
    assert column(summary, "forfeits") == [0, 2, 0, 0]


def test_bots_that_change_folder_do_not_disturb_each_other_and_copies_are_pooled(nlk):
    code = (
        "import os\nos.chdir({0!r})\ndef choose(t): return open('w').read() == {0!r} and t.legal[0]"
    )
    for name in "ab":
        (nlk.folder / name).mkdir()
        (nlk.folder / name / "w").write_text(name)
        (nlk.folder / name / "bot.py").write_text(code.format(name))
    summary, _ = arena(nlk, "a/bot.py", "--against", "b/bot.py", "--players", 5, "--games", 10)
    assert column(summary, "forfeits") == [0] * 5
    (pool,) = summary["pooled"]
    assert (pool["bots"], pool["games"]) == ([1, 2, 3, 4], 40)
    assert pool["losses"] == sum(column(summary, "losses")[1:])


def test_a_saved_loss_is_named_by_deal_and_retried_with_the_same_luck(nlk):
    code = "import numpy, random\ndef choose(t): return t.legal["
    code += "-(numpy.random.rand() + random.random() < t.random.random())]"
    (nlk.folder / "wild.py").write_text(code)
    first, second = (arena(nlk, "wild.py", "--games", 12, "--save-losses", "lost")[0] for _ in "12")
    assert first == second
    saved = sorted((nlk.folder / "lost").iterdir())
    assert len(saved) == 2 * first["bots"][0]["losses"]
    assert re.fullmatch(r"deal-\d-seat-\d.jsonl", saved[1].name)
    heading, *rows, _, _ = nlk.start("retry", "wild.py", saved[1]).finish().splitlines()
    assert "In the game" in heading
    assert {row[-8:] for row in rows} == {"the same"}
    assert "In the game it was" in nlk.start("retry", "easy", saved[1], "--turn", 3).finish()
    assert "has turns 1 to" in nlk.fails("retry", "easy", saved[1], "--turn", 999)


def test_a_file_beside_the_bot_that_is_not_in_the_current_folder_is_pointed_out(nlk):
    (nlk.folder / "bots").mkdir()
    (nlk.folder / "bots/params.json").write_text("{}")
    (nlk.folder / "bots/tuned.py").write_text("open('params.json')")
    run = nlk.start("arena", "bots/tuned.py")
    run.finish(1, traceback=True)
    assert "pathlib.Path(__file__).parent / 'params.json'" in run.err


def test_a_retry_has_the_random_numbers_and_the_names_that_the_bot_had(nlk):
    bot = "import random\ndef choose(turn): raise ValueError(random.random(), turn.events[0].names)"
    (nlk.folder / "unlucky.py").write_text(bot)
    options = ["--games", 8, "--seed", 1, "--move-seconds", TIMEOUT, "--json"]
    run = nlk.start("compare", "unlucky.py", "easy", *options)
    record = json.loads(run.finish(traceback=True))["forfeit_records"][-1]
    retry = nlk.start("retry", "unlucky.py", record["file"])
    retry.finish(1, traceback=True)
    assert record["details"].splitlines()[-1] in retry.err
    saved_by_retry = retry.err.split()[-1]
    again = nlk.start("retry", "unlucky.py", saved_by_retry)
    again.finish(1, traceback=True)
    assert again.err == retry.err
