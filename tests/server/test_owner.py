"""No member can spoil a table."""

import logging

import pytest

from nlk_net.sharing import OPERATOR
from tests.support.rig import Rig

OWNERS = [
    ("lock", {"locked": True}),
    ("kick", {"name": "C"}),
    ("mute", {"name": "C"}),
    ("start", {}),
]


def four(ready=False, **settings):
    rig = Rig(**{"players": 4, "turn_seconds": 60, **settings})
    return rig, rig.seat("ABCD", ready=ready)


def test_the_first_person_owns_the_table_and_it_passes_on():
    rig = Rig()
    bot = rig.hello("Bot", bot=True)
    bot.say("join")
    assert bot.table["owner"] == "Bot"
    ann, bob = rig.seat("AB", ready=False)
    ann.say("lock", locked=True)
    ann.drop()
    assert bot.table["owner"] == "A"
    rig.wait(30)
    assert (rig.resume(ann).table["owner"], bot.table["locked"]) == ("B", True)
    bob.say("leave")
    assert bot.table["owner"] == "A"


def test_the_operator_owns_their_table_and_cannot_be_kicked():
    rig = Rig(players=4, bots=3)
    ann = rig.join("Ann", ready=True)
    rig.join("Host", source=OPERATOR)
    assert ann.refused("kick", name="Host") == "bad_message"
    rig.play()
    assert ann.table["owner"] == "Host"


@pytest.mark.parametrize(("kind", "fields"), OWNERS)
def test_only_the_owner_may(kind, fields):
    rig, (_, bob, *_) = four()
    assert bob.refused(kind, **fields) == "not_owner"
    assert rig.join("W", watch=True).refused(kind, **fields) == "not_owner"


def test_only_the_owner_changes_a_locked_table():
    _, (ann, bob, *_) = four(players=9)
    bob.say("add_bot")
    ann.say("lock", locked=True)
    for kind in ("add_bot", "remove_bot", "configure"):
        assert bob.refused(kind) == "not_owner"
    ann.say("configure", players=5)
    ann.say("lock", locked=False)
    bob.say("remove_bot")
    assert (bob.table["size"], len(bob.names), "locked" in bob.table) == (5, 4, False)


def test_a_kicked_player_stays_connected_and_cannot_just_come_back():
    rig, (ann, bob, *_) = four(ready=True)
    assert ann.refused("kick", name="A") == ann.refused("kick", name="Z") == "bad_message"
    ann.say("kick", name="b")
    assert (bob.last("left")["reason"], bob.closed) == ("kicked", False)
    rig.play()
    assert ann.events("ended")
    bob = rig.resume(bob)
    assert bob.refused("join") == bob.refused("join", watch=True) == "kicked"
    assert rig.hello("B").refused("join") == "kicked"
    assert bob.say("join", table="den")[0]["table"] == "den"
    rig.wait(1800)
    assert rig.join("B").table["table"] == "main"


@pytest.mark.parametrize("shared", [False, True])
def test_a_kick_bars_newcomers_from_that_address_unless_a_friend_shares_it(shared):
    rig = Rig()
    ann = rig.join("Ann", source="192.0.2.1" if shared else "192.0.2.2")
    rig.join("Pest", source="192.0.2.1")
    ann.say("kick", name="Pest")
    assert (rig.hello("Other", "192.0.2.1").say("join")[0].get("code") == "kicked") != shared


def test_a_mute_outlasts_leaving_and_spares_a_namesake():
    rig = Rig()
    ann, first, second = rig.seat(["Ann", "Sam", "Sam"], ready=False)
    rig.wait(1)
    ann.say("mute", name="Sam 2", muted=True)
    second.say("leave")
    second.say("join")
    assert (second.refused("chat", text="hi"), ann.table["muted"]) == ("muted", ["Sam 2"])
    first.say("chat", text="hi")
    ann.say("mute", name="Sam 2", muted=False)
    second.say("chat", text="sorry")
    assert [said["name"] for said in ann.all("chat")] == ["Sam", "Sam 2"]


@pytest.mark.parametrize("size", [None, 6])
def test_start_deals_at_once_without_the_unready(size):
    _, (ann, bob, cid, _) = four(players=size)
    bob.say("ready")
    ann.say("start")
    assert (ann.table["playing"], cid.table["queue"]) == (True, ["C", "D"])
    assert (ann.names[:3], len(ann.names)) == (["A", "B", "Badger"], size or 4)
    assert ann.refused("start") == "bad_message"


