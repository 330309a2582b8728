"""Whose games are whose, in a folder that several clients share."""

import os
import shutil
from datetime import timedelta, timezone

import pytest
import trio

from nlk_client import saved_games
from nlk_client.coach.history import history_of
from nlk_client.coach.progress import FORMAT, Progress
from nlk_client.coach.stats import stats_lines, stats_of
from nlk_client.errors import ClientError
from nlk_client.recent_hosts import RecentHost, remember_host
from nlk_client.saved_games import save_played, save_watched
from nlk_client.session.recorder import Recorder
from nlk_client.text.style import Style
from nlk_net.game import BadRecord, Replay
from nlk_net.game.events import Out
from nlk_net.game.record import decode
from nlk_net.protocol.replies import Events, GameResult, SeatInfo, TableInfo, Welcome
from nlk_server.host import open_host
from nlk_server.settings import Settings
from tests.support.processes import ROOT
from tests.support.records import game_of, record_of, until_first_out
from tests.support.script import person

GAME = game_of(1)
UNTIL_OUT, OUT_SEAT = until_first_out(GAME)
LOSER = GAME[-1].loser


def ids(games):
    return [saved.record.dealt.game for saved in games]


def only_record(folder):
    (saved,) = history_of(folder).played
    return saved.record


def arrive(folder, seat, *messages, results=(), watching=False):
    """Have a new recorder hear a welcome, a table that plays `GAME`, and these messages."""
    names = GAME[0].names
    recorder = Recorder(folder, names[seat], pytest.fail)
    players = tuple(SeatInfo(name, False, True, False, 0) for name in names)
    table = TableInfo("main", players, {}, True, "", None if watching else seat)
    for message in (Welcome(1, names[seat], "token", results=results), table, *messages):
        recorder.see(message, watching=watching)
    return recorder


async def test_a_result_is_saved_before_the_playback_gets_there(tmp_path, autojump_clock):
    async with open_host(Settings(players=4, bots=3, seed="records")) as host:
        async with person(host, records=tmp_path, pace=1) as ann:
            await ann.type("")
            while not only_record(tmp_path).has_result:
                await trio.sleep(0.3)
                if ann.model.scene.prompt:
                    await ann.type("")
            assert "Game over" not in ann.text


def test_going_out_counts_and_the_end_completes_the_record(tmp_path):
    arrive(tmp_path, OUT_SEAT, Events(tuple(UNTIL_OUT)))
    before = only_record(tmp_path)
    assert (before.has_result, before.lost, before.finished) == (True, False, False)
    assert not list(tmp_path.glob("*.jsonl"))  # A program that reads those finds only whole games.
    for _ in range(2):
        arrive(tmp_path, OUT_SEAT, Events(tuple(GAME), replay=True))
    after = only_record(tmp_path)
    assert (after.events, after.header.ended_at) == (GAME, before.header.ended_at)
    assert len(os.listdir(tmp_path)) == 1


def test_a_player_who_comes_back_to_watch_completes_their_own_record(tmp_path):
    arrive(tmp_path, LOSER, Events(tuple(GAME[:1])))
    arrive(tmp_path, LOSER, Events(tuple(GAME), replay=True), watching=True)
    assert only_record(tmp_path).lost
    assert history_of(tmp_path).watched == []


def test_a_game_that_was_left_counts_once_the_host_tells_its_end(tmp_path):
    arrive(tmp_path, LOSER, Events(tuple(GAME[:1])), Events(tuple(GAME[1:3]))).save_so_far()
    stats = stats_of([only_record(tmp_path)], Progress(FORMAT))
    assert (stats.games, stats.without_result) == (0, 1)
    arrive(tmp_path, LOSER, results=(GameResult("game1", LOSER, "last_holder", LOSER),))
    record = only_record(tmp_path)
    assert (record.lost, record.events) == (True, GAME[:3])


def test_a_game_whose_deal_was_missed_counts_too(tmp_path):
    result = GameResult("game1", LOSER, "last_holder", LOSER, "main", GAME[0])
    for _ in range(2):
        arrive(tmp_path, LOSER, results=(result,))
    assert only_record(tmp_path).lost


@pytest.mark.parametrize(
    "result",
    [
        GameResult("game1", OUT_SEAT, "last_holder", OUT_SEAT),
        GameResult("game1", OUT_SEAT, "last_holder", 7),
        GameResult("game2", 7, "last_holder", 0, "main", game_of(2)[0]),
    ],
)
def test_a_result_that_cannot_be_true_is_ignored(tmp_path, result):
    arrive(tmp_path, OUT_SEAT, Events(tuple(UNTIL_OUT)))
    arrive(tmp_path, OUT_SEAT, results=(result,))
    assert only_record(tmp_path).ended is None
    assert len(os.listdir(tmp_path)) == 1


def test_a_game_that_later_breaks_the_rules_stops_counting(tmp_path):
    arrive(tmp_path, OUT_SEAT, Events(tuple(UNTIL_OUT)), Events((GAME[1],)))
    assert os.listdir(tmp_path) == []


def test_a_slower_window_does_not_replace_a_fuller_record(tmp_path):
    save_played(tmp_path, record_of(UNTIL_OUT, OUT_SEAT))
    save_played(tmp_path, record_of(GAME[:5], OUT_SEAT, minute=1))
    assert only_record(tmp_path).events == UNTIL_OUT


