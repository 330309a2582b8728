"""Who removed whom, undoing it, and the door at which newcomers wait meanwhile."""

import pytest

from nlk_net.sharing import OPERATOR
from nlk_server.settings import Limits
from tests.support.lobby import admin
from tests.support.rig import Rig


def after_a_kick(rig=None):
    rig = rig or Rig(players=4, bots=2, admin_token="operator")
    olga, cid, bob = rig.seat(["Olga", "Cid", "Bob"], ready=False)
    olga.say("kick", name="Bob")
    return rig, olga, cid, bob


def test_the_first_table_without_a_player_says_who_removed_them():
    rig, olga, cid, _ = after_a_kick()
    with_kick = [table for table in cid.all("table") if "kicked" in table]
    assert "Bob" in [seat["name"] for seat in cid.all("table")[-2]["players"]]
    assert (with_kick, cid.table["kicked"]) == ([cid.table], [{"name": "Bob", "by": "Olga"}])
    rig.wait(60)
    admin(rig, "kick", "Cid")
    assert olga.refused("admit", name="Cid") == olga.refused("admit", name="Z") == "bad_message"
    rig.wait(1740)
    assert olga.table["kicked"] == [{"name": "Cid"}]


def test_the_owner_undoes_one_kick_and_the_other_holds():
    _, olga, cid, bob = after_a_kick()
    assert cid.refused("admit", name="Bob") == "not_owner"
    olga.say("kick", name="Cid")
    olga.say("admit", name="bob")
    bob.say("join")
    assert ("seat" in bob.table, cid.refused("join")) == (True, "kicked")


def test_a_newcomer_at_the_door_hears_and_does_nothing_until_let_in():
    rig, olga, cid, _ = after_a_kick()
    eve = rig.join("Eve", ready=True)
    assert (olga.table["at_door"], "queue" in eve.table) == (["Eve"], False)
    for guest in (olga, cid):
        guest.say("ready")
    olga.say("chat", text="Who is that?")
    eve = rig.resume(eve)
    rig.mover.move()
    cid.say("chat", text="No idea")
    for kind in ("chat", "add_bot", "back", "pause"):
        assert eve.refused(kind, text="hi") == "bad_message"
    assert eve.say("get_view") == [{"type": "view"}]
    assert {message["type"] for message in eve.heard} == {"welcome", "table", "error", "view"}
    olga.say("admit", name="Eve")
    assert (eve.table["queue"], "at_door" in eve.table) == (["Eve"], False)
    assert eve.events() == olga.events()
    eve.say("leave")
    eve.say("join")
    assert eve.table["queue"] == ["Eve"]


def test_a_watcher_is_let_in_to_watch_and_another_is_turned_away():
    rig, olga, *_ = after_a_kick()
    eve, pest = rig.join("Eve", watch=True), rig.join("Pest")
    olga.say("kick", name="Pest")
    olga.say("admit", name="Eve")
    assert (pest.last("left")["reason"], pest.refused("join")) == ("kicked", "kicked")
    assert (eve.table["watchers"], "at_door" in eve.table) == (1, False)


@pytest.mark.parametrize("way", ["time", "undone", "owners leave", "owners away", "a program"])
def test_the_door_opens_by_itself(way):
    rig, olga, cid, _ = after_a_kick()
    if way == "a program":
        rig.hello("Bot", "192.0.2.1", bot=True).say("join")
    eve = rig.join("Eve", ready=True)
    rig.wait(1000)
    assert eve.table["at_door"] == ["Eve"]
    if way == "time":
        rig.wait(800)
    elif way == "undone":
        olga.say("admit", name="Bob")
    elif way == "owners away":
        olga.drop()
        cid.drop()
        rig.wait(119)
        assert eve.table["at_door"] == ["Eve"]
        rig.wait(1)
    else:
        olga.say("leave")
        assert eve.table["at_door"] == ["Eve"]
        cid.say("leave")
    assert ("seat" in eve.table, "at_door" in eve.table) == (True, False)


def test_who_is_no_newcomer():
    rig, olga, cid, _ = after_a_kick()
    cid.say("leave")
    cid.say("join")
    rig.join("Far", source="192.0.2.1")
    rig.join("Host", source=OPERATOR)
    assert olga.names == ["Olga", "Cid", "Far", "Host"]


def test_the_door_has_an_end_and_whoever_drops_gives_up_their_place():
    rig, olga, *_ = after_a_kick()
    first, *_ = rig.seat("abcdefghij", ready=False)
    assert rig.hello("k").refused("join") == "table_full"
    first.drop()
    assert olga.table["at_door"] == list("bcdefghij")
    assert "table" not in rig.resume(first).last("welcome")


def test_somebody_for_whom_no_room_is_left_is_told_so():
    rig, olga, *_ = after_a_kick(Rig(limits=Limits(watchers=1)))
    eve = rig.join("Eve", watch=True)
    rig.join("Far", watch=True, source="192.0.2.1")
    olga.say("admit", name="Eve")
    assert (eve.last("error")["code"], "at_door" in olga.table) == ("too_many_watchers", False)


def test_a_restart_keeps_the_kick_and_opens_no_door(start):
    rig, olga, cid, bob = after_a_kick(start())
    eve = rig.join("Eve")
    cid.say("leave")
    rig = start()
    olga, cid, bob, eve = map(rig.resume, (olga, cid, bob, eve))
    for guest in (cid, eve):
        guest.say("join")
    assert (olga.table["at_door"], "seat" in cid.table) == (["Eve"], True)
    olga.say("admit", name="Bob")
    bob.say("join")
    assert olga.names == ["Olga", "Cid", "Eve", "Bob"]


@pytest.mark.parametrize(("kind", "tried"), [("kick", "join"), ("mute", "chat")])
def test_a_name_that_differs_by_its_number_is_somebody_else(kind, tried):
    rig = Rig()
    olga, _ = rig.seat(["Olga", "Guest 1"], ready=False)
    olga.say(kind, name="Guest 1", muted=True)
    other, again = (rig.join(name, source="192.0.2.1") for name in ("Guest 2", "Guest 1"))
    assert other.say("chat", text="hi")[0]["type"] == "chat"
    assert again.refused(tried, text="hi") == {"kick": "kicked", "mute": "muted"}[kind]


def test_a_taken_name_with_a_number_gets_a_higher_one():
    rig = Rig()
    asked = ["Anna", "Anna", "Anna 2", "Anna 2", "Agent 007", "Agent 007"]
    given = [rig.hello(name).last("welcome")["name"] for name in asked]
    assert given == ["Anna", "Anna 2", "Anna 3", "Anna 4", "Agent 007", "Agent 007 2"]


def test_a_restart_lifts_no_kick_from_somebody_who_came_back_as_a_new_player(start):
    rig = start()
    olga = rig.join("Olga")
    rig.join("Bob", source="192.0.2.1")
    olga.say("kick", name="Bob")
    rig.wait(1)
    disguised = rig.hello("Eve", source="192.0.2.1")
    assert disguised.refused("join") == "kicked"
    rig = start()
    rig.resume(olga)
    assert rig.hello("Eve", source="192.0.2.1", token=disguised.token).refused("join") == "kicked"
