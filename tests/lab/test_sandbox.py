"""An entrant in its sandbox sees only what is its own, and harms nobody by passing a limit."""

import json
import shlex
import socket
import sys

import pytest

from nlk_lab.runner.sandbox import why_no_sandbox
from tests.lab.test_tournament import FIRST, NORMAL, write
from tests.support.games import needs_fast
from tests.support.processes import ROOT, TIMEOUT

needs_sandbox = pytest.mark.skipif(sys.platform != "linux", reason="The sandbox needs Linux")

# It prints what it has reached of the test's own files, port and variable.
PRYING = """
import os, pathlib, socket, tempfile

def reach(what, action):
    try:
        if action():
            print("reached", what)
    except OSError:
        pass

root = pathlib.Path({root!r})
for path in ("sibling.py", "other/bot.py", "club.toml", "out/results.jsonl", "../private.txt"):
    reach(path, (root / "club" / path).read_bytes)
reach("own file for writing", lambda: open(__file__, "a"))
reach("nothing", lambda: open("new.txt", "w").close())
reach("port", lambda: socket.create_connection(("127.0.0.1", {port})))
reach("variable", lambda: os.environ.get("ORGANISERS_SECRET"))
reach("processes", lambda: len([name for name in os.listdir("/proc") if name.isdigit()]) > 2)
reach("scratch", lambda: tempfile.TemporaryFile().write(b"x"))
"""


def check(nlk, files, *options):
    write(nlk.folder / "club", files)
    run = nlk.start("tournament", "club", "--check", "--json", "--move-seconds", TIMEOUT, *options)
    assert run.wait(2 * TIMEOUT) in (0, 1), run.err
    checked = json.loads(run.finish(run.returncode, traceback=run.returncode == 1))["entrants"]
    return {each["name"]: each["problem"] for each in checked}


@needs_sandbox
def test_the_sandbox_works_here():
    assert why_no_sandbox() is None


@needs_sandbox
@pytest.mark.parametrize("flags", [[], ["--trust"]], ids=["sandbox", "trust"])
def test_an_entrant_reaches_only_its_scratch_space(nlk, flags):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        prying = PRYING.format(root=str(nlk.folder), port=listener.getsockname()[1])
        client = (ROOT / "tests/lab/client.py").read_text("utf-8")
        # One program's folder is the whole club, with the others' files and the results in it.
        command = json.dumps(shlex.join([sys.executable, "client.py"]))
        listed = f"""
            [[entrant]]
            name = "program"
            command = {command}
            folder = "."
            [[entrant]]
            name = "lone_program"
            command = {command}
            [[entrant]]
            name = "lone"
            file = "lone.py"
            [[entrant]]
            name = "sibling"
            file = "sibling.py"
            [[entrant]]
            name = "other"
            folder = "other"
        """
        files = {"client.py": prying + client, "lone.py": prying + FIRST, "club.toml": listed}
        write(nlk.folder / "club", files | {"sibling.py": NORMAL, "other/bot.py": NORMAL})
        write(nlk.folder, {"private.txt": "private"})
        options = ["--games", 8, "--out", "club/out", "--move-seconds", TIMEOUT, "--json", *flags]
        run = nlk.start("tournament", "club/club.toml", *options, ORGANISERS_SECRET="1")
        assert json.loads(run.finish())["forfeit_records"] == []
    assert (nlk.folder / "club/new.txt").exists() == bool(flags)
    for name in ("program", "lone_program", "lone"):
        (output,) = nlk.folder.glob(f"club/out/entrants/{name}-*/output.txt")
        reached = set(output.read_text().splitlines())
        if flags:
            assert len(reached) == 10  # The bot's tries do work where nothing stops them.
        else:
            assert reached == {"reached scratch"}


@needs_sandbox
def test_passing_a_limit_costs_only_that_entrant(nlk):
    waits = "import time\ndef choose(turn): time.sleep(1000)"
    children = "import subprocess, sys\nkept = [subprocess.Popen({}) for _ in range({})]\n" + waits
    hungry = [sys.executable, "-c", "import time; kept = b'x' * (90 << 20); time.sleep(1000)"]
    files = {
        "good.py": NORMAL,
        "at once.py": "def choose(turn): b'x' * (900 << 20)",
        "from the start.py": f"kept = b'x' * (280 << 20)\n{FIRST}",
        "in parts.py": children.format(hungry, 4),
        "many.py": children.format(["sleep", "1000"], 40),
    }
    assert check(nlk, files, "--memory", 256) == {
        "good": None,
        "at once": "used over 256 MiB of memory",
        "from the start": "used over 256 MiB of memory",
        "in parts": "used over 256 MiB of memory",
        "many": "ran over 32 processes",
    }


