import math

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from nlk_client.session.alarms import ROUND_SECONDS, Alarm, AlarmInRounds, Rounds
from nlk_client.session.playback import Playback
from nlk_net.game.events import Drew
from nlk_net.protocol.replies import Events


@pytest.fixture
def rounds(nursery):
    rounds = Rounds()
    nursery.start_soon(rounds.run)
    return rounds


@pytest.fixture(params=["exact", "in rounds"])
def alarm(request, rounds):
    return Alarm() if request.param == "exact" else AlarmInRounds(rounds)


@pytest.mark.parametrize(("first", "then"), [(5, 2.01), (2, 5.01), (math.inf, 3.01)])
async def test_an_alarm_rings_at_the_time_that_was_set_last(
    alarm, first, then, nursery, autojump_clock
):
    async def set_again():
        await trio.sleep(1)
        alarm.set(then)

    alarm.set(first)
    nursery.start_soon(set_again)
    await alarm.wait()
    assert then <= trio.current_time() <= then + alarm.lateness


async def test_a_ring_before_the_wait_counts_until_the_alarm_is_set_again(alarm, autojump_clock):
    alarm.set(5)
    alarm.ring()
    await alarm.wait()
    assert trio.current_time() == 0
    alarm.set(math.inf)
    with pytest.raises(trio.TooSlowError), trio.fail_after(60):
        await alarm.wait()


async def test_alarms_that_are_close_ring_in_one_round(rounds, nursery, autojump_clock):
    rung_at = []

    async def wait_until(time):
        alarm = AlarmInRounds(rounds)
        alarm.set(time)
        await alarm.wait()
        rung_at.append(trio.current_time())

    for time in (1.002, 1.001, 1.003):
        nursery.start_soon(wait_until, time)
    await trio.sleep(2)
    assert rung_at == [1 + ROUND_SECONDS] * 3


async def test_late_alarms_do_not_slow_the_pace(alarm, autojump_clock):
    playback = Playback(0.3, alarm)
    for _ in range(101):
        playback.put(Events((Drew(0, "AS"),)))
    for _ in range(101):
        await playback.next()
    assert trio.current_time() == pytest.approx(30, abs=2 * ROUND_SECONDS)


async def test_a_move_that_is_due_does_not_wait_for_a_round(alarm, autojump_clock):
    playback = Playback(0.3, alarm)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(playback.next)
        await wait_all_tasks_blocked()
        playback.put(Events((Drew(0, "AS"),)))
    assert trio.current_time() == 0
