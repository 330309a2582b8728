"""What a result records, and which results a full store drops."""

import logging
import sqlite3
from collections import Counter
from contextlib import closing

import msgspec
import pytest

from nlk_server.store.export import finished_games
from nlk_server.store.folder import STORE_FILE
from nlk_server.store.records import ResultRecord
from nlk_server.store.store import locked_store
from tests.support.processes import ROOT
from tests.support.rig import Rig

MIB = 0.15  # About 50 games fit.


@pytest.fixture
def rig(tmp_path):
    with locked_store(tmp_path, most_mib=MIB) as store:
        yield Rig(store, ladder=True)


def sit(rig, table, *guests):
    for guest in guests:
        guest.say("join", table=table, players=4)
    for _ in range(4 - len(guests)):
        guests[0].say("add_bot")
    rig.wait(30)  # The others get time to see a change to the table.
    return guests


def play(rig, guests, games):
    for _ in range(games):
        for guest in guests:
            guest.heard.clear()
            guest.say("ready")
        rig.play()
    checkpoint(rig)


def checkpoint(rig):
    rig.now += 60
    rig.store.due_checkpoint(rig.now)()


def results(folder):
    with closing(sqlite3.connect(folder / STORE_FILE)) as db:
        rows = db.execute("SELECT record FROM results ORDER BY id")
        return [msgspec.json.decode(record, type=ResultRecord) for (record,) in rows]


def games_by_table(rig):
    return Counter(result.table for result in results(rig.store.folder))


def test_a_quick_bot_pushes_out_only_its_own_games_and_the_log_counts_them(rig, caplog):
    caplog.set_level(logging.INFO)
    play(rig, sit(rig, "slow bot's", rig.hello("Slow", bot=True)), 3)
    play(rig, sit(rig, "Ann's", rig.hello("Ann")), 30)
    play(rig, sit(rig, "quick bot's", rig.hello("Quick", bot=True)), 50)
    kept, status = games_by_table(rig), rig.store.status()
    assert (kept["Ann's"], kept["slow bot's"]) == (30, 3)
    assert (status.games, status.dropped_games) == (kept.total(), 50 - kept["quick bot's"])
    assert f"has dropped {status.dropped_games} finished games" in caplog.text


def test_whoever_has_the_most_loses_their_oldest_but_not_those_with_a_newcomer(rig):
    ann, bob = rig.hello("Ann"), rig.hello("Bob")
    play(rig, sit(rig, "bot's", rig.hello("Bot", bot=True)), 2)
    play(rig, sit(rig, "Cid's", rig.hello("Cid")), 5)
    play(rig, sit(rig, "Ann's first", ann), 5)
    ann.say("leave")
    play(rig, sit(rig, "shared", ann, bob), 5)
    ann.say("leave")
    play(rig, sit(rig, "Ann's last", ann), 70)
    kept = games_by_table(rig)
    assert set(kept) == {"Cid's", "shared", "Ann's last"}
    assert (kept["Cid's"], kept["shared"]) == (5, 5)


@pytest.mark.parametrize("has_accounts", [False, True])
def test_players_who_are_new_in_each_game_count_as_their_address(rig, has_accounts):
    play(rig, sit(rig, "Ann's", rig.hello("Ann")), 5)
    for number in range(70):
        guest = rig.hello("Eve", source="192.0.2.1")
        if has_accounts:
            rig.lobby.roster.by_name.get(guest.last("welcome")["name"]).account = f"{number:032x}"
        guest.say("join", table=f"Eve's {number}", players=4)
        for kind in ("add_bot", "add_bot", "add_bot", "ready"):
            guest.say(kind)
        rig.play()
        guest.say("leave")
        rig.guests.remove(guest)
    checkpoint(rig)
    assert rig.store.status().dropped_games
    assert games_by_table(rig)["Ann's"] == 5


def test_the_number_of_dropped_games_outlasts_a_restart(tmp_path):
    with locked_store(tmp_path) as store:
        rig = Rig(store)
        play(rig, sit(rig, "den", rig.hello("Ann")), 20)
    for notes in (1, 0):
        with locked_store(tmp_path, most_mib=0.08) as store:
            Rig(store)
            status = store.status()
            assert 0 < status.dropped_games == 20 - len(results(tmp_path))
            assert len(store.notes) == notes


def test_a_result_has_each_seats_account_and_says_if_it_was_on_the_ladder(rig):
    ann = rig.hello("Ann")
    account = rig.lobby.roster.by_name.get("Ann").account
    play(rig, sit(rig, "den", ann), 1)
    ann.say("leave")
    ann.say("join", table="ladder")
    ann.say("ready")
    rig.wait(3)
    rig.play()
    checkpoint(rig)
    at_a_table, on_the_ladder = results(rig.store.folder)
    assert (at_a_table.ladder, on_the_ladder.ladder) == (False, True)
    for result in (at_a_table, on_the_ladder):
        expected = [account if name == "Ann" else "level normal" for name in result.setup.names]
        assert list(result.accounts) == expected


def test_a_store_of_format_4_opens_with_its_results_and_its_kick(tmp_path):
    with closing(sqlite3.connect(tmp_path / STORE_FILE)) as db:
        db.executescript((ROOT / "tests/data/store-4.sql").read_text("utf-8"))
    with locked_store(tmp_path, lambda: 1100) as store:
        rig = Rig(store, ladder=True)
        assert rig.hello("Bob").refused("join", table="ladder") == "kicked"
    assert [result.ladder for result in results(tmp_path)] == [False, True]
    assert len(list(finished_games(tmp_path))) == 2
