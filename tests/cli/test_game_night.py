"""An evening's commands, in real processes."""

import json
import re
import stat
import sys

import pytest

from tests.support.processes import ENTERS


def test_a_match_alone_ends_with_its_final_standings(nlk):
    play = ["play", "--match", 2, "--pace", 0, "--name", "Ann", "--seed", 1]
    out = nlk.start(*play, typing=ENTERS).finish()
    loser = re.search(r"The match is over. (\w+) loses it.\nFinal standings:", out)[1]
    assert re.fullmatch(rf" +{loser} +{out.count('Game over')} +2", out.splitlines()[-1])
    assert out.count("Went out, first to last:") == out.count("Game over")


@pytest.mark.parametrize("flags", [[], ["--tls"]])
def test_a_player_is_remembered_after_a_fresh_start_at_another_address(nlk, flags):
    flags = ["--players", 4, "--bots", 3, "--data", "club", *flags]

    def visit(host, **env):
        join = ["join", host.address, "--name", "Ann", "--games", 1, "--pace", 0]
        return nlk.start(*join, typing=ENTERS, **env).finish()

    host = nlk.host(*flags)
    assert re.search(r"Standings at this table:\n.*\n(.*\n)* +Ann +1 ", visit(host))
    host.kill()
    host.wait()
    host = nlk.host(*flags, "--fresh")
    assert "you are Ann 2" in visit(host, NLK_HOME=str(nlk.folder / "other"))
    assert "is taken" not in visit(host)
    for more, games in [([], 1), (["--all-time"], 2)]:
        rows = json.loads(nlk.start("standings", host.address, "--json", *more).finish())["players"]
        assert [row["games"] for row in rows if row["name"] == "Ann" and row["rating"]] == [games]
    assert "Wrote 3 games" in nlk.start("admin", "export", "out", "--data", "club").finish()
    assert "Verified" in nlk.start("replay", "--verify", next(nlk.folder.glob("out/*"))).finish()
    if sys.platform != "win32":
        host.terminate()
        assert re.search(
            r"\d{4}-\d\d-\d\d .* Game [0-9a-f]{16}.(.*\n)+This evening:", host.finish()
        )


def test_the_operator_manages_a_running_host(nlk):
    assert "No host is running" in nlk.fails("admin", "players")
    host = nlk.host("--password", "titok")

    def admin(*words):
        return nlk.start("admin", *words, "--port", host.port).finish()

    bob = nlk.start("join", host.address, "--name", "Bob", "--password", "titok")
    bob.read_until("Waiting for")
    assert re.search(r"Bob +person +127.0.0.1 +main +seated", admin("players"))
    assert "Write: nlk admin kick NAME" in nlk.fails("admin", "kick")
    assert "Nobody called 'Zed'" in nlk.fails("admin", "kick", "Zed", "--port", host.port)
    admin("kick", "Bob")
    assert bob.wait() == 1
    assert "You were removed from table main" in bob.stderr.read()
    admin("ban", "127.0.0.1")
    assert "banned" in nlk.fails("standings", host.address, "--password", "titok")
    admin("unban", "127.0.0.1")
    assert (
        "No finished games" in nlk.start("standings", host.address, "--password", "titok").finish()
    )
    (file,) = nlk.folder.glob("home/hosts/*/admin.json")
    assert sys.platform == "win32" or stat.S_IMODE(file.stat().st_mode) == 0o600


def test_host_play_owns_main_warns_before_it_stops_and_keeps_the_seat(nlk):
    command = ["host", "--play", "--bind", "127.0.0.1", "--port", 0, "--data", "d", "--name", "Ann"]
    command += ["--players", 4, "--bots", 3, "--pace", 0, "--seed", 1, "--turn-seconds", 0]
    ann = nlk.start(*command, typing="\n")
    assert re.search(
        r"Ann \(you\).*owner(.*\n)+You are the host", ann.read_until("Your move").string
    )
    ann.type("quit\n")
    ann.read_until("stops the host")
    ann.type("quit\n")
    assert "The same command brings back" in ann.finish()
    again = nlk.start(*command)
    again.read_until("You are back where you were")
    again.type("quit\nquit\n")
    again.finish()
    log = (nlk.folder / "d/host.log").read_text("utf-8")
    assert re.search("Ann joins table main(.*\n)+.*Ann is back", log)


def test_whoever_quits_in_a_game_is_told_the_way_back_and_what_stats_lacks(nlk):
    host = nlk.host("--players", 4, "--bots", 3, "--seed", 1, "--turn-seconds", 0)
    ann = nlk.start("join", host.address, "--name", "Ann", "--pace", 0, typing="\n")
    ann.read_until("Your move")
    ann.type("quit\n")
    assert "Join again before the game ends" in ann.finish()
    stats = nlk.start("stats").finish()
    assert stats.startswith("1 game has no result yet")


def test_in_a_pipe_nlk_alone_is_the_help(nlk):
    assert nlk.start().finish().startswith("Usage: nlk")


def test_when_the_host_who_plays_quits_a_friend_hears_only_of_the_shutdown(nlk):
    table = ["--data", "d", "--players", 4, "--bots", 2, "--seed", 1]
    command = ["host", "--play", "--bind", "127.0.0.1", "--port", 0, "--turn-seconds", 0]
    ann = nlk.start(*command, *table, "--name", "Ann", "--pace", 0)
    ann.read_until("You are the host")
    log = nlk.folder / "d/host.log"
    while not (address := re.search(r"nlk join (\S+)", log.read_text("utf-8"))):
        assert ann.poll() is None
    nlk.start("join", address[1], "--name", "Cid", typing="quit\n").finish()
    bob = nlk.start("join", address[1], "--name", "Bob", "--pace", 0, "--reconnect", 0)
    bob.type("\n")
    ann.read_until("Bob is ready")
    ann.type("\n")
    ann.read_until("First cards")
    ann.type("quit\nquit\n")
    assert bob.wait() == 1
    assert "has gone" not in bob.stdout.read()
    assert "The host was shut down." in bob.stderr.read()
    nlk.host(*table).read_until("goes on, with an unfinished game: 2 players may return.")
