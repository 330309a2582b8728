"""Running a host for a club: `nlk admin status`, `backup` and `restore`, with real processes."""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import sqlite3
import sys
import time
from contextlib import closing
from importlib.metadata import version

import click
import msgspec
import psutil
import pytest

from benchmarks.visitor import Visitor
from nlk_cli.status.report import HostReport
from nlk_cli.status.showing import show_status
from nlk_server.admin_file import AdminFile, offering_admin
from nlk_server.store.folder import STORE_FILE
from nlk_server.store.store import locked_store
from tests.release.bare_client import BareClient, connect_with_tls
from tests.support.processes import NLK, TIMEOUT, code_block
from tests.support.rig import Rig
from tests.support.trees import freeze, running_module

SOLO = ["--players", 4, "--bots", 3, "--seed", "club"]


def admin(nlk, *arguments, data="store", expected=0):
    return nlk.start("admin", *arguments, "--data", data).finish(expected)


def get_status(nlk, until=lambda status: True):
    """Return the first status that meets the condition, having checked its exit status."""
    while True:
        command = nlk.start("admin", "status", "--json", "--data", "store")
        status = json.loads(command.stdout.read())
        command.finish(0 if status["ok"] else 1)
        assert all(problem in command.err for problem in status["problems"])
        if until(status):
            return status


def children(status):
    return {child["role"]: child for child in status["children"]}


async def test_a_club_moves_to_another_machine_while_its_host_runs(nlk):
    flags = ["--tls", "--web", *SOLO]
    host = nlk.host("--data", "store", *flags)
    admin(nlk, "ban", "203.0.113.7")
    visitor = Visitor(host.web_port)
    assert await visitor.enter("Vera", table="den") is None
    with connect_with_tls(host.port) as bob:
        bob.say("hello", protocol=1, name="Bob")
        bob.say("join", table="porch", players=4)
        for _ in range(3):
            bob.say("add_bot")
        bob.say("ready")
        prompt = bob.until("turn")
        said = admin(nlk, "backup", "club.zip")
        bob.say("move", turn=prompt["turn"], move=prompt["legal"][0])
        bob.until("turn")
    assert re.search(r"1 ban, .* secret, and the certificate.*\n.* not hold .*--tls-cert", said)
    host.terminate()
    host.wait(TIMEOUT)
    shutil.rmtree(nlk.folder / "store")

    said = admin(nlk, "restore", "club.zip", data="moved")
    assert re.search(r"goes back to \d{4}-\d\d-\d\d .*, which is .* seconds? ago", said)
    assert re.search(r"not hold .*--tls-cert", said)
    assert "Called off 1 game" in said
    assert "not empty" in nlk.fails("admin", "restore", "club.zip", "--data", "moved")
    moved = nlk.host("--data", "moved", *flags)
    assert moved.address.split("/")[-1] == host.address.split("/")[-1]
    assert "203.0.113.7" in admin(nlk, "bans", data="moved")
    with connect_with_tls(moved.port) as back:
        back.say("hello", protocol=1, name="Bob", token=bob.latest("welcome")["token"])
        assert back.until("welcome")["table"] == "porch"
    returning = Visitor(moved.web_port)
    returning.headers["Cookie"] = visitor.headers["Cookie"]
    assert await returning.enter() is None
    assert re.search(r"Vera +person +\S+ +den +seated\n", admin(nlk, "players", data="moved"))


def test_a_killed_host_is_reported_and_can_be_backed_up(nlk):
    assert "No host is running" in nlk.fails("admin", "status", "--data", "store")
    host = nlk.host("--data", "store")
    admin(nlk, "ban", "203.0.113.7")
    assert re.search(r"Players +0 connected(.*\n)+Child processes +none", admin(nlk, "status"))
    host.kill()
    host.wait(TIMEOUT)
    assert "has died or hangs" in get_status(nlk)["problems"][0]
    assert "1 ban" in admin(nlk, "backup", "club.zip")


@pytest.mark.skipif(sys.platform == "win32", reason="It has no cron.")
def test_the_nightly_job_of_the_docs_is_silent_unless_it_fails(nlk):
    job = code_block("docs/club.md", "crontab").split(maxsplit=5)[-1].replace(r"\%", "%")
    job = job.replace("/opt/nlk/bin/nlk", shlex.join(NLK)).replace("/var/lib/nlk", "store")
    command = ["sh", "-c", job.replace("/var/backups/nlk", ".")]
    failing = nlk.spawn(command)
    failing.finish(1)
    assert "There is no store" in failing.err
    with locked_store(nlk.folder / "store") as store:
        Rig(store).join("Ann")
    working = nlk.spawn(command)
    assert working.finish() + working.err == ""
    assert len(list(nlk.folder.glob("*.zip"))) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="It has no SIGTERM to catch.")
