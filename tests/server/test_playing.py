import hashlib
import logging

import pytest

from nlk_net.game import Rules, replay, shuffled
from nlk_server.table import deal
from tests.support.rig import Rig


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def rematch(rig, guests):
    rig.play()
    for guest in guests:
        guest.say("ready")
    return guests[0].events("dealt")[-1]


@pytest.mark.parametrize("players", range(4, 10))
def test_everybody_at_a_table_hears_the_same_game(players):
    rig = Rig(players=players)
    watcher = rig.join("W", watch=True)
    guests = rig.seat("ABCDEFGHJ"[:players])
    rig.play()
    assert watcher.events()[-1]["type"] == "ended"
    assert all(guest.all("events") == watcher.all("events") for guest in guests)
    assert not watcher.all("turn")
    turns = [turn["turn"] for guest in guests for turn in guest.all("turn")]
    assert len(set(turns)) == len(turns)
    assert min(turns) > 0


def test_an_illegal_move_gets_its_reason_and_the_prompt_stays_open():
    rig = Rig(players=4)
    rig.seat("ABCD")
    rig.play(until=lambda: rig.mover.prompt["legal"][-1] == "take")
    defender, prompt = rig.mover, rig.mover.prompt
    assert defender.refused("move", turn=prompt["turn"], move="pass") == "illegal_move"
    assert f"beat {prompt['view']['table'][-1]}, or take" in defender.last("error")["message"]
    assert defender.move()[0]["type"] == "events"


def test_a_move_sent_twice_or_by_another_never_answers_a_prompt():
    rig = Rig(players=4)
    guests = rig.seat("ABCD")
    outsider = rig.hello("X")
    while mover := rig.mover:
        move = {"turn": mover.prompt["turn"], "move": mover.prompt["legal"][-1]}
        for other in {outsider, *guests} - {mover}:
            assert other.refused("move", **move) == "stale_turn"
        mover.move(-1)
        assert mover.refused("move", **move) == "stale_turn"
    assert guests[0].events("ended")


def test_nobody_is_told_who_is_asked_to_throw_in_or_who_passed():
    rig = Rig(players=9)
    guests = rig.seat("ABCDEFGHJ")
    silent_passes = 0
    while mover := rig.mover:
        offered = "pass" in mover.prompt["legal"]
        assert mover.last("events").get("waiting") == (None if offered else mover.table["seat"])
        heard = sum(len(guest.heard) for guest in guests)
        if not mover.move(-1 if offered else 0):
            silent_passes += 1
            assert sum(len(guest.heard) for guest in guests) == heard + 1  # the next offer
    assert silent_passes


def test_turn_numbers_do_not_tell_how_many_passed():
    def next_turn(pick):
        rig = Rig(players=9)
        rig.seat("ABCDEFGHJ")
        rig.play(until=lambda: "pass" in rig.mover.prompt["legal"])
        passes = 0
        while "pass" in rig.mover.prompt["legal"]:
            rig.mover.move(pick)
            passes += pick == -1
        return rig.mover.prompt["turn"], passes

    (after_throw, _), (after_passes, passes) = next_turn(0), next_turn(-1)
    assert passes > 1
    assert after_throw == after_passes


def test_turn_numbers_do_not_repeat_when_a_table_is_made_again():
    rig, turns = Rig(players=4, bots=3), []
    for name in "AB":
        guest = rig.join(name, ready=True)
        rig.play()
        guest.say("leave")
        turns += [turn["turn"] for turn in guest.all("turn")]
    assert len(set(turns)) == len(turns)


def test_the_order_of_the_undrawn_talon_shows_in_no_message(monkeypatch):
    def traffic(rearrange):
        def dealt_from(secret, cuts):
            deck = shuffled(secret, cuts)
            return deck[:20] + rearrange(deck[20:])

        monkeypatch.setattr(replay, "shuffled", dealt_from)
        monkeypatch.setattr("secrets.token_hex", lambda size: "id")
        rig = Rig(players=4, bots=2, level="easy")
        ann, _ = rig.seat("AB")
        rig.play(until=lambda: len(ann.events("drew")) >= 10)
        rig.mover.say("move", turn=rig.mover.prompt["turn"], move="give 9")
        rig.join("W", watch=True).say("list_tables")
        assert len(ann.events("drew")) <= 16
        return [guest.heard for guest in rig.guests]

    assert traffic(lambda rest: rest) == traffic(lambda rest: rest[::-1])


