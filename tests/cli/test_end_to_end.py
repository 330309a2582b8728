"""A host and its clients, each in a process of its own."""

import re
import signal
import sys

import pytest

from tests.support.processes import ENTERS, code_block

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no POSIX signals")


def results(output):
    return re.findall(r"Game over\. (.*)", output)


@pytest.mark.parametrize("seats", [4, 9])
def test_people_and_bots_play_game_after_game(nlk, tmp_path, seats):
    (tmp_path / "first.py").write_text(code_block("protocol.md", "python"))
    host = nlk.host("--players", seats, "--bots", 0 if seats == 4 else 4)
    join = ["join", host.address, "--games", 2, "--pace", 0, "--plain"]
    watcher = nlk.start(*join, "--watch")
    watcher.read_until("Waiting for")
    people = [nlk.start(*join, "--name", name, typing=ENTERS) for name in ("Győző", "李明")]
    levels = ["normal"] if seats == 4 else ["normal", "easy"]
    bots = [nlk.start("bot", host.address, "--bot", level, "--games", 2) for level in levels]
    from_the_docs = nlk.spawn([sys.executable, "first.py", "127.0.0.1", str(host.port), "2"])

    for person in people:
        assert person.finish().count("The shuffle checks out.") == 2
    assert all("of 2." in bot.finish() for bot in bots)
    assert len(results(from_the_docs.finish())) == 2
    losers = re.findall(r"Game over\. (.*) loses, left", watcher.finish())
    assert len(results(watcher.out)) == 2
    for loser in losers:
        host.read_until(f"Game over at table main: {loser} loses")


@pytest.mark.parametrize("encoding", ["ascii", "cp850", "cp1251"])
def test_a_whole_game_alone_in_a_narrow_encoding(nlk, encoding):
    arguments = ["--players", 5, "--level", "easy", "--rule", "take=all", "--name", "Маша"]
    game = nlk.start(
        "play", *arguments, "--games", 1, "--pace", 0, typing=ENTERS, encoding=encoding
    )
    output = game.finish()
    assert re.search(r"draws 10[CDHS]\.|draws [6-9JQKA][CDHS]\.", output)
    assert "House rule: a defender who takes" in output
    assert len(results(output)) == 1


def test_a_script_from_windows_without_a_last_newline_is_read_whole(nlk):
    script = "\ufeffsay hi\r\n\r\nsay bye"
    output = nlk.start("play", "--pace", 0, "--seed", 1, typing=script).finish()
    assert re.findall(r"> hi|First cards|> bye|End of input", output)[0] == "> hi"
    assert all(text in output for text in ("First cards", "> bye", "End of input"))


def test_tables_lists_the_hosts_tables(nlk):
    host = nlk.host("--bots", 2, "--rule", "ace_wraps=true", "--seed", "x")
    host.read_until("deals are predictable")
    nlk.start("join", host.address, "--name", "Ann", "--table", "den", "--players", 5)
    host.read_until("Ann joins table den")
    _, main, den = nlk.start("tables", host.address).finish().splitlines()
    assert re.fullmatch(r"main +4 to 9 +9 +waiting +ace_wraps=true +Badger, Crane", main)
    assert re.fullmatch(r"den +5 +4 +waiting +- +Ann", den)


def test_the_rules_fit_one_screen(nlk):
    lines = nlk.start("rules").finish().splitlines()
    assert len(lines) < 24
    assert max(map(len, lines)) < 80


@posix_only
def test_ctrl_c_ends_a_waiting_client_and_host_cleanly_and_frees_the_port(nlk):
    host = nlk.host()
    ann = nlk.start("join", host.address, "--name", "Ann")
    ann.read_until("Waiting for")
    ann.send_signal(signal.SIGINT)
    ann.wait()
    ann.finish()
    host.read_until("Ann leaves")
    host.send_signal(signal.SIGINT)
    assert "stopped" in host.finish()
    assert nlk.host(port=host.port).port == host.port


def test_a_reader_that_goes_away_causes_no_traceback(nlk):
    game = nlk.start("play", "--pace", 0, typing=ENTERS)
    game.read_until("First cards")
    game.stdout.close()
    assert game.stderr.read() == ""
