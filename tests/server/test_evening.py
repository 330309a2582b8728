"""Speakers, reactions, what was played for a player, and what a table tells between games."""

import pytest

from nlk_net.protocol.limits import REACTIONS
from tests.support.rig import Rig


def test_the_speakers_are_the_watchers_who_are_here_and_have_chatted():
    rig = Rig()
    ann = rig.join("Ann")
    watchers = rig.seat("abcdefghijkl", ready=False, watch=True)
    for guest in (*watchers[:-1], watchers[0], ann):
        guest.say("chat", text="hi")
    assert ann.table["speakers"] == list("akjihgfedc")
    watchers[0].drop()
    watchers[10].say("leave")
    assert ann.table["speakers"] == list("jihgfedcb")


def test_reactions_have_their_own_rate_obey_muting_and_are_not_kept():
    rig = Rig()
    ann, bob = rig.seat("AB", ready=False)
    for text in REACTIONS[:3]:
        bob.say("chat", text=text)
    assert bob.refused("chat", text=REACTIONS[3]) == "too_much_chat"
    bob.say("chat", text="👏👏")
    rig.wait(2)
    bob.say("chat", text=REACTIONS[4])
    assert bob.refused("chat", text=REACTIONS[5]) == "too_much_chat"
    assert [said["text"] for said in ann.all("chat")] == [*REACTIONS[:3], "👏👏", REACTIONS[4]]
    ann = rig.resume(ann)
    assert [line["text"] for line in ann.last("recent_chat")["lines"]] == ["👏👏"]
    rig.wait(9)
    ann.say("mute", name="B", muted=True)
    assert bob.refused("chat", text=REACTIONS[0]) == "muted"


def test_a_replay_says_from_where_the_host_played_until_the_player_moves(start):
    rig = start(turn_seconds=60)
    ann = rig.join("Ann", ready=True)
    ann.move()
    ann = rig.resume(ann)
    assert "stood_in" not in ann.last("events")
    first = len(ann.events())
    rig.wait(60)
    rig = start(turn_seconds=60)
    ann = rig.resume(ann)
    assert ann.last("events")["stood_in"] == first
    assert "stood_in" not in rig.join("W", watch=True).last("events")
    ann.move()
    assert "stood_in" not in start().resume(ann).last("events")


def test_it_comes_with_a_game_that_ended_meanwhile(start):
    rig = start()
    ann, bob = rig.seat("AB", ready=False)
    for guest in (ann, bob):
        guest.say("ready")
    rig.play(until=lambda: bob.prompt)
    first = len(bob.events())
    bob.drop()
    rig.wait(30)
    rig.play()
    replay = start().resume(bob).last("events")
    assert (replay["events"][-1]["type"], replay["stood_in"]) == ("ended", first)


@pytest.mark.parametrize("ladder", [False, True])
def test_one_table_is_listed_by_name_with_how_many_people_are_ready(ladder):
    rig = Rig(ladder=ladder, bots=1)
    rig.join("Ann", ready=True)
    rig.join("Bob")
    rig.program("Bot")
    rig.join("Cid", table="den")
    learner = rig.connect()
    (listed,) = learner.say("list_tables", table=" MAIN")
    assert [(table["table"], table["ready"]) for table in listed["tables"]] == [("main", 1)]
    assert listed.get("ladder", False) == ladder
    assert learner.say("list_tables")[0].get("ladder", False) == ladder
    for name in ("nowhere", "ladder", "\x1b"):
        assert learner.say("list_tables", table=name)[0]["total"] == 0


@pytest.mark.parametrize("table", ["main", "ladder"])
def test_nobody_dozes_once_the_game_is_over(table):
    rig = Rig(players=4, bots=3, ladder=True, turn_seconds=5)
    ann = rig.join("Ann", table=table, ready=True)
    rig.wait(60)
    assert ann.events("ended")
    dozing = [
        message["playing"]
        for message in ann.all("table")
        if any(seat.get("dozing") for seat in message["players"])
    ]
    assert dozing == [True]
    assert not any(seat.get("dozing") for seat in ann.table["players"])
    ann.say("ready")
    rig.wait(3)
    assert ann.prompt
    assert not any(seat.get("dozing") for seat in ann.table["players"])


def test_a_new_match_is_dealt_with_no_standings_but_the_seats_keep_their_losses():
    rig = Rig(players=4, bots=3, match=1)
    ann = rig.join("Ann")
    while "match_loser" not in ann.table:
        ann.say("ready")
        rig.play()
    ann.say("ready")
    assert not {"standings", "match_loser"} & set(ann.table)
    assert sum(seat["losses"] for seat in ann.table["players"]) == 1
