"""Real processes that share a data folder, and the commands that read it."""

import json
import os
import re
import sys

import pytest

from nlk_client.coach.history import history_of
from nlk_client.saved_games import save_played, save_watched
from tests.support.processes import ROOT
from tests.support.records import game_of, record_of, until_first_out

GAME = game_of(1)
# It saves games and scores for ever, and prints the number of each when both are saved.
SAVER = """
import itertools, sys
from nlk_client.coach.progress import updating_progress
from nlk_client.folders import games_folder
from nlk_client.saved_games import save_played
from tests.support.records import game_of, record_of

seat = int(sys.argv[1])
for number in itertools.count():
    events = game_of(number)
    for length in (1, 50, len(events)):
        save_played(games_folder(), record_of(events[:length], seat))
    with updating_progress(sys.exit) as progress:
        progress.own_puzzles.append(f"{sys.argv[2]} {number}")
    print(number, flush=True)
"""
# It dies at the first call of the named function of `os`, while it completes a record.
DIES = """
import os, sys
from nlk_client.folders import games_folder
from nlk_client.saved_games import save_played
from tests.support.records import game_of, record_of

save_played(games_folder(), record_of(game_of(1)[:50], 0))
setattr(os, sys.argv[1], lambda *_, **__: os._exit(9))
save_played(games_folder(), record_of(game_of(1), 0))
"""
# This bot takes whatever it can, and keeps the game from ending once Ann is out.
STALLS = """
import threading
from nlk_net.game.events import Out

def choose(turn):
    if Out(turn.events[0].names.index("Ann")) in turn.events:
        threading.Event().wait()
    return "take" if "take" in turn.legal else turn.legal[0]
"""


@pytest.fixture
def games(nlk):
    return nlk.folder / "home/games"


def run_script(nlk, script, *arguments):
    return nlk.spawn([sys.executable, "-c", script, *map(str, arguments)], PYTHONPATH=str(ROOT))


def test_clients_that_save_at_once_and_are_killed_lose_nothing(nlk, games):
    seats = [0, 0, 1, 2]
    savers = [run_script(nlk, SAVER, seat, place) for place, seat in enumerate(seats)]
    for saver in savers:
        saver.read_until(r"(?m)^9$")
    reported = []
    for saver in savers:
        saver.kill()
        reported.append([*range(10), *map(int, saver.stdout.read().split())])
    scores = json.loads((nlk.folder / "home/practice.json").read_text())["own_puzzles"]
    for place, seat in enumerate(seats):
        history = history_of(games, GAME[0].names[seat])
        assert history.problems == []
        whole = [saved.record.dealt.game for saved in history.played if saved.record.finished]
        for number in reported[place]:
            assert whole.count(f"game{number}") == 1
            assert f"{place} {number}" in scores


@pytest.mark.parametrize(("step", "finished"), [("fsync", False), ("unlink", True)])
def test_a_kill_at_either_step_of_saving_leaves_one_sound_record(nlk, games, step, finished):
    run_script(nlk, DIES, step).finish(9)
    history = history_of(games)
    assert ([saved.record.finished for saved in history.played], history.problems) == (
        [finished],
        [],
    )


def test_a_player_who_is_killed_after_going_out_has_the_game(nlk):
    (nlk.folder / "stalls.py").write_text(STALLS)
    host = nlk.host("--players", 4, "--bots", 2, "--seed", 1)
    nlk.start("bot", host.address, "--bot", "stalls.py").read_until("Joined")
    ann = nlk.start("join", host.address, "--name", "Ann", "--pace", 0, typing="\n" * 200)
    ann.read_until("You are out, and safe!")
    ann.kill()
    assert re.search(r"\n1 .*You went out.*\n`nlk replay", nlk.start("history").finish())
    stats = json.loads(nlk.start("stats", "--json").finish())
    assert (stats["name"], stats["games"], stats["losses"]) == ("Ann", 1, 0)


def test_a_loss_after_quitting_counts_at_the_next_visit_even_after_a_restart(nlk):
    flags = ["--players", 4, "--bots", 2, "--data", nlk.folder / "store"]
    host = nlk.host(*flags)
    bot = nlk.start("bot", host.address, "--games", 1)
    bot.read_until("Joined")
    ann = nlk.start("join", host.address, "--name", "Ann", "--pace", 0, typing="\n")
    ann.read_until("First cards")
    ann.type("quit\n")
    ann.finish()
    bot.finish()
    assert "1 game has no result yet" in nlk.start("stats").finish()
    host.kill()
    host.wait()
    host = nlk.host(*flags)
    nlk.start("join", host.address, "--name", "Ann", typing="quit\n").finish()
    stats = json.loads(nlk.start("stats", "--json").finish())
    standings = json.loads(nlk.start("standings", host.address, "--json").finish())
    (row,) = [row for row in standings["players"] if row["name"] == "Ann"]
    assert (stats["games"], stats["losses"], stats["without_result"]) == (1, row["losses"], 0)


def test_the_commands_pass_over_watched_left_and_damaged_games(nlk, games):
    events, seat = until_first_out(GAME)
    save_played(games, record_of(events, seat))
    save_played(games, record_of(game_of(2)[:9], seat, minute=1))
    save_watched(games, record_of(game_of(3), None, minute=2))
    (games / "empty.jsonl").touch()
    (games / "later.jsonl").write_text('{"format": "nlk-game", "version": 2}')

    listed = nlk.start("history").finish()
    assert re.search(r"\n1 .*No result yet.*\n2 .*You went out.*\n\nWatched:\n.*\nw1 ", listed)
    assert re.search(r"Cannot read empty.jsonl.*Mend or delete it", listed)
    assert re.search(r"A newer nlk wrote .*later.jsonl", listed)
    assert nlk.start("replay", "--plain").finish().endswith("game's end. You went out.\n")
    assert "The shuffle cannot be checked" in nlk.start("replay", "--verify").finish()
    assert "Verified" in nlk.start("replay", "w1", "--verify").finish()
    assert nlk.start("review").finish().startswith(f"These are the moves of {GAME[0].names[seat]}.")
    assert "still holds cards" in nlk.fails("review", 1)
    stats = json.loads(nlk.start("stats", "--json").finish())
    assert (stats["games"], stats["reviewed"], stats["without_result"]) == (1, 1, 1)


@pytest.mark.parametrize("command", ["history", "stats", "replay"])
def test_a_folder_that_cannot_be_read_is_named(nlk, games, command):
    games.parent.mkdir()
    games.touch()  # Even the superuser cannot list this.
    assert f"Cannot read {games}: " in nlk.fails(command)


def test_scoring_goes_on_after_an_empty_file(nlk):
    home = nlk.folder / "home"
    home.mkdir()
    (home / "practice.json").touch()
    shown = nlk.start("puzzle", "--count", 1, "--seed", 1, "--pace", 0, typing="\n" * 50).finish()
    assert "your scores start afresh" in shown
    assert json.loads((home / "practice.json").read_text())["puzzles_tried"] == 1
    assert "practice-damaged-1.json" in os.listdir(home)
