import shutil
import sys
from math import inf

import pytest

from nlk_lab.check import relay, run
from nlk_lab.check.run import check_client
from nlk_lab.check.scenarios import SCENARIOS
from tests.support.processes import NLK, ROOT, TIMEOUT, code_block

CLIENT = [sys.executable, str(ROOT / "tests/lab/client.py")]
JAVASCRIPT = ROOT / "examples/javascript"


async def checked(command, name, patience=TIMEOUT):
    lines, scenarios = [], [scenario for scenario in SCENARIOS if scenario.name == name]
    passed = await check_client(command, scenarios, patience, lines.append)
    return passed, " ".join(" ".join(lines).split())


def test_a_minimal_client_passes_though_it_cannot_resume(nlk):
    check = nlk.start("check", "--patience", TIMEOUT, "--only", "resuming", "--", *CLIENT)
    out = check.finish(traceback=True)
    assert "no    resuming (optional)" in out


def test_a_flaw_fails_its_own_scenario_with_frames_and_advice(nlk):
    check = nlk.start("check", "--patience", TIMEOUT, *CLIENT, "strict-events")
    out = check.finish(1, traceback=True)
    assert [line for line in out.splitlines() if "FAIL" in line] == ["FAIL  unknown events"]
    assert '< {"type": "events", "events": [{"type": "sneezed"' in out
    assert "failed 1 of 12" in out
    assert "Advice: Skip an event" in out


@pytest.mark.parametrize(
    ("flaw", "scenario", "said"),
    [
        ("little-endian", "4 seats", "4-byte big-endian length"),
        ("own-table", "4 seats", "not the one in NLK_TABLE"),
        ("illegal", "4 seats", "`illegal_move`"),
        ("bad-end", "4 seats", "exited with status 1 at the end"),
        ("four-seats", "9 seats", "should answer turn"),
        ("standard-rules", "house rules", "AssertionError"),
        ("one-game", "several games", "should send `ready` after game 1"),
        ("needs-loser", "seat 0, no loser", "KeyError"),
        ("needs-seat", "seat 0, no loser", "AssertionError"),
        ("short-reads", "split frames", "Read until you have all 4 bytes"),
        ("one-frame-a-read", "merged frames", "ExtraData"),
        ("16-bit", "large frame", "Use all 4 bytes"),
        ("strict-fields", "unknown fields", "new_number"),
        ("strict-types", "unknown messages", "weather"),
        ("timid", "non-fatal error", "not fatal"),
    ],
)
async def test_each_flaw_is_found(flaw, scenario, said, monkeypatch):
    # However slow the client is, it makes all its moves, meets a split frame, and is seen to exit.
    monkeypatch.setattr(relay, "HURRY_AFTER_SECONDS", inf)
    monkeypatch.setattr(relay, "_LONG_PAUSES", inf)
    if flaw in ("bad-end", "needs-loser"):
        monkeypatch.setattr(run, "_EXIT_SECONDS", TIMEOUT)
    passed, report = await checked([*CLIENT, flaw], scenario)
    assert not passed
    assert said in report


async def test_a_client_that_never_connects_is_given_up(autojump_clock):
    _, report = await checked([*CLIENT, "deaf"], "4 seats", patience=20)
    assert "did not connect to NLK_ADDRESS" in report


async def test_a_client_that_falls_silent_is_given_up(monkeypatch):
    monkeypatch.setattr(run, "_START_SECONDS", TIMEOUT)
    assert "It did not " in (await checked([*CLIENT, "hangs"], "4 seats", patience=0.2))[1]


async def test_an_unknown_event_leaves_no_gap_in_the_numbers():
    assert (await checked(CLIENT, "unknown events"))[0]


async def test_a_slow_client_is_helped_to_the_end(monkeypatch):
    monkeypatch.setattr(relay, "HURRY_AFTER_SECONDS", 0)
    assert (await checked([*CLIENT, "three-turns"], "4 seats"))[0]


async def test_the_protocols_own_bot_finds_its_host():
    assert (await checked([sys.executable, "-c", code_block("protocol.md", "python")], "9 seats"))[
        0
    ]


async def test_nlk_bot_resumes(tmp_path, monkeypatch):
    monkeypatch.setenv("NLK_HOME", str(tmp_path))
    assert (await checked([*NLK, "bot"], "resuming"))[1].startswith("ok")


async def test_the_protocols_own_bot_knows_that_it_lost_though_its_seat_has_changed():
    _, report = await checked(
        [sys.executable, "-c", code_block("protocol.md", "python")], "changed seat"
    )
    assert report.startswith("ok")
    assert "It printed: Game over. Lost." in report
    assert report.count("Game over.") == 2


async def test_nlk_bot_knows_that_it_lost_though_its_seat_has_changed(tmp_path, monkeypatch):
    monkeypatch.setenv("NLK_HOME", str(tmp_path))
    monkeypatch.setattr(run, "_LATER_OUTPUT_LINES", 30)
    _, report = await checked([*NLK, "bot"], "changed seat")
    assert report.startswith("ok")
    assert "Lost 1 of 1." in report


async def test_a_client_that_keeps_its_first_seat_is_found():
    bot = code_block("protocol.md", "python")
    on_turn = 'if message["type"] == "turn":\n'
    flawed = bot.replace(on_turn, on_turn + '            assert message["view"]["seat"] == 3\n')
    _, report = await checked([sys.executable, "-c", flawed], "changed seat")
    assert report.startswith("no changed seat")
    assert "AssertionError" in report


def test_a_command_that_cannot_run_is_one_line(nlk):
    assert "no quotes around them all" in nlk.fails("check", "--", "node bot.mjs")


needs_node = pytest.mark.skipif(
    not (shutil.which("node") and (JAVASCRIPT / "node_modules").exists()),
    reason="needs Node.js, and `npm install` in examples/javascript",
)


@needs_node
async def test_the_javascript_bot_knows_that_it_lost_though_its_seat_has_changed():
    _, report = await checked(["node", str(JAVASCRIPT / "bot.mjs")], "changed seat")
    assert report.startswith("ok")
    assert "It printed: Game 1: lost." in report


@needs_node
def test_the_javascript_bot_plays_at_a_real_host(nlk):
    host = nlk.host("--players", 4, "--bots", 3)
    bot = nlk.spawn(["node", JAVASCRIPT / "bot.mjs", "3"], NLK_ADDRESS=host.address)
    assert "Game 3:" in bot.finish()