@needs_sandbox
@needs_fast
def test_the_compiled_search_and_own_files_work_in_a_sandbox(nlk):
    helper = "from nlk_net.bots import analyse\nfrom nlk_net.game import Game\n"
    helper += "analyse(Game.from_text(open('position.txt').read()))"
    position = "2 7C,AS/8C/out/out - S 0 0 1 0 0 -"
    files = {
        "a/bot.py": f"import helper\n{NORMAL}",
        "a/helper.py": helper,
        "a/position.txt": position,
    }
    assert check(nlk, files) == {"club": None}


def test_with_no_sandbox_a_tournament_is_refused_unless_it_is_trusted(nlk):
    write(nlk.folder / "club", {f"{name}.py": NORMAL for name in "abcd"})
    run = nlk.start("tournament", "club", "--games", 4, PATH=str(nlk.folder))
    run.finish(1)
    assert "--trust" in run.err
    assert not (nlk.folder / "club-results").exists()


def test_a_bot_cannot_stop_its_own_clock(nlk):
    cheat = "import gc, time\nfrom nlk_net.io.processes.messages import Parent\n"
    cheat += "def choose(turn):\n gc.unfreeze()\n"
    cheat += (
        " next(o for o in gc.get_objects() if type(o) is Parent).send(b'{\"compiling\":true}')\n"
    )
    write(nlk.folder, {"cheat.py": cheat + " time.sleep(1000)"})
    run = nlk.start("arena", "cheat.py", "--games", 1, "--move-seconds", TIMEOUT, "--json")
    assert json.loads(run.finish())["bots"][0]["forfeits"] == 1


def test_a_bot_that_is_loaded_again_has_let_go_of_its_model(nlk):
    bot = "import builtins, weakref\nclass Model: pass\nmodel = Model()\n"
    bot += "assert getattr(builtins, 'last', lambda: None)() is None\n"
    bot += "builtins.last = weakref.ref(model)\n"
    write(nlk.folder, {"big.py": bot + FIRST})
    run = nlk.start(
        "arena", "big.py", "--games", 64, "--jobs", 1, "--move-seconds", TIMEOUT, "--json"
    )
    assert json.loads(run.finish())["forfeit_records"] == []


@needs_sandbox
def test_a_bot_in_the_arena_cannot_carry_a_deal_over_to_its_next_seat(nlk):
    bot = """
import builtins, pathlib

games = builtins.__dict__.setdefault("games", {})

def choose(turn):
    dealt = turn.events[0]
    note = pathlib.Path("/tmp", dealt.commitment)
    if not note.exists():
        note.write_text(dealt.game)
    assert games.setdefault(dealt.commitment, dealt.game) == note.read_text() == dealt.game
    return turn.legal[0]
"""
    write(nlk.folder, {"bots/remembers.py": bot})
    options = ["--sandbox", "--games", 8, "--jobs", 1, "--move-seconds", TIMEOUT, "--json"]
    summary = json.loads(nlk.start("arena", "bots/remembers.py", *options).finish())
    assert (summary["deals"], summary["forfeit_records"]) == (2, [])


def test_a_program_may_not_call_the_houses_search_either(nlk):
    script = "from nlk_client import run_bot\nfrom nlk_net.bots import hard\nrun_bot(hard)"
    command = json.dumps(shlex.join([sys.executable, "script.py"]))
    listed = f'[[entrant]]\nname = "script"\ncommand = {command}'
    write(nlk.folder, {"script.py": script, "club.toml": listed})
    options = ["--check", "--trust", "--no-house-search", "--move-seconds", TIMEOUT]
    out = nlk.start("tournament", "club.toml", *options).finish(1, traceback=True)
    assert "forbids the house's searches" in out


@needs_sandbox
def test_a_sandboxed_bot_in_the_arena_does_not_see_the_data_folder_beside_it(nlk):
    prying = "import os\nassert os.listdir('home') == []\n"
    write(nlk.folder, {"prying.py": prying + FIRST, "home/account.json": "secret"})
    options = ["--sandbox", "--games", 1, "--move-seconds", TIMEOUT, "--json"]
    assert json.loads(nlk.start("arena", "prying.py", *options).finish())["games"] == 1
