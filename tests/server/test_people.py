"""A table belongs to its people, however eager the programs at it are."""

import pytest

from nlk_server.store.store import locked_store
from tests.support.rig import Rig


def mixed(store=None, **settings):
    """Return a table of two people, a program that is ready, and a house bot."""
    rig = Rig(store, **{"players": 4, "bots": 1, "turn_seconds": 60, **settings})
    ann, bob = rig.seat(["Ann", "Bob"], ready=False)
    return rig, rig.program("Bot"), ann, bob


def play_game(rig, *guests):
    for guest in guests:
        guest.say("ready")
    rig.play()


def in_a_match(store=None):
    """Return such a table after the first game of a match, with house bots for freed seats."""
    rig, program, ann, bob = mixed(store, bots=3, match=5)
    play_game(rig, ann, bob)
    program.say("ready")
    return rig, program, ann, bob


def games(guest):
    return {row["name"]: row["games"] for row in guest.table.get("standings", [])}


def test_a_programs_ready_starts_no_timer_and_a_persons_does():
    rig, program, ann, bob = mixed()
    rig.wait(3600)
    assert (ann.names, ann.table["owner"]) == (["Badger", "Ann", "Bob", "Bot"], "Ann")
    assert not any("wait_ends_in" in table for table in program.all("table"))
    ann.say("ready")
    assert bob.table["wait_ends_in"] == 120
    ann.say("unready")
    rig.wait(3600)
    assert "wait_ends_in" not in bob.table
    assert "seat" in bob.table


def test_programs_alone_go_on_without_an_unready_program():
    rig = Rig(players=4, bots=2, turn_seconds=60)
    program = rig.program("Bot")
    rig.program("Idler", ready=False)
    rig.join("Watcher", watch=True)
    rig.wait(120)
    assert (program.table["playing"], program.table["queue"]) == (True, ["Idler"])


def test_a_person_in_the_queue_owns_a_table_of_programs_which_waits_for_them():
    rig = Rig(players=4, turn_seconds=60)
    programs = [rig.program(name) for name in "ABCD"]
    ann = rig.join("Ann", wait=True)
    assert ann.table["owner"] == "Ann"
    rig.play()
    for program in programs:
        program.say("ready")
    rig.wait(3600)
    assert (ann.table["playing"], ann.table["awaited"]) == (False, ["Ann"])
    ann.say("kick", name="D")
    ann.say("ready")
    assert ann.events("dealt")[-1]["names"] == ["A", "B", "C", "Ann"]


def test_those_who_lost_their_seats_are_waited_for_when_the_others_have_left():
    rig, program, ann, bob = mixed(bots=3)
    ann.say("start")
    rig.play()
    ann.say("leave")
    program.say("ready")
    rig.wait(3600)
    assert (bob.table["playing"], bob.table["owner"]) == (False, "Bob")
    assert bob.table["awaited"] == ["Bob"]
    bob.say("start")
    assert "Bob" in bob.events("dealt")[-1]["names"]


def test_a_program_does_not_take_the_seat_of_a_person_who_has_just_dropped():
    rig = Rig(players=4, turn_seconds=60)
    ann, *_ = rig.seat("ABCD", ready=False)
    program = rig.program("Bot")
    ann.drop()
    rig.wait(29)
    assert "seat" not in program.table
    assert rig.resume(ann).table["seat"] == 0


@pytest.mark.parametrize("gets_ready", [False, True])
@pytest.mark.parametrize("clock", [0, 60])
def test_a_start_that_warns_gives_the_unready_a_moment(clock, gets_ready):
    rig, _, ann, bob = mixed(turn_seconds=clock, players=5)
    ann.say("start", warn=True)
    assert bob.table["wait_ends_in"] == 15
    rig.wait(14)
    assert not bob.table["playing"]
    if gets_ready:
        bob.say("ready")
    else:
        rig.wait(1)
    assert (bob.table["playing"], "seat" in bob.table) == (True, gets_ready)


def test_whoever_takes_their_ready_back_just_before_the_deal_is_warned_too():
    rig, _, ann, bob = mixed()
    bob.say("ready")
    ann.say("configure", rules={"take": "all"})
    ann.say("start", warn=True)
    bob.say("unready")
    assert ("seat" in bob.table, bob.table["wait_ends_in"]) == (True, 15)
    rig.wait(15)
    assert (bob.table["playing"], bob.table["queue"]) == (True, ["Bob"])


def test_a_match_waits_between_games_for_people_who_are_away():
    rig, program, ann, bob = in_a_match()
    ann.drop()
    bob.drop()
    rig.wait(3600)
    assert program.refused("start") == "not_owner"
    assert len(program.events("dealt")) == 1
    play_game(rig, rig.resume(ann), rig.resume(bob))
    assert games(program)["Ann"] == 2


def test_a_match_waits_for_a_person_who_has_lost_their_place():
    rig, program, ann, bob = in_a_match()
    ann.drop()
    rig.wait(30)
    bob.say("leave")
    program.say("start")
    rig.wait(3600)
    assert (program.table["playing"], program.table["awaited"]) == (False, ["Ann"])
    play_game(rig, rig.resume(ann))
    assert games(program)["Ann"] == 2


def test_a_game_of_a_match_waits_for_its_people_after_a_restart(tmp_path):
    with locked_store(tmp_path) as store:
        rig, program, ann, bob = in_a_match(store)
        ann.say("ready")
        bob.say("ready")
        rig.play(until=lambda: rig.mover is program)
    with locked_store(tmp_path) as store:
        rig = Rig(store, players=4, bots=3, turn_seconds=60, match=5)
        program = rig.resume(program)
        before = program.events()
        program.move()
        rig.wait(3600)
        assert (program.events(), program.all("error")) == (before, [])
        rig.resume(ann)
        rig.resume(bob)
        rig.play()
        assert games(program)["Ann"] == 2


def test_when_its_people_have_left_the_programs_begin_a_match_of_their_own():
    rig, program, ann, bob = in_a_match()
    ann.say("leave")
    bob.say("leave")
    rig.play()
    assert (games(program)["Bot"], "Ann" in games(program)) == (1, False)


def test_a_newcomers_ready_does_not_take_a_match_from_its_people():
    rig, _, ann, _ = in_a_match()
    newcomer = rig.join("Cid", ready=True)
    rig.wait(3600)
    assert ("seat" in ann.table, newcomer.table["playing"]) == (True, False)
