import logging

import pytest

from nlk_server.lobby import registry, roster
from nlk_server.settings import Limits
from tests.support.rig import Rig

HOURS = 3600


def test_a_token_resumes_that_player_and_replaces_the_old_link():
    rig = Rig(players=4, turn_seconds=60)
    rig.seat("ABCD")
    old = rig.mover
    prompt = old.prompt
    rig.wait(10)
    new = rig.hello("", token=old.token, bot=True)
    assert [message["type"] for message in new.heard] == ["welcome", "table", "events", "turn"]
    assert new.last("welcome") == {**old.last("welcome"), "table": "main"}
    assert new.table == old.table
    assert new.prompt == {**prompt, "seconds": 50}
    assert (old.last("error")["code"], old.closed) == ("replaced", True)
    old.drop()
    assert new.move()[0]["type"] == "events"


def test_a_name_without_its_token_is_a_new_player():
    rig = Rig(players=4)
    ann, *_ = rig.seat(["Ann", "B", "C", "D"])
    ann.drop()
    impostor = rig.join("Ann")
    assert (impostor.last("welcome")["name"], "seat" in impostor.table) == ("Ann 2", False)
    assert impostor.token != ann.token


def test_resuming_at_any_point_gives_what_a_client_that_never_left_has():
    rig = Rig(players=4)
    flaky, *steady = rig.seat("ABCD")
    for _ in range(300):  # through the ends and deals of several games
        prompt = flaky.prompt
        flaky.drop()
        flaky = rig.resume(flaky)
        game = steady[0].events()
        assert flaky.events() == game[game.index(steady[0].events("dealt")[-1]) :]
        assert flaky.table == {**steady[0].table, "seat": 0}
        assert flaky.prompt == prompt
        if rig.mover:
            rig.mover.move()
        else:
            for guest in (flaky, *steady):
                guest.say("ready")
    assert len(steady[0].events("dealt")) > 2


def test_a_disconnection_undoes_ready():
    rig = Rig()
    ann = rig.resume(rig.join("Ann", ready=True))
    assert not ann.table["players"][0]["ready"]


def test_a_game_that_ended_meanwhile_is_replayed_and_the_seat_given_again():
    rig = Rig(players=4)
    ann, bob, *_ = rig.seat("ABCD")
    ann.drop()
    rig.wait(30)
    rig.play()
    assert bob.names == list("BCD")
    ann = rig.resume(ann)
    assert [message["type"] for message in ann.heard] == ["welcome", "table", "events"]
    assert (ann.events(), ann.last("events")["replay"]) == (bob.events(), True)
    assert (ann.names, ann.table["seat"]) == (list("BCDA"), 3)


def test_a_game_that_was_over_before_a_player_came_is_not_replayed():
    rig = Rig(players=4, bots=3)
    rig.join("Ann", ready=True)
    rig.play()
    assert rig.resume(rig.join("Bob")).events() == []


def test_a_watcher_and_a_latecomer_resume_as_what_they_were():
    rig = Rig(players=4, bots=3)
    ann = rig.join("Ann", ready=True)
    watcher, *queue = rig.join("W", watch=True), rig.join("B"), rig.join("C")
    for guest in (watcher, queue[0]):
        guest.drop()
        assert rig.resume(guest).events() == ann.events()
    assert (ann.table["watchers"], ann.table["queue"]) == (1, ["B", "C"])


def test_a_player_whose_seat_was_taken_waits_in_the_queue():
    rig = Rig(players=4)
    ann, bob, *_ = rig.seat("ABCD", ready=False)
    ann.drop()
    assert rig.join("E").names == list("BCDE")
    ann = rig.resume(ann)
    assert ann.table["queue"] == ["A"]
    bob.say("leave")
    assert ann.names == list("CDEA")


def test_tokens_never_reach_the_log(caplog):
    caplog.set_level(logging.DEBUG)
    rig = Rig(players=4, bots=3)
    ann = rig.resume(rig.join("Ann", ready=True))
    assert "Ann is back" in caplog.text
    assert ann.token not in caplog.text
    assert len(ann.token) == 32


@pytest.mark.parametrize(("away", "known"), [(6 * HOURS - 1, True), (6 * HOURS, False)])
def test_players_and_their_tables_expire_after_six_hours(away, known):
    rig = Rig()
    guests = rig.seat("ABCD", table="den", players=4)
    for guest in guests:
        guest.drop()
    rig.wait(away)
    assert (len(rig.lobby.tables), len(rig.lobby.roster)) == ((2, 4) if known else (1, 0))
    assert rig.resume(guests[0]).closed != known
    assert rig.hello("B").last("welcome")["name"] == ("B 2" if known else "B")


def test_a_connected_player_never_expires():
    rig = Rig()
    ann = rig.join("Ann")
    rig.wait(100 * HOURS)
    assert rig.resume(ann).table["seat"] == 0


def test_a_flood_of_passers_by_is_forgotten_but_a_paused_game_is_not(monkeypatch):
    monkeypatch.setattr(roster, "SEATLESS_KEPT", 20)
    monkeypatch.setattr(roster, "_PURGE_EVERY", 5)
    rig = Rig(players=4, bots=3)
    ann = rig.join("Ann", ready=True)
    ann.drop()
    for number in range(300):
        rig.hello(f"p{number}").drop()
        rig.wait(1)
        assert len(rig.lobby.roster) <= 27
    assert rig.resume(ann).prompt


def test_abandoned_tables_make_room_but_a_freshly_paused_game_is_safe():
    rig = Rig(limits=Limits(tables=3))
    players = rig.seat("ABCD", table="game", players=4)
    idler = rig.join("E", table="lobby")
    late = rig.hello("F")
    assert late.refused("join", table="third") == "too_many_tables"
    for guest in (*players, idler):
        guest.drop()
    assert late.say("join", table="third")[0]["table"] == "third"
    assert "table" not in rig.resume(idler).last("welcome")
    later = rig.hello("G")
    assert later.refused("join", table="fourth") == "too_many_tables"
    rig.wait(600)
    assert later.say("join", table="fourth")[0]["table"] == "fourth"


def test_only_the_latest_deserted_tables_are_kept_but_every_paused_game(monkeypatch):
    monkeypatch.setattr(registry, "DESERTED_KEPT", 3)
    rig = Rig()
    guests = rig.seat("ABCD", table="game", players=4)
    for guest in guests + [rig.join(f"p{n}", table=f"t{n}") for n in range(10)]:
        guest.drop()
    rig.wait(59)
    assert len(rig.lobby.tables) == 12
    rig.wait(1)
    kept = [table["table"] for table in rig.connect().say("list_tables")[0]["tables"]]
    assert kept == ["main", "game", "t7", "t8", "t9"]
