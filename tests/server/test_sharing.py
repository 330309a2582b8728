"""One client or address cannot take what the others need."""

import itertools
import unicodedata

import pytest

from nlk_net.bots import easy
from nlk_net.sharing import FairQueue
from nlk_server.lobby import registry, roster
from nlk_server.settings import Limits
from nlk_server.store.store import locked_store
from tests.support.rig import Rig

ROUTER, OTHER = "192.0.2.1", "192.0.2.2"
SLOW_TO_NORMALISE = "a" + "\u0301" * 4000 + "\u0316" * 4000
_numbers = itertools.count()


def start_game(rig, source="loopback", level="normal"):
    name = f"n{next(_numbers)}"
    guest = rig.join(name, table=name, players=4, source=source)
    assert guest.table["table"] == name
    for _ in range(3):
        guest.say("add_bot", level=level)
    guest.say("ready")
    return guest


def flood(rig, tables, source="loopback"):
    for _ in range(tables):
        start_game(rig, source).drop()
        rig.wait(0.005)


def said(guest, lines):
    return sum(guest.say("chat", text="hi")[0]["type"] == "chat" for _ in range(lines))


def test_no_long_text_is_normalised(monkeypatch):
    real = unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda f, t: real(f, t) if len(t) < 300 else 1 / 0
    )
    rig = Rig(password="right")
    hello = {"protocol": 1, "name": "Ann", "password": "right"}
    for field, code in [("name", "bad_name"), ("password", "wrong_password")]:
        assert rig.connect().refused("hello", **hello | {field: SLOW_TO_NORMALISE}) == code
    assert rig.connect().refused("list_tables", password=SLOW_TO_NORMALISE) == "wrong_password"
    ann = rig.hello("Ann", password="right")
    assert ann.refused("join", table=SLOW_TO_NORMALISE) == "bad_message"


def test_large_frames_cost_more_and_connecting_again_refills_nothing():
    rig = Rig()
    ann = rig.hello("Ann")
    while not ann.closed:
        ann.say("ping", padding="x" * 16_000)
    assert len(ann.all("pong")) == 31
    again = rig.resume(ann)
    assert again.say("ping", padding="x" * 16_000)[0]["code"] == "too_many_messages"


@pytest.mark.parametrize("source", ["loopback", ROUTER])
def test_a_flood_of_abandoned_games_costs_nobody_a_table_across_a_restart_too(source, tmp_path):
    limits = Limits(tables=20)
    with locked_store(tmp_path) as store:
        rig = Rig(store, limits=limits)
        waiting, solo = rig.join("Ann", table="den", source=OTHER), start_game(rig)
        solo.move()
        friends = rig.seat("ABCD", table="game", players=4)
        for guest in (waiting, solo, *friends):
            guest.drop()
        flood(rig, 60, source)
        assert len(rig.lobby.tables) == (20 if source == "loopback" else 14)
    with locked_store(tmp_path) as store:
        rig = Rig(store, limits=limits)
        flood(rig, 60, source)
        assert rig.join("Newcomer", table="new", source=OTHER).table["seat"] == 0
        assert all(
            rig.resume(guest).last("welcome").get("table") for guest in (waiting, solo, *friends)
        )


def test_an_address_has_a_share_of_the_tables_that_are_in_use():
    rig = Rig(limits=Limits(tables=6))
    for _ in range(3):
        start_game(rig, ROUTER)
    assert rig.hello("X", ROUTER).refused("join", table="more") == "too_many_tables"
    assert start_game(rig, OTHER).table["playing"]


def test_a_flood_of_deserted_tables_pushes_out_only_its_own(monkeypatch):
    monkeypatch.setattr(registry, "DESERTED_KEPT", 8)
    rig = Rig()
    ann = rig.join("Ann", table="den")
    rig.wait(20)
    ann.drop()
    for number in range(40):
        rig.join(f"p{number}", table=f"t{number}").drop()
    rig.wait(61)
    assert len(rig.lobby.tables) == 9
    assert rig.resume(ann).table["table"] == "den"


@pytest.mark.parametrize(
    ("source", "plays"), [("loopback", False), (ROUTER, False), (ROUTER, True)]
)
def test_visitors_do_not_push_out_those_who_played(source, plays, monkeypatch):
    monkeypatch.setattr(roster, "SEATLESS_KEPT", 8)
    monkeypatch.setattr(roster, "_PURGE_EVERY", 2)
    rig = Rig()

    def visit(source, plays):
        guest = start_game(rig, source) if plays else rig.hello(f"v{next(_numbers)}", source)
        rig.play()
        guest.say("leave")
        guest.drop()
        rig.wait(1)
        return guest

    ann = visit(OTHER, plays=True)
    for _ in range(30):
        visit(source, plays)
    assert len(rig.lobby.roster) <= 12
    assert not rig.resume(ann).closed


@pytest.mark.parametrize("watch", [True, False])
def test_a_stream_of_new_names_shares_one_rate_and_leaves_the_players_their_chat(watch):
    rig = Rig()
    ann = rig.join("Ann")
    rig.wait(10)
    for number in range(100):
        visitor = rig.join(f"v{number}", watch=watch)
        said(visitor, 20)
        visitor.say("leave")
        rig.wait(0.01)
    assert len(ann.all("chat")) <= (82 if watch else 182)
    assert said(ann, 20) == 20


def test_two_hundred_watchers_send_a_player_little_and_she_can_still_talk():
    rig = Rig(players=4, bots=3)
    ann = rig.join("Ann", ready=True)
    for number in range(200):
        said(rig.join(f"w{number}", watch=True), 20)
    assert (len(ann.all("chat")), said(ann, 20)) == (80, 20)
    assert len(ann.all("table")) < 60
    rig.wait(1)
    assert ann.table["watchers"] == 200


def test_one_address_leaves_other_watchers_room_to_talk():
    rig = Rig()
    for number in range(10):
        said(rig.join(f"w{number}", watch=True, source=ROUTER), 20)
    assert said(rig.join("Bob", watch=True, source=OTHER), 20) == 20


def test_nine_friends_behind_one_router_and_a_clubs_bots_meet_no_limit():
    rig = Rig(players=9)
    friends = rig.seat("ABCDEFGHJ", ready=False, source=ROUTER)
    assert [said(friend, 20) for friend in friends] == [20] * 9
    bots = [start_game(rig, OTHER) for _ in range(Limits.per_address)]
    assert not any(bot.all("error") for bot in bots)


def test_addresses_take_turns_at_the_search_processes():
    rig = Rig()
    for source in [ROUTER] * 20 + [OTHER]:
        ann = start_game(rig, source, "hard")
        rig.play()
    own = 0
    for _ in range(10):
        own += rig.think(easy).table == ann.table["table"]
        rig.play()
    assert own == 5


def test_a_fair_queue_goes_round_addresses_and_then_round_their_items():
    queue = FairQueue()
    for source, item in ["a1", "a2", "a3", "a1", "b4", "c5", "b6"]:
        queue.add(source, item)
    queue.discard("c", "5")
    assert [queue.pop() for _ in range(5)] == list("14263")
    assert not queue