def test_a_backup_that_is_ended_leaves_no_file_behind(nlk):
    with locked_store(nlk.folder / "store") as store:
        Rig(store).join("Ann")
    out = nlk.folder / "out"
    out.mkdir()
    with closing(sqlite3.connect(store.folder / STORE_FILE)) as db:
        db.execute("BEGIN EXCLUSIVE")  # The backup cannot finish before the signal.
        command = nlk.start("admin", "backup", out / "club.zip", "--data", "store", TMPDIR=str(out))
        while not list(out.glob(f"*/{STORE_FILE}")):
            assert command.poll() is None
            time.sleep(0.01)
        command.terminate()
    command.finish(128 + signal.SIGTERM)
    assert not list(out.iterdir())


def test_a_hung_host_is_reported_and_can_be_backed_up(nlk):
    host = nlk.host("--data", "store")
    admin(nlk, "ban", "203.0.113.7")
    freeze(get_status(nlk)["pid"])
    asking = nlk.start("admin", "status", "--data", "store")
    assert "1 ban" in admin(nlk, "backup", "club.zip")
    asking.finish(1)
    assert f"does not answer at {host.address}" in asking.err


async def test_status_follows_the_players_and_each_child_process(nlk):
    host = nlk.host("--data", "store", "--web", *SOLO)
    visitor = Visitor(host.web_port)
    await visitor.enter("Ann", settings={"pace": 0})
    with BareClient(socket.create_connection(("127.0.0.1", host.port), TIMEOUT)) as bob:
        bob.say("hello", protocol=1, name="Bob")
        bob.say("join", table="den", players=4)
        for _ in range(3):
            bob.say("add_bot", level="hard")
        bob.say("ready")
        while not running_module(host.pid, "nlk_net.io.processes.calls"):
            prompt = bob.until("turn")
            bob.say("move", turn=prompt["turn"], move=prompt["legal"][0])
        async with visitor.page() as page:
            await page.tap("ready")
            await page.until(lambda _: page.moves)
            await page.tap("hint")
            await page.until(lambda view: view["log"][-1]["text"].startswith("Hint"))
            status = get_status(nlk)
    assert (status["ok"], status["version"]) == (True, version("nlk"))
    assert (status["players"], status["tables"], status["running_games"]) == (2, 2, 2)
    assert status["store"]["bytes"] > 0
    assert {role: child["state"] for role, child in children(status).items()} == {
        "gateway": "running",
        "gateway search": "running",
        "bot search": "running",
    }

    if "WINEPREFIX" not in os.environ:  # Wine does not tell that a process is suspended.
        search = children(status)["gateway search"]["pid"]
        freeze(search)
        (problem,) = get_status(nlk)["problems"]
        assert f"gateway search (process {search}) is stopped" in problem
    psutil.Process(children(status)["gateway"]["pid"]).kill()
    status = get_status(nlk, until=lambda status: children(status)["gateway"]["restarts"])
    assert children(status)["gateway"]["state"] == "running"


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"store_trouble": "The disk is slow."}, "The disk is slow."),
        ({"web": True, "gateway_trouble": "Its port is taken."}, "is down. Its port is taken."),
        ({"web": True, "gateway_pid": psutil.Process().pid, "gateway_silent_seconds": 12}, "12 s"),
    ],
)
def test_trouble_makes_the_host_unwell(fields, said, capsys):
    required = {field.name: 0 for field in msgspec.structs.fields(HostReport) if field.required}
    report = HostReport(**required | {"pid": psutil.Process().pid} | fields)
    with pytest.raises(click.ClickException, match=said):
        show_status(report, as_json=False)
    assert "Last checkpoint" in capsys.readouterr().out


def test_status_says_that_a_host_is_too_old_for_it(nlk):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(TIMEOUT)
        with offering_admin(nlk.folder, AdminFile(f"127.0.0.1:{listener.getsockname()[1]}", "t")):
            command = nlk.start("admin", "status", "--data", ".")
            with BareClient(listener.accept()[0]) as link:
                link.until("admin")
                link.say("error", code="bad_message", message="`action` is one of", re="admin")
                command.finish(1)
    assert "older nlk" in command.err