def test_two_games_from_one_seeded_deal_are_both_kept(tmp_path):
    events = decode((ROOT / "tests/data/game-1.jsonl").read_bytes()).events
    assert not any(events[0].cuts)
    save_played(tmp_path, record_of([*events[:60], Out(0)], 0))
    save_played(tmp_path, record_of(events, 0))
    assert len(history_of(tmp_path).played) == 2


def test_an_unfinished_record_of_version_1_opens_whole():
    data = (ROOT / "tests/data/unfinished-1.jsonl").read_bytes()
    record = decode(data)
    assert (record.encode(), record.lost, record.finished) == (data, True, False)
    with pytest.raises(BadRecord, match="stops before the game ends"):
        Replay.from_record(data)


def test_players_a_watcher_and_a_bot_each_keep_their_own_record(tmp_path):
    levels = ["person", "person", "bot", "normal"]
    for seat in (0, 1, 2):
        save_played(tmp_path, record_of(GAME, seat, minute=seat, levels=levels))
    save_watched(tmp_path, record_of(GAME, None, minute=3))
    save_played(tmp_path, record_of(game_of(2), 2, minute=4, levels=levels))
    save_watched(tmp_path, record_of(game_of(3), None, minute=5))
    ann = history_of(tmp_path)
    assert (ann.name, ann.others) == ("Ann", ["Crane", "Bob"])
    assert (ids(ann.played), ids(ann.watched)) == (["game1"], ["game3"])
    assert ids(history_of(tmp_path, "crane").played) == ["game2", "game1"]
    save_played(tmp_path, record_of(game_of(4), 1, minute=6))
    assert [saved.record.header.seat for saved in history_of(tmp_path).played] == [1, 1]
    with pytest.raises(ClientError, match=r"Eve has no saved games.*Bob"):
        history_of(tmp_path, "Eve")


def test_a_number_from_the_host_makes_another_player_only_at_the_same_table(tmp_path):
    names = ("Ann", "Ann 2", "Crane", "Falcon")
    save_played(tmp_path, record_of(game_of(1, names), 1, player="Ann"))
    for seat in (0, 1):
        save_played(tmp_path, record_of(game_of(2, names), seat, minute=1, player="Ann"))
    assert ids(history_of(tmp_path, "Ann").played) == ["game2", "game1"]
    assert ids(history_of(tmp_path, "Ann 2").played) == ["game2"]


def test_the_order_is_that_of_the_dates_in_any_time_zone(tmp_path):
    old, new = record_of(game_of(1), 0), record_of(game_of(2), 0, minute=1)
    old.header.ended_at = old.header.ended_at.astimezone(timezone(timedelta(hours=9)))
    (tmp_path / "best.jsonl").write_bytes(old.encode())
    (tmp_path / "2026.jsonl").write_bytes(new.encode())
    assert ids(history_of(tmp_path).played) == ["game2", "game1"]


def test_watched_games_are_bounded_but_for_those_of_a_release(tmp_path, monkeypatch):
    monkeypatch.setattr(saved_games, "WATCHED_KEPT", 2)
    shutil.copytree(ROOT / "tests/data/ab7dc93/exported", tmp_path, dirs_exist_ok=True)
    released = ids(history_of(tmp_path).watched)
    for seed in range(5):
        save_watched(tmp_path, record_of(game_of(seed), None, minute=seed))
    assert len(released) == 5
    assert sorted(ids(history_of(tmp_path).watched)) == sorted([*released, "game3", "game4"])


def test_a_record_that_is_replaced_while_the_folder_is_read_is_found(tmp_path, monkeypatch):
    save_played(tmp_path, record_of(UNTIL_OUT, OUT_SEAT))

    def complete_it_first(path):
        monkeypatch.undo()
        save_played(tmp_path, record_of(GAME, OUT_SEAT))
        return saved_games.read(path)

    monkeypatch.setattr(saved_games, "read", complete_it_first)
    assert only_record(tmp_path).finished


def test_mistakes_are_kept_for_each_seat_and_outlast_the_completion():
    progress = Progress(FORMAT)
    progress.note_mistakes(UNTIL_OUT, OUT_SEAT, 1)
    progress.note_mistakes(GAME, LOSER, 3)
    assert [progress.mistakes_in(GAME, seat) for seat in (OUT_SEAT, LOSER)] == [1, 3]


def test_the_bars_of_the_trend_show_the_mean_of_their_span():
    stats = stats_of([record_of(GAME, 0)], Progress(FORMAT))
    stats.trend = [0.0, 0.4] * 74
    rows = [line for line in stats_lines(stats, Style("utf-8")) if "█" in line]
    assert [row.count("█") for row in rows] == [74, 74]  # Each of the five rows is 10%.


def test_a_newer_list_of_recent_hosts_is_not_written_over(tmp_path, monkeypatch):
    monkeypatch.setenv("NLK_HOME", str(tmp_path))
    (tmp_path / "recent-hosts.json").write_text('{"version": 99}')
    remember_host(RecentHost("127.0.0.1"))
    assert (tmp_path / "recent-hosts.json").read_text() == '{"version": 99}'
