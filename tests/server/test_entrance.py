"""A shared host lets in only those who have its link's key."""

import re

import msgspec
import pytest

from nlk_client.connection.account import prove
from nlk_net.protocol.replies import Challenge
from nlk_server.lobby.password import GUESSES
from nlk_server.store.store import locked_store
from tests.support.lobby import admin, device, outcome
from tests.support.rig import Rig

SHARED = {"shared": True, "admin_token": "operator"}


def shared(**settings):
    rig = Rig(**SHARED | settings)
    rig.lobby.admin.links = lambda: [f"https://a.test/#{rig.lobby.entrance.key}"]
    return rig, rig.lobby.entrance.key


def seated(rig, name, key, source="loopback"):
    guest = rig.hello(name, source, password=key)
    guest.say("join")
    return guest


def new_key(rig):
    return admin(rig, "new-link")[0][0].partition("#")[2]


@pytest.mark.parametrize("offer", [None, "wrong", "0" * 32])
def test_a_stranger_gets_in_nowhere_and_sees_no_name(offer):
    rig, key = shared()
    assert re.fullmatch("[0-9a-f]{32}", key)
    ann = seated(rig, "Ann", key)
    strangers = [
        rig.hello("Ann", password=offer),
        rig.hello("Eve", password=offer, token=ann.token),
        rig.hello("Eve", password=offer, account=True),
        device(rig, "Ann", b"Eve's", password=offer, check_name=True),
        device(rig, "Ann", b"Eve's", password=offer, ask_operator=True),
    ]
    for request in ("list_tables", "get_standings"):
        strangers.append(rig.connect())
        strangers[-1].say(request, password=offer)
    for stranger in strangers:
        assert stranger.closed
        assert (outcome(stranger), stranger.heard[-1]["needs"]) == ("wrong_password", "link")
        assert "Ann" not in str(stranger.heard)


def test_the_password_works_too_and_guesses_at_it_do_not_hold_back_the_key():
    rig, key = shared(password="szia")
    assert outcome(rig.hello("Ann", password="szia")) == "Ann"
    assert rig.hello("Eve").last("error")["needs"] == "link_or_password"
    guesses = [outcome(rig.hello("Eve", password="guess")) for _ in range(GUESSES + 1)]
    assert guesses[-2:] == ["wrong_password", "too_many_guesses"]
    assert outcome(rig.hello("Bob", password=key)) == "Bob"


def test_an_old_key_lets_back_those_who_are_inside_and_nobody_else():
    rig, old = shared()
    ann, bob = seated(rig, "Ann", old), device(rig, "Bob", b"Bob's", password=old)
    bob.drop()
    new = new_key(rig)
    assert new != old
    assert ann.all("key_replaced")
    assert not ann.closed
    assert new not in str(ann.heard)
    back = rig.hello("Ann", password=old, token=ann.token)
    assert (outcome(back), back.names) == ("Ann", ["Ann"])
    assert back.all("key_replaced")
    assert outcome(device(rig, "Bob", b"Bob's", password=old)) == "Bob"
    refused = [
        rig.hello("Eve", password=old),
        device(rig, "Eve", b"Eve's", password=old),
        device(rig, "Bob", b"Bob's", password=old),  # Bob is connected, so this would be a guest.
        device(rig, "Ann", b"Eve's", password=old, ask_operator=True),
    ]
    assert {outcome(each) for each in refused} == {"wrong_password"}
    assert rig.connect().refused("list_tables", password=old) == "wrong_password"
    assert outcome(rig.hello("Cleo", password=new)) == "Cleo"


@pytest.mark.parametrize("replace_first", [False, True])
@pytest.mark.parametrize("way", ["owner", "kick", "kick when at no table", "ban"])
def test_an_old_key_does_not_let_back_somebody_who_was_removed(way, replace_first):
    rig, old = shared()
    ann, eve = seated(rig, "Ann", old), seated(rig, "Eve", old, "203.0.113.9")
    if replace_first:
        new = new_key(rig)
    if way == "owner":
        ann.say("kick", name="Eve")
    else:
        if way == "kick when at no table":
            eve.say("leave")
        admin(rig, way.split()[0], "Eve")
    if not replace_first:
        eve = rig.hello("Eve", "203.0.113.10", password=old, token=eve.token)
        assert outcome(eve) == "Eve"
        new = new_key(rig)
    eve.say("list_tables")
    assert eve.closed
    assert not eve.all("tables")
    again = {"source": "203.0.113.11", "token": eve.token}
    assert outcome(rig.hello("Eve", password=old, **again)) == "wrong_password"
    assert outcome(rig.hello("Eve", password=new, **again)) == "Eve"


def test_the_keys_and_who_is_inside_outlast_a_restart_and_a_new_evening(tmp_path):
    with locked_store(tmp_path) as store:
        rig, old = shared(store=store)
        ann = seated(rig, "Ann", old)
        new = new_key(rig)
    with locked_store(tmp_path) as store:
        rig, key = shared(store=store)
        assert key == new
        assert outcome(rig.hello("Ann", password=old, token=ann.token)) == "Ann"
        assert outcome(rig.hello("Eve", password=old)) == "wrong_password"
    with locked_store(tmp_path) as store:
        store.set_aside()
        assert shared(store=store)[1] == new
    with locked_store(tmp_path) as store:
        rig = Rig(store, password="szia")
        assert outcome(rig.hello("Eve", password=new)) == "wrong_password"


def test_a_player_from_before_the_host_was_shared_is_not_inside(tmp_path):
    with locked_store(tmp_path) as store:
        eve = Rig(store).join("Eve")
    with locked_store(tmp_path) as store:
        rig, old = shared(store=store)
        new_key(rig)
        assert outcome(rig.hello("Eve", password=old, token=eve.token)) == "wrong_password"


def test_a_forwarded_connection_can_neither_forward_again_nor_be_the_operator():
    rig = Rig(gateway_key="gateway", admin_token="operator")
    visitor = rig.connect()
    visitor.say("forward", key="gateway", address="203.0.113.9")
    assert visitor.refused("forward", key="gateway", address="127.0.0.1") == "bad_message"
    assert visitor.refused("admin", token="operator", action="players") == "bad_message"


def test_a_challenge_that_was_open_does_not_outlast_the_key():
    rig, key = shared()
    eve = rig.hello("Eve", password=key, account=True)
    asked = eve.last("challenge")
    new_key(rig)
    proof = prove(b"Eve's", "Eve", Challenge(asked["host"], asked["nonce"]), "")
    eve.say("prove", **msgspec.structs.asdict(proof))
    assert outcome(eve) == "wrong_password"
