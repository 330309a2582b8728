"""The owner's pause stops a table, and costs nobody anything."""

import sqlite3
from contextlib import closing

import pytest

from nlk_net.bots.yardstick import yardstick
from nlk_server.lobby import registry
from nlk_server.store.folder import STORE_FILE
from nlk_server.store.store import locked_store
from tests.support.processes import ROOT
from tests.support.rig import Rig

SETTINGS = {"players": 4, "turn_seconds": 60}


def four(store=None, *, ready=True):
    rig = Rig(store, **SETTINGS)
    return rig, rig.seat("ABCD", ready=ready)


def test_all_see_who_paused_and_for_how_long_and_only_the_owner_may():
    rig, (ann, bob, *_) = four()
    assert bob.refused("pause") == "not_owner"
    assert ann.refused("pause", seconds=1801) == "bad_message"
    ann.say("pause", seconds=1800)
    assert (bob.table["paused_by"], bob.table["pause_ends_in"]) == ("A", 1800)
    rig.wait(100)
    assert rig.join("W", watch=True).table["pause_ends_in"] == 1700
    assert bob.refused("unpause") == "not_owner"
    ann.say("pause")
    assert bob.table["pause_ends_in"] == 300
    ann.say("unpause")
    assert not bob.table.keys() & {"paused_by", "pause_ends_in"}


def test_the_clock_of_a_move_runs_on_from_where_it_stood():
    rig, (ann, *_) = four()
    mover, prompt = rig.mover, rig.mover.prompt
    rig.wait(20)
    ann.say("pause", seconds=600)
    rig.wait(300)
    ann.say("pause", seconds=600)
    mover = rig.resume(mover)
    assert mover.prompt == {**prompt, "seconds": 40}
    rig.wait(600 + 39)
    assert (len(mover.all("turn")), mover.all("error")) == (1, [])
    rig.wait(1)
    assert mover.last("error")["code"] == "timeout"


def test_a_move_is_held_until_the_pause_ends():
    rig, (ann, *_) = four()
    mover, prompt, events = rig.mover, rig.mover.prompt, ann.events()
    ann.say("pause", seconds=600)
    assert mover.refused("move", turn=prompt["turn"], move="take") == "illegal_move"
    assert mover.move() == []
    assert mover.refused("move", turn=prompt["turn"], move=prompt["legal"][0]) == "stale_turn"
    rig.wait(599)
    assert ann.events() == events
    rig.wait(1)
    assert list(rig.moves.values()) == [[prompt["legal"][0]]]
    assert rig.mover.prompt["seconds"] == 60


def test_a_search_that_ends_in_a_pause_is_held():
    rig = Rig(players=4, bots=3, level="hard")
    ann = rig.join("Ann", ready=True)
    rig.play()
    ann.say("pause")
    events = ann.events()
    assert rig.think(lambda turn: yardstick(turn.legal, turn.view.trump))
    assert ann.events() == events
    ann.say("unpause")
    assert ann.events() != events


@pytest.mark.parametrize("in_game", [False, True])
def test_whoever_is_away_has_the_rest_of_their_thirty_seconds_afterwards(in_game):
    rig, (ann, *others) = four(ready=in_game)
    rig.play(until=lambda: rig.mover is not ann)
    away = rig.mover or others[0]
    away.drop()
    rig.wait(10)
    ann.say("pause", seconds=600)
    before = ann.names, ann.events()
    rig.wait(600 + 19)
    assert (ann.names, ann.events()) == before
    rig.wait(1)
    assert (ann.names, ann.events()) != before


def test_nobody_takes_the_seat_of_somebody_who_is_away_in_a_pause():
    rig, (ann, bob, *_) = four(ready=False)
    ann.say("pause")
    bob.drop()
    assert "seat" not in rig.join("E", wait=True).table
    assert rig.resume(bob).table["seat"] == 1


def test_the_wait_for_the_unready_stops_and_is_not_shown():
    rig, (ann, bob, *_) = four(ready=False)
    ann.say("ready")
    rig.wait(100)
    ann.say("pause", seconds=600)
    assert "wait_ends_in" not in bob.table
    rig.wait(600)
    assert bob.table["wait_ends_in"] == 20


@pytest.mark.parametrize("ending", ["unpause", "start"])
def test_nothing_is_dealt_until_the_pause_ends(ending):
    rig, guests = four(ready=False)
    guests[0].say("pause")
    for guest in guests:
        guest.say("ready")
    rig.wait(299)
    assert not guests[0].table["playing"]
    guests[0].say(ending)
    assert guests[0].table["playing"]


def test_a_pause_outlasts_its_owner_but_not_the_last_person():
    rig = Rig(**SETTINGS)
    program = rig.program("Bot")
    ann, bob = rig.seat("AB")
    ann.say("pause")
    ann.say("leave")
    assert (bob.table["owner"], bob.table["paused_by"]) == ("B", "A")
    bob.say("leave")
    assert "paused_by" not in program.table


def test_a_paused_table_is_neither_closed_nor_moved_aside(monkeypatch):
    monkeypatch.setattr(registry, "DESERTED_KEPT", 0)
    rig, guests = four()
    cid = rig.join("Cid", table="den")
    for owner in (guests[0], cid):
        owner.say("pause", seconds=1800)
    for guest in (*guests, cid):
        guest.drop()
    rig.join("E", wait=True)
    rig.wait(1800)
    rig.wait(59)
    assert set(rig.lobby.tables.by_name) == {"main", "den"}
    rig.wait(541)
    assert set(rig.lobby.tables.by_name) == {"main", "main paused 1"}


def test_the_pause_and_a_held_move_last_through_a_restart(tmp_path):
    with locked_store(tmp_path, lambda: 1000) as store:
        rig, guests = four(store)
        move = rig.mover.prompt["legal"][0]
        guests[0].say("pause", seconds=600)
        rig.mover.move()
    with locked_store(tmp_path, lambda: 1100) as store:
        rig = Rig(store, **SETTINGS)
        ann, *_ = [rig.resume(guest) for guest in guests]
        assert (ann.table["paused_by"], ann.table["pause_ends_in"]) == ("A", 500)
        rig.wait(499)
        assert (rig.mover, rig.moves) == (None, {})
        rig.wait(1)
        assert list(rig.moves.values()) == [[move]]


def test_a_store_of_format_3_opens_with_its_pause(tmp_path):
    with closing(sqlite3.connect(tmp_path / STORE_FILE)) as db:
        db.executescript((ROOT / "tests/data/store-3.sql").read_text("utf-8"))
    with locked_store(tmp_path, lambda: 1100) as store:
        rig = Rig(store, **SETTINGS)
        table = rig.join("W", watch=True).table
        assert (table["paused_by"], table["pause_ends_in"]) == ("A", 500)
        assert rig.lobby.tables.find("main").held_move