def test_a_change_is_named_and_logged_and_the_deal_waits_five_seconds(caplog):
    caplog.set_level(logging.INFO)
    rig, (*others, pest) = four()
    for guest in others:
        guest.say("ready")
    pest.say("configure", rules={"take": "all"})
    pest.say("ready")
    others[0].say("start")
    assert (others[0].table["changed_by"], others[0].table["starts_in"]) == ("D", 5)
    rig.wait(4.9)
    assert not pest.table["playing"]
    rig.wait(0.1)
    assert pest.table["playing"]
    assert "D sets table main to players=4 match=none take=all." in caplog.text


def test_alone_with_bots_a_change_delays_nothing():
    ann = Rig(players=4, bots=3).join("Ann")
    ann.say("configure", rules={"take": "all"})
    ann.say("ready")
    assert ann.table["playing"]


def test_an_empty_change_is_no_change():
    rig, (*_, pest) = four(ready=True, players=None)
    rig.wait(2)
    assert (
        pest.say("configure")
        == pest.say("configure", any_size=True, rules={"take": "unbeaten"})
        == []
    )
    rig.wait(1)
    assert pest.table["playing"]


@pytest.mark.parametrize("deed", ["two idle", "rejoins", "enlarges", "wavers"])
def test_nobody_holds_up_the_deal_for_more_than_a_timer_that_all_see(deed):
    rig, (ann, bob, cid, pest) = four(players=None if deed == "wavers" else 4)
    if deed == "enlarges":
        pest.say("configure", players=9)
        pest.say("ready")
    for guest in (ann, bob) if deed == "two idle" else (ann, bob, cid):
        guest.say("ready")
    assert pest.table["wait_ends_in"] == 120
    for _ in range(59):
        rig.wait(2)
        for kind in {"rejoins": ["leave", "join"], "wavers": ["ready", "unready"]}.get(deed, []):
            pest.say(kind)
    assert not ann.table["playing"]
    rig.wait(2)
    assert ann.table["playing"]
    assert "wait_ends_in" not in ann.table


def test_an_owner_who_makes_room_for_more_friends_is_not_hurried():
    rig, guests = four()
    guests[0].say("configure", players=6)
    for guest in guests:
        guest.say("ready")
    rig.wait(1000)
    assert not guests[0].table["playing"]


def test_a_waiting_person_is_seated_before_a_bot_and_a_plain_join_is_refused():
    rig, (ann, bob, *_) = four(bots=2)
    bot = rig.hello("Bot", bot=True)
    bot.say("join", wait=True)
    rig.join("Late", wait=True)
    assert rig.hello("Old").refused("join") == "table_full"
    bob.say("leave")
    assert (ann.names, ann.table["queue"]) == (["A", "C", "D", "Late"], ["Bot"])


def test_the_queue_has_an_end():
    rig, _ = four()
    for number in range(18):
        rig.join(f"p{number}", wait=True)
    assert rig.hello("X").refused("join", wait=True) == "table_full"


def play_game(rig, guests):
    for guest in guests:
        guest.say("ready")
    rig.wait(5)
    rig.play()


def test_a_match_ends_with_final_standings_and_the_next_starts_from_nothing():
    rig, guests = four(match=2)
    ann = guests[0]
    while "match_loser" not in ann.table:
        play_game(rig, guests)
    *others, last = ann.table["standings"]
    assert (last["name"], last["losses"]) == (ann.table["match_loser"], 2)
    assert all(
        other["losses"] < 2 and other["games"] == len(ann.events("ended")) for other in others
    )
    play_game(rig, guests)
    assert ({row["games"] for row in ann.table["standings"]}, ann.table["match"]) == ({1}, 2)
    ann.say("configure", no_match=True)
    assert "match" not in ann.table


def test_the_standings_keep_a_loser_who_quits():
    rig, guests = four()
    play_game(rig, guests)
    loser = guests.pop(guests[0].events("ended")[0]["loser"])
    loser.say("leave")
    assert guests[0].table["standings"][-1] == {
        "name": loser.last("welcome")["name"],
        "games": 1,
        "losses": 1,
    }
