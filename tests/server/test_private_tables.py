"""Without its key, nobody joins a private table, watches it or learns of it."""

import pytest

from nlk_server.lobby.registry import PAUSED_GAME_SECONDS
from nlk_server.store.store import locked_store
from tests.support.lobby import admin
from tests.support.rig import Rig

KEY = "0123456789abcdef" * 2
DEN = {"table": "den", "key": KEY}


def listed(rig, **fields):
    (reply,) = rig.connect().say("list_tables", **fields)
    assert reply["total"] == len(reply["tables"])
    return [(table["table"], table["names"]) for table in reply["tables"]]


@pytest.mark.parametrize("name", ["den", "main", "ladder"])
def test_a_private_table_shows_to_nobody_even_under_its_own_name(name):
    rig = Rig(ladder=True)
    before = listed(rig), listed(rig, table=name)
    ann = rig.join("Ann", table=name, key=KEY)
    assert (listed(rig), listed(rig, table=name)) == before
    assert (ann.table["table"], ann.table["key"]) == (name, KEY)
    for stranger in (
        rig.join("Eve", table=name),
        rig.join("Fay", table=name, watch=True),
        rig.join("Gus", table=name, key="f" * 32),
    ):
        assert "Ann" not in str(stranger.heard)
    assert rig.join("Bob", table="any name", key=KEY).names == ["Ann", "Bob"]
    assert listed(rig, key=KEY) == [(name, ["Ann", "Bob"])]
    assert ann.say("join", **DEN) == []


def test_the_hosts_own_name_for_it_leads_nowhere_and_the_operator_can_close_it():
    rig = Rig(admin_token="operator")
    ann = rig.join("Ann", **DEN)
    own_name = admin(rig, "tables")[1][0]
    assert KEY not in own_name
    assert rig.hello("Eve").refused("join", table=own_name) == "bad_message"
    assert listed(rig, table=own_name) == []
    admin(rig, "close", own_name)
    assert ann.last("left") == {"type": "left", "table": "den", "reason": "closed"}


@pytest.mark.parametrize("key", ["secret", KEY.upper(), KEY + "\n", KEY[:-1]])
def test_a_key_that_could_be_guessed_or_is_mistyped_is_refused(key):
    (error,) = Rig().hello("Ann").say("join", key=key)
    assert "32 random hexadecimal digits" in error["message"]


def test_the_key_leads_to_a_private_table_after_a_restart_and_after_it_has_closed(tmp_path):
    with locked_store(tmp_path) as store:
        ann = Rig(store).join("Ann", **DEN)
    with locked_store(tmp_path) as store:
        rig = Rig(store)
        ann = rig.resume(ann)
        assert (ann.last("welcome")["table"], ann.table["key"]) == ("den", KEY)
        assert listed(rig) == [("main", [])]
        ann.say("leave")
        assert listed(rig, key=KEY) == []
        assert rig.join("Bob", **DEN).table["key"] == KEY
        assert listed(rig) == [("main", [])]


def test_an_abandoned_game_that_is_moved_aside_stays_private():
    rig = Rig()
    players = rig.seat("ABCD", players=4, **DEN)
    for player in players:
        player.drop()
    eve = rig.join("Eve", wait=True, **DEN)
    rig.wait(PAUSED_GAME_SECONDS + 1)
    assert (eve.names, eve.table["key"]) == (["Eve"], KEY)
    back = rig.resume(players[0])
    assert (back.table["playing"], back.table["key"]) == (True, KEY)
    assert listed(rig) == [("main", [])]


def test_the_operators_kick_holds_when_the_table_is_made_again():
    rig = Rig(admin_token="operator")
    eve = rig.join("Eve", **DEN)
    admin(rig, "kick", "Eve")
    assert eve.refused("join", table="other", key=KEY) == "kicked"
