"""Each `nlk` command that the manual displays, or that a help gives as an example, really runs.

A command runs as it is written, in a folder that has the files which the manual speaks of. Only
its host's address is replaced, and options are added that keep it short and on loopback.
"""

import shlex
import shutil
import sys

import click
import pytest

from nlk_cli.main import nlk as nlk_group
from nlk_lab.runner.sandbox import why_no_sandbox
from tests.support.internet import Internet
from tests.support.manual import PAGES, displayed_commands
from tests.support.processes import ENTERS, ROOT, TIMEOUT, Processes, code_block

# These need a long preparation, which the test that is named here makes.
RUN_ELSEWHERE = {
    "--scheduler": "tests/lab/test_arena.py",
    "examples/train.py": "tests/lab/test_rl.py",
    "-- node": "tests/lab/test_check.py",
}
SHORT_CONTEST = ["--games", 8, "--jobs", 1, "--move-seconds", TIMEOUT]
# The options that are added to each command, and a text that it must then print.
RUNS = {
    "learn": (["--pace", 0], "♠"),
    "play": (["--pace", 0, "--games", 1, "--level", "normal"], "Game over"),
    "join": (["--pace", 0, "--games", 1], "Game over"),
    "rules": ([], "NLK"),
    "review": (["--plain"], "Anna"),
    "puzzle": (["--pace", 0, "--count", 1], "Find it."),
    "stats": ([], "normal"),
    "history": ([], "Badger"),
    "replay": ([], ""),
    "host": (["--bind", "127.0.0.1", "--port", 0, "--data", "new-store"], "Hosting NLK"),
    "web": (["--bind", "127.0.0.1", "--web-port", 0], "Serving the page"),
    "tables": ([], "main"),
    "standings": ([], ""),
    "admin": ([], ""),
    "bot": (["--games", 1], "Game 1"),
    "arena": (SHORT_CONTEST, "8 games"),
    "compare": (SHORT_CONTEST, "Verdict"),
    "tournament": (SHORT_CONTEST, "ada"),
    "retry": ([], "mybot.py"),
    "schema": ([], "$defs"),
}


def all_commands():
    context = click.Context(nlk_group)
    commands = [command for page in PAGES for command in displayed_commands(page)]
    for name in nlk_group.commands:
        commands += nlk_group.get_command(context, name).examples
    return sorted({each for each in commands if not any(part in each for part in RUN_ELSEWHERE)})


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """Yield a running host, and beside it the folder of Anna, who has played two games there."""
    folder = tmp_path_factory.mktemp("anna")
    store = tmp_path_factory.mktemp("store")
    for name in ("mybot", "new", "old", "club/ada", "club/bea", "club/cy", "club/di"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / f"{name}.py").write_text(code_block("README.md", "python"))
    shutil.copy(ROOT / "tests/data/position-1.json", folder / "position.json")
    with Processes(folder) as nlk:
        table = ["--players", 4, "--bots", 3, "--seed", "manual"]
        host = nlk.host("--web", "--ladder", *table, "--data", store)
        games = ["--name", "Anna", "--pace", 0, "--games", 2]
        nlk.start("join", host.address, *games, typing=ENTERS).finish()
        nlk.start("admin", "backup", "club.zip", "--data", store).finish()
        host.key = nlk.start("admin", "gateway-key", "--data", store).finish().strip()
        host.folder, host.store = folder, store
        yield host


def arguments_for(command, club):
    replaced = dict.fromkeys(["host:7000", "localhost", "localhost:7000"], club.address)
    replaced["KEY"] = club.key
    if command.startswith("nlk join"):
        replaced["https://cards.example.org/"] = club.url
    arguments = []
    for word in shlex.split(command)[1:]:
        arguments.append("position.json" if "/positions/" in word else replaced.get(word, word))
        if word == "--password":
            arguments.append("szia")  # There is no terminal at which to type it.
    if arguments[0] == "admin":
        arguments += ["--data", "restored" if arguments[1] == "restore" else club.store]
    if arguments[0] == "tournament" and why_no_sandbox():
        arguments.append("--trust")
    return arguments + RUNS[arguments[0]][0]


@pytest.mark.parametrize("command", all_commands())
def test_the_command_runs(nlk, club, command):
    if "--share" in command:
        if sys.platform == "win32":
            pytest.skip("the stand-in for cloudflared is started by a shell script")
        Internet(nlk)
    shutil.copytree(club.folder, nlk.folder, dirs_exist_ok=True)
    arguments = arguments_for(command, club)
    name = arguments[0]
    expected = RUNS[name][1]
    if "--play" in arguments:
        assert "Table main" in nlk.start(*arguments).finish()
    elif name in ("host", "web"):
        nlk.start(*arguments).read_until(expected)  # It serves until the test ends it.
    else:
        out = nlk.start(*arguments, typing=ENTERS).finish()
        assert out
        assert expected in out
