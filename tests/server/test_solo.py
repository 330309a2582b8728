"""A player's own table against bots."""

import pytest

from nlk_net.text import BadName, clean_name
from nlk_server.settings import Limits
from nlk_server.store.export import finished_games
from tests.support.lobby import admin, member
from tests.support.rig import Rig


def test_it_deals_at_once_has_no_clock_and_ignores_table_and_watch():
    rig = Rig(turn_seconds=60)
    ann = rig.join("Ann", solo=True, table="\x1b", watch=True, rules={"take": "all"})
    assert [seat.get("level") for seat in ann.table["players"]] == [*["normal"] * 3, None]
    assert (ann.table["solo"], ann.table["size"], ann.table["owner"]) == (True, 4, "Ann")
    rig.wait(3600)
    assert not ann.table["playing"]
    ann.say("ready")
    prompt = ann.prompt
    rig.wait(3600)
    assert (ann.prompt, "seconds" in prompt, ann.table["rules"]["take"]) == (prompt, False, "all")
    assert ann.say("join", solo=True) == ann.say("join", table=ann.table["table"]) == []
    assert ann.refused("join") == "bad_message"


@pytest.mark.parametrize(("change", "seats"), [({"players": 6}, 6), ({"any_size": True}, 4)])
def test_its_player_can_change_it_and_bots_fill_the_free_seats(change, seats):
    ann = Rig().join("Ann", solo=True)
    ann.say("remove_bot")
    ann.say("configure", match=2, **change)
    ann.say("ready")
    assert (ann.table["playing"], len(ann.names), ann.table["match"]) == (True, seats, 2)


def test_only_the_operator_can_find_it():
    rig = Rig(admin_token="operator")
    ann, bob = rig.join("Ann", solo=True), rig.hello("Bob")
    name = ann.table["table"]
    with pytest.raises(BadName):
        clean_name(name)
    assert bob.refused("join", table=name, watch=True) == "bad_message"
    (listed,), (named,) = bob.say("list_tables"), bob.say("list_tables", table=name)
    assert ([table["table"] for table in listed["tables"]], listed["total"]) == (["main"], 1)
    assert named["tables"] == []
    assert [row[0] for row in admin(rig, "tables")] == ["main", name]
    admin(rig, "close", name)
    assert ann.last("left")["reason"] == "closed"
    ann.say("join", solo=True)
    admin(rig, "kick", "Ann")
    assert ann.refused("join", solo=True) == "kicked"


def test_its_game_waits_through_a_restart_and_is_stored_but_counts_nowhere(start, tmp_path):
    rig = start(turn_seconds=60)
    ann = member(rig, "Ann")
    ann.say("join", solo=True)
    ann.say("ready")
    turn = ann.prompt["turn"]
    ann.drop()
    rig.wait(3600)
    rig = start(days=0.24, turn_seconds=60)
    rig.wait(600)
    ann = member(rig, "Ann")
    assert (ann.table["solo"], ann.prompt["turn"]) == (True, turn)
    rig.play()
    while ann.events("ended")[-1].get("loser") != ann.table["seat"]:
        ann.say("ready")
        rig.play()
    assert ann.table["players"][ann.table["seat"]]["losses"] == 1
    games = len(ann.events("ended"))
    for all_time in (False, True):
        assert ann.say("get_standings", all_time=all_time)[0]["players"] == []
    ann.say("leave")
    ann.say("join")
    assert ann.table["players"][ann.table["seat"]]["losses"] == 0
    assert len(rig.resume(ann).last("welcome")["results"]) == min(games, 10)
    assert len(list(finished_games(tmp_path))) == games


def test_they_cost_friends_no_table_and_the_longest_unattended_makes_room():
    rig = Rig(limits=Limits(tables=2))
    ann, bob = rig.seat("AB", solo=True)
    assert rig.hello("C").refused("join", solo=True) == "too_many_tables"
    friend = rig.join("Friend", table="den", ready=True)
    for guest in (friend, bob, ann):
        guest.drop()
        rig.wait(1)
    assert rig.join("D", solo=True).table["solo"]
    kept = ["table" in rig.resume(guest).last("welcome") for guest in (friend, bob, ann)]
    assert kept == [True, False, True]


def test_one_address_pushes_out_only_its_own():
    rig = Rig(limits=Limits(tables=4))
    ann = rig.join("Ann", solo=True, ready=True, source="192.0.2.1")
    ann.drop()
    for number in range(9):
        rig.wait(1)
        rig.join(f"p{number}", solo=True, source="192.0.2.2").drop()
    assert rig.resume(ann).prompt
