import pytest

from nlk_net.bots.yardstick import yardstick
from tests.support.rig import Rig


def started(**settings):
    rig = Rig(**{"players": 4, "turn_seconds": 60, **settings})
    return rig, rig.seat("ABCD")


def timeouts(guest):
    return [error for error in guest.all("error") if error["code"] == "timeout"]


def play_around(rig, idler, until):
    """The others answer at once; the idler never does."""
    while not until():
        assert not idler.events("ended")
        rig.wait(5) if rig.mover in (idler, None) else rig.mover.move()


def test_a_move_has_the_clocks_time_and_a_throw_in_less():
    rig, (ann, *_) = started()
    assert rig.mover.prompt["seconds"] == ann.last("events")["seconds"] == 60
    rig.play(until=lambda: "pass" in rig.mover.prompt["legal"])
    assert rig.mover.prompt["seconds"] == 15
    assert "seconds" not in ann.last("events")


def test_with_no_clock_a_connected_player_is_waited_for():
    rig, _ = started(turn_seconds=0)
    prompt = rig.mover.prompt
    rig.wait(100_000)
    assert rig.mover.prompt is prompt
    assert "seconds" not in prompt


def test_when_time_runs_out_the_host_plays_the_yardsticks_move():
    rig, _ = started()
    rig.play(until=lambda: rig.mover.prompt["view"]["phase"] == 2)
    slow, prompt = rig.mover, rig.mover.prompt
    rig.wait(59.9)
    assert slow.prompt is prompt
    rig.wait(0.2)
    error, events = slow.heard[-2:]
    assert error["code"] == "timeout"
    assert f"lead {events['events'][0]['card']}" == yardstick(
        prompt["legal"], prompt["view"]["trump"]
    )
    assert slow.refused("move", turn=prompt["turn"], move=prompt["legal"][0]) == "stale_turn"


@pytest.mark.parametrize(
    "act",
    [{"type": "back"}, {"type": "chat", "text": "here"}, {"type": "move", "turn": 1, "move": "x"}],
    ids=lambda act: act["type"],
)
def test_after_two_timeouts_a_bot_plays_at_once_until_the_owner_acts(act):
    rig, (ann, bob, *_) = started()
    play_around(rig, ann, until=lambda: len(timeouts(ann)) == 2)
    prompts, now = len(ann.all("turn")), rig.now
    play_around(rig, ann, until=lambda: ann.events("trump"))
    ann.say("ping")
    assert (len(ann.all("turn")), rig.now) == (prompts, now)
    assert bob.table["players"][0]["dozing"]
    ann.say(act["type"], **act)
    assert "dozing" not in bob.table["players"][0]
    play_around(rig, ann, until=lambda: ann.prompt)


def test_forced_moves_do_not_count_as_signs_of_life_but_choices_do():
    def timeouts_in_a_game(answers_choice):
        rig, (ann, *_) = started()
        choices = 0
        while mover := rig.mover:
            if mover is ann and len(ann.prompt["legal"]) > 1:
                choices += 1
                if not answers_choice(choices):
                    rig.wait(ann.prompt["seconds"])
                    continue
            mover.move()
        return len(timeouts(ann))

    assert timeouts_in_a_game(lambda _: False) == 2
    assert timeouts_in_a_game(lambda number: number % 2 == 0) > 2


@pytest.mark.parametrize("clock", [0, 60])
def test_an_absent_player_is_waited_for_thirty_seconds_and_then_played_for(clock):
    rig, _ = started(turn_seconds=clock)
    absent = rig.mover
    absent.drop()
    rig.wait(29)
    assert rig.mover is None
    rig.wait(1)
    rig.play(until=lambda: rig.mover.events("trump"))
    back = rig.resume(absent)
    rig.play()
    assert back.all("turn")
    assert back.events("ended")


def test_an_absent_maker_of_a_table_does_not_block_its_lobby():
    rig = Rig(turn_seconds=0)
    maker = rig.join("Maker", table="den")
    ann, *_ = rig.seat("ABCD", table="den")
    maker.drop()
    rig.wait(30 + 3)
    assert ann.events("dealt")[0]["names"] == list("ABCD")


def test_a_table_that_everybody_has_left_is_paused_and_all_get_time_to_return():
    rig, guests = started()
    mover, prompt, events = rig.mover, rig.mover.prompt, rig.mover.events()
    for guest in guests:
        guest.drop()
    rig.wait(3600)
    first = rig.resume(next(guest for guest in guests if guest is not mover))
    rig.wait(29)
    assert first.events() == events
    assert rig.resume(mover).prompt == {**prompt, "seconds": 31}


def test_a_stranger_does_not_unpause_a_game():
    rig, guests = started()
    mover, prompt = rig.mover, rig.mover.prompt
    for guest in guests:
        guest.drop()
    rig.wait(32)
    stranger = rig.resume(rig.join("E", ready=True))
    rig.wait(100)
    stranger.say("leave")
    rig.wait(1000)
    assert rig.resume(mover).prompt == prompt


def test_a_game_left_long_ago_makes_way_for_a_newcomer_and_still_waits_for_its_players():
    rig, guests = started()
    mover, prompt = rig.mover, rig.mover.prompt
    for guest in guests:
        guest.drop()
    rig.wait(3600)
    newcomer = rig.join("E", ready=True)
    rig.wait(1)
    assert (newcomer.table["table"], newcomer.names) == ("main", ["E"])
    rig.seat("FGH")
    assert newcomer.table["playing"]
    back = rig.resume(mover)
    assert (back.last("welcome")["table"], back.prompt) == ("main paused 1", prompt)


def test_only_the_alarm_ends_a_turn_so_a_move_that_was_waiting_to_be_read_counts():
    rig, guests = started()
    mover = rig.mover
    rig.now += 61
    next(guest for guest in guests if guest is not mover).say("ready")
    assert mover.move()[0]["type"] == "events"


@pytest.mark.parametrize("size", [4, None])
def test_one_player_who_never_gets_ready_does_not_hold_up_the_rest(size):
    rig = Rig(players=size, turn_seconds=60)
    idler, guests = rig.join("Idler"), rig.seat("ABC")
    rig.wait(119)
    assert idler.table["seat"] == 0
    rig.wait(1 + 3)
    assert idler.table["queue"] == ["Idler"]
    assert idler.events("dealt")[0]["names"] == ["A", "B", "C", "Badger"]
    rig.play()
    assert "seat" not in idler.table
    idler.say("ready")
    assert guests[0].names == ["A", "B", "C", "Idler"]


@pytest.mark.parametrize(
    ("clock", "ready", "idlers", "bots"),
    [(0, "ABC", "X", 0), (60, "AB", "X", 0), (60, "", "X", 3)],
    ids=["no clock", "could not start", "nobody waits"],
)
def test_otherwise_an_unready_player_keeps_the_seat(clock, ready, idlers, bots):
    rig = Rig(players=4, turn_seconds=clock, bots=bots)
    rig.seat(ready)
    idler, *_ = rig.seat(idlers, ready=False)
    rig.wait(1000)
    assert "seat" in idler.table


def test_a_watcher_does_not_end_a_paused_game():
    rig, guests = started()
    mover, prompt = rig.mover, rig.mover.prompt
    for guest in guests:
        guest.drop()
    rig.wait(100)
    rig.join("W", watch=True)
    rig.wait(1000)
    assert rig.resume(mover).prompt == prompt
