import pytest
import trio

from nlk_client import ClientError
from nlk_client.session.playback import Playback
from nlk_net.game import View
from nlk_net.game.events import Dealt, Drew, Ended
from nlk_net.protocol.replies import Events, Prompt, TableInfo

MOVE = Events((Drew(0, "7C"),))
DEAL = Events((Dealt("g", 0, "", (), (), ()),))


def prompt(seconds=None):
    return Prompt(1, ("draw",), View(0, 1, (), (), 0), seconds)


async def times(pace, messages):
    playback = Playback(pace)
    for message in messages:
        playback.put(message)
    return [await playback.next() and trio.current_time() for _ in messages]


async def test_moves_come_one_per_pace_and_the_prompt_at_once(autojump_clock):
    assert await times(0.5, [MOVE, MOVE, MOVE, prompt()]) == [0, 0.5, 1, 1]


async def test_pace_zero_and_replays_have_no_pauses(autojump_clock):
    assert await times(0, [MOVE] * 3) == [0] * 3
    assert await times(1, [Events(MOVE.events, replay=True)] * 3) == [0] * 3


async def test_watching_uses_at_most_a_third_of_the_clock(autojump_clock):
    assert (await times(1, [MOVE] * 41 + [prompt(30)]))[-1] == pytest.approx(10)


async def test_a_long_clock_does_not_change_the_pace(autojump_clock):
    assert (await times(1, [MOVE] * 5 + [prompt(60)]))[-1] == 4


async def test_a_prompt_that_comes_during_a_pause_shortens_it(autojump_clock, nursery):
    playback = Playback(100)

    async def ask_later():
        await trio.sleep(1)
        playback.put(prompt(15))

    playback.put(MOVE)
    playback.put(MOVE)
    nursery.start_soon(ask_later)
    while not isinstance(await playback.next(), Prompt):
        pass
    assert trio.current_time() == 6


async def test_a_watcher_catches_up_when_the_next_game_has_begun(autojump_clock):
    assert await times(1, [MOVE, MOVE, MOVE, DEAL, MOVE]) == [0, 0, 0, 1, 2]


async def test_what_came_before_a_failure_is_still_shown(autojump_clock):
    playback = Playback(1)
    playback.put(MOVE)
    playback.put(MOVE)
    playback.fail(ClientError("gone"))
    assert await playback.next() == await playback.next() == MOVE
    assert (trio.current_time(), playback.pace) == (0, 1)  # A page saves the pace that it is told.
    with pytest.raises(ClientError):
        await playback.next()


async def test_it_knows_when_the_game_has_moved_on_from_a_prompt(autojump_clock):
    playback = Playback(0)
    for message in (prompt(), MOVE, prompt()):
        playback.put(message)
    assert [await playback.next() and playback.behind for _ in range(3)] == [True, False, False]


async def test_the_end_of_a_game_stays_in_view_unless_the_next_has_begun(autojump_clock):
    ending = [Events((Ended("draw"),)), TableInfo("main", (), {}, False, "")]
    assert await times(0.5, ending) == [0, 3]
    assert await times(0.5, [*ending, DEAL]) == [3, 3, 3.5]
