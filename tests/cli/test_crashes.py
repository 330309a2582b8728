"""Real processes, really killed."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest

from tests.support.processes import ENTERS, NLK, TIMEOUT

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no POSIX signals")
MOVE = re.compile(r"^\w+ (?:draws?|keeps?|gives?|attacks?|beats?|throws?|takes?) .*", re.M)
# It plays at full speed, but the games cannot run out before the test has killed the host twice.
WAITS_FOR_KILLS = """
import os
import time

from nlk_net.bots import normal

games = set()

def choose(turn):
    games.add(turn.events[0].game)
    for killed_after, held_at in [(1, 3), (4, 7)]:
        while len(games) >= held_at and not os.path.exists(f"killed-after-{killed_after}"):
            time.sleep(0.01)
    return normal(turn)
"""


def test_games_at_full_speed_survive_kill_9(nlk):
    (nlk.folder / "waits.py").write_text(WAITS_FOR_KILLS)
    host = nlk.host("--players", 4, "--bots", 1)
    bots = [
        nlk.start("bot", host.address, "--games", 8, "--bot", bot)
        for bot in ("normal", "normal", "waits.py")
    ]
    for game in (1, 4):
        bots[0].read_until(f"Game {game}:")
        host.kill()
        host.wait()
        (nlk.folder / f"killed-after-{game}").touch()
        host = nlk.host("--players", 4, "--bots", 1, port=host.port)
        host.read_until("The evening goes on.*: 3 players")
    for bot in bots:
        output = bot.finish()
        assert "of 8." in output
        assert "WARNING" not in output


@pytest.mark.parametrize("how", ["kill", pytest.param("terminate", marks=posix_only)])
def test_a_restart_changes_nothing_in_the_game_that_a_player_sees(nlk, how):
    flags = ["--players", 4, "--bots", 3, "--seed", "restart"]
    join = ["--games", 1, "--pace", 0, "--name", "Ann"]
    undisturbed = nlk.start("join", nlk.host(*flags).address, *join, typing=ENTERS)

    host = nlk.host(*flags)
    ann = nlk.start("join", host.address, *join, typing="\n" * 4)
    before = "".join(ann.read_until("Your move").string for _ in range(4))
    getattr(host, how)()
    if how == "terminate":
        assert "stopped" in host.finish()
        ann.read_until("The host was shut down. Reconnecting")
    host.wait()
    nlk.host(*flags, port=host.port)
    ann.read_until("Reconnected")
    ann.type(ENTERS)
    assert MOVE.findall(before + ann.finish()) == MOVE.findall(undisturbed.finish())


@pytest.mark.parametrize("how", ["kill", pytest.param("terminate", marks=posix_only)])
def test_joining_again_after_a_crash_returns_to_the_same_seat(nlk, how):
    host = nlk.host("--players", 4, "--bots", 3, "--seed", "s")
    join = ["join", host.address, "--name", "Ann", "--pace", 0]
    first = nlk.start(*join, typing="\n")
    moves = first.read_until(r"(  1\) .*)\n(?:.*\n)*Your move")[1]
    assert nlk.start(*join).finish().startswith("The name Ann is taken, so you are Ann 2")
    getattr(first, how)()
    first.wait()
    output = nlk.start(*join, "--games", 1, typing=ENTERS).finish()
    assert "You are back where you were." in output
    assert re.search(r"  1\) .*", output)[0] == moves
    assert "Game over" in output


def test_a_store_in_use_is_refused_and_fresh_starts_anew(nlk, tmp_path):
    host = nlk.host("--data", "evening")
    nlk.start("bot", host.address).read_until("Joined")
    line = nlk.fails("host", "--bind", "127.0.0.1", "--port", 0, "--data", "evening", "--fresh")
    assert "in use by another host" in line
    host.kill()
    host.wait()
    fresh = nlk.host("--data", "evening", "--fresh", port=host.port)
    fresh.read_until("The old store is now in")
    fresh.read_until("Remote normal bot joins table main")
    assert len(list(tmp_path.glob("evening/old-*/store.sqlite3"))) == 1


@posix_only
def test_a_host_with_few_file_descriptors_refuses_the_rest_and_plays_on(nlk):
    command = [*NLK, "host", "--bind", "127.0.0.1", "--port", "0", "--players", "4", "--bots", "3"]
    host = nlk.spawn(["sh", "-c", 'ulimit -n 128 && exec "$@"', "sh", *command])
    port = int(host.read_until(r"port (\d+)")[1])
    host.read_until("allows 56 connections")
    ann = nlk.start("join", f"127.0.0.1:{port}", "--pace", 0, "--games", 1)
    ann.read_until("Waiting for")
    with ExitStack() as stack:
        for _ in range(200):
            last = stack.enter_context(
                socket.create_connection(("127.0.0.1", port), timeout=TIMEOUT)
            )
        assert b"too_many_connections" in last.recv(1000)
        ann.type(ENTERS)
        assert "Game over" in ann.finish()
    host.send_signal(signal.SIGINT)
    host.finish()


@posix_only
@pytest.mark.parametrize("output", ["full", "unread", "closed"])
def test_the_games_go_on_whatever_has_become_of_standard_output(nlk, output):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    command = [*NLK, "host", "--bind", "127.0.0.1", "--port", port, "--players", "4", "--bots", "3"]
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with suppress(BlockingIOError):
        while output == "full":
            os.write(writing, b"x" * 512)
    os.set_blocking(writing, True)
    nlk.callback(os.close, reading) if output == "full" else os.close(reading)
    shell = ["sh", "-c", 'exec "$@" >&-', "sh"] * (output == "closed")
    options = {"stdout": writing, "stderr": subprocess.PIPE, "env": nlk.env}
    host = nlk.enter_context(subprocess.Popen([*shell, *command], **options))
    nlk.callback(host.kill)
    os.close(writing)
    while "of 1." not in nlk.start("bot", f"127.0.0.1:{port}", "--games", 1).communicate()[0]:
        assert host.poll() is None  # it is not listening yet
    host.terminate()
    assert (host.wait(), host.stderr.read()) == (0, b"")
