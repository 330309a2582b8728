"""What lets a client do without folding events: the view, numbers, replays and recent chat."""

import pytest

from nlk_net.game.public_state import state_after
from nlk_net.game.rules import STANDARD
from nlk_net.protocol.decoding import decode_reply
from nlk_server.table import deal
from tests.support.rig import Rig, frame


def view_of(guest):
    (view,) = guest.say("get_view")
    guest.heard.pop()
    return view


def recent_chat(guest):
    return [line["text"] for message in guest.all("recent_chat") for line in message["lines"]]


def test_the_view_is_what_the_events_add_up_to_for_players_and_watchers():
    rig = Rig(players=4, turn_seconds=60)
    players = rig.seat("ABCD")
    watcher = rig.join("W", watch=True)
    while mover := rig.mover:
        assert view_of(mover).items() >= mover.prompt["view"].items()
        mover.move(-1 if "pass" in mover.prompt["legal"] else 0)
        events = decode_reply(frame({"type": "events", "events": watcher.events()})[4:]).events
        state, view = state_after(events, STANDARD), view_of(watcher)
        assert (view["n"], view["talon"]) == (len(events), state.talon)
        assert view["counts"] == [len(hand) for hand in state.hands]
        assert (view.get("table", []), view.get("out", [])) == (state.table, sorted(state.out))
        assert (view.get("drawn"), view.get("trump")) == (state.drawn, state.trump)
        for field in ("waiting", "seconds"):
            assert view.get(field) == watcher.last("events").get(field)
        assert not {"seat", "hand"} & set(view)
        own = view_of(players[2])
        assert sorted(own.pop("hand")) == sorted(state.hands[2])
        assert own == {**view, "seat": 2}
    assert (view["over"], view.get("loser")) == (True, state.ended.loser)


def test_the_view_does_not_change_while_throw_ins_are_asked_for():
    rig = Rig(players=6, turn_seconds=60)
    rig.seat("ABCDEF")
    watcher = rig.join("W", watch=True)
    unseen_passes = 0
    while mover := rig.mover:
        before = view_of(watcher)
        if "pass" not in mover.prompt["legal"]:
            mover.move()
            continue
        rig.wait(1)
        if not mover.move(-1):
            unseen_passes += 1
            assert view_of(watcher) == before
    assert unseen_passes


def test_there_is_no_view_of_a_game_that_was_over_before_one_came():
    rig = Rig(players=4, bots=3)
    assert rig.connect().refused("get_view") == "bad_message"
    assert view_of(rig.hello("Nowhere")) == {"type": "view"}
    ann = rig.join("Ann")
    assert view_of(ann) == {"type": "view"}
    ann.say("ready")
    rig.play()
    assert view_of(ann)["over"]
    assert view_of(rig.join("Late", watch=True)) == {"type": "view"}


def test_a_view_after_each_events_is_free_however_late_but_more_are_not():
    rig = Rig(players=4, bots=3)
    watcher, ann = rig.join("W", watch=True), rig.join("Ann")
    while len(watcher.all("events")) < 3000:
        ann.say("ready")
        rig.play()
    for _ in watcher.all("events"):
        assert view_of(watcher)["type"] == "view"
    for _ in range(400):
        watcher.say("get_view")
    assert watcher.last("error")["code"] == "too_many_messages"


def test_events_have_the_same_numbers_in_a_replay_which_says_where_it_ends(monkeypatch):
    monkeypatch.setattr(deal, "EVENTS_PER_REPLAY", 7)
    rig = Rig(players=4, bots=3)
    ann = rig.join("Ann")
    for _ in range(2):
        ann.heard = [ann.last("welcome")]
        ann.say("ready")
        rig.play()
        live, ann = ann, rig.resume(ann)
        for guest in (live, ann):
            messages = guest.all("events")
            numbered = [pair for one in messages for pair in enumerate(one["events"], one["n"])]
            assert numbered == list(enumerate(live.events()))
        assert [one for one in ann.all("events") if "replay_end" in one] == [ann.last("events")]
        assert {one["seat"] for one in ann.all("events")} == {3}
        assert not any("seat" in one or "replay_end" in one for one in live.all("events"))


def test_a_replay_gives_the_seat_that_one_played_in_though_the_seats_have_closed_up():
    rig = Rig(players=4)
    ann, bob, *_ = rig.seat("ABCD")
    watcher = rig.join("W", watch=True)
    rig.play()
    bob.drop()
    ann.say("leave")
    bob = rig.resume(bob)
    assert (bob.table["seat"], bob.last("events")["seat"], view_of(bob)["seat"]) == (0, 1, 1)
    assert "seat" not in rig.resume(watcher).last("events")


def test_a_return_brings_the_chat_since_one_joined_under_the_same_ids():
    rig = Rig()
    ann = rig.join("Ann")
    ann.say("chat", text="before")
    bob = rig.join("Bob")
    assert not rig.resume(rig.join("Cy")).all("recent_chat")
    ann.say("chat", text="heard")
    bob.drop()
    ann.say("chat", text="missed")
    back = rig.resume(bob)
    assert recent_chat(back) == ["heard", "missed"]
    ids = [line["id"] for line in back.last("recent_chat")["lines"]]
    assert ids == [line["id"] for line in ann.all("chat")[1:]]
    assert not back.all("chat")  # A released client would show these as new.


@pytest.mark.parametrize(("length", "kept"), [(2, 20), (500, 4)])
def test_recent_chat_is_bounded(length, kept):
    rig = Rig()
    ann = rig.join("Ann")
    lines = [str(number).zfill(length) for number in range(30)]
    for line in lines:
        rig.wait(1)
        ann.say("chat", text=line)
    assert recent_chat(rig.resume(ann)) == lines[-kept:]


@pytest.mark.parametrize("request_type", ["mute", "kick"])
def test_the_lines_of_a_muted_or_kicked_player_are_not_brought_back(request_type):
    rig = Rig()
    ann, pest = rig.join("Ann"), rig.join("Pest")
    pest.say("chat", text="rude")
    ann.say("chat", text="Stop it")
    ann.say(request_type, name="Pest", muted=True)
    assert recent_chat(rig.resume(ann)) == ["Stop it"]


def test_the_lines_of_a_banned_player_are_not_brought_back():
    rig = Rig(admin_token="operator")
    ann, pest = rig.join("Ann"), rig.join("Pest", source="192.0.2.1")
    pest.say("chat", text="rude")
    assert rig.connect().say("admin", token="operator", action="ban", target="Pest")
    assert recent_chat(rig.resume(ann)) == []