def test_the_shuffle_uses_the_latest_cuts_and_can_be_checked():
    rig = Rig(players=4, bots=2, seed=None)
    ann, bob = rig.seat("AB", ready=False)
    commitment = ann.table["commitment"]
    ann.say("ready", cut="first")
    ann.say("ready", cut="second")
    bob.say("ready")
    rig.play()
    (dealt,), (ended,) = ann.events("dealt"), ann.events("ended")
    assert dealt["cuts"] == ["", "", "second", ""]
    assert commitment == dealt["commitment"] == sha256(ended["secret"])
    assert ann.table["commitment"] == ended["next_commitment"] != commitment
    drawn = [event["card"] for event in ann.events("drew")]
    assert drawn == shuffled(ended["secret"], dealt["cuts"])[4:]
    assert rematch(rig, [ann, bob])["cuts"] == [""] * 4
    assert "seeded" not in ann.table


def test_a_seed_repeats_the_games_and_ignores_cuts():
    def game(seed, cut):
        rig = Rig(players=4, bots=3, level="easy", seed=seed)
        ann = rig.join("Ann")
        ann.say("ready", cut=cut)
        rig.play()
        assert ann.table["seeded"]
        return [{**event, "game": None} for event in ann.events()]

    assert game("one", "a") == game("one", "b") != game("two", "a")


def test_the_first_dealer_is_drawn_by_lot():
    firsts = [Rig(players=4, bots=3, seed=str(n)).join("Ann", ready=True) for n in range(30)]
    assert {ann.events("dealt")[0]["dealer"] for ann in firsts} == {0, 1, 2, 3}


def test_the_deal_moves_clockwise_and_losses_add_up(caplog):
    caplog.set_level(logging.INFO)
    rig = Rig(players=4)
    guests = rig.seat("ABCD")
    first = guests[0].events("dealt")[0]["dealer"]
    assert [rematch(rig, guests)["dealer"] for _ in range(5)] == [
        (first + n) % 4 for n in range(1, 6)
    ]
    losers = [ended.get("loser") for ended in guests[0].events("ended")]
    losses = [player["losses"] for player in guests[0].table["players"]]
    assert losses == [losers.count(seat) for seat in range(4)]
    assert caplog.text.count("Game over at table main") == 5


@pytest.mark.parametrize("leaving", [0, 1], ids=["dealer", "next"])
def test_the_deal_goes_to_the_next_remaining_player(leaving):
    rig = Rig(players=4)
    guests = rig.seat("ABCD")
    dealer = guests[0].events("dealt")[0]["dealer"]
    rig.play()
    guests.pop((dealer + leaving) % 4).say("leave")
    dealt = rematch(rig, [*guests, rig.join("E")])
    assert dealt["names"][dealt["dealer"]] == "ABCD"[(dealer + 1 + leaving) % 4]


def test_with_next_dealer_loser_the_loser_deals():
    rig = Rig(players=4, rules=Rules(next_dealer="loser"))
    guests = rig.seat("ABCD")
    for _ in range(6):
        before = guests[0].events("dealt")[-1]["dealer"]
        dealer = rematch(rig, guests)["dealer"]
        assert dealer == guests[0].events("ended")[-1].get("loser", (before + 1) % 4)


def test_ready_sent_during_a_game_counts_for_the_next():
    rig = Rig(players=4, bots=3)
    ann = rig.join("Ann", ready=True)
    ann.say("ready")
    rig.play()
    assert len(ann.events("ended")) == 2


def test_a_bot_plays_for_whoever_leaves_and_the_seat_is_freed_afterwards():
    rig = Rig(players=4)
    guests = rig.seat("ABCD")
    leaver = rig.mover
    guests.remove(leaver)
    leaver.say("leave")
    leaver.say("join", table="den")
    leaver.drop()
    assert [player["connected"] for player in guests[0].table["players"]].count(False) == 1
    rig.play()
    assert guests[0].events("ended")
    assert len(guests[0].names) == 3


def test_joining_again_before_the_end_gets_the_seat_back():
    rig = Rig(players=4)
    ann, *_ = rig.seat("ABCD")
    ann.say("leave")
    ann.heard.clear()
    ann.say("join")
    rig.play()
    assert ann.table["seat"] == 0
    assert ann.all("turn")


def test_a_long_game_is_replayed_in_several_frames(monkeypatch):
    monkeypatch.setattr(deal, "EVENTS_PER_REPLAY", 10)
    rig = Rig(players=4)
    ann, *_ = rig.seat("ABCD")
    rig.play(until=lambda: len(ann.events()) > 35)
    watcher = rig.join("W", watch=True)
    assert [message["replay"] for message in watcher.all("events")] == [True] * 4
    assert watcher.events() == ann.events()
    assert watcher.last("events")["waiting"] == ann.last("events")["waiting"]
