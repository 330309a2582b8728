"""No visitor and no address gets more than its share of the gateway's time."""

from collections import Counter
from types import SimpleNamespace

import pytest
import trio

from nlk_client.web import shares
from nlk_client.web.shares import ADDRESS_SHARE, VISIT_SHARE, Shares, wait_for_share
from nlk_net.sharing import LOOPBACK
from nlk_server.host import open_host
from nlk_server.settings import Settings
from tests.support.script import person

SECONDS = 100
STEP_SECONDS = 0.02


@pytest.mark.parametrize(
    ("source", "visits", "share"),
    [("pest", 1, VISIT_SHARE), ("pest", 20, ADDRESS_SHARE), (LOOPBACK, 5, 5 * VISIT_SHARE)],
)
async def test_whoever_works_without_end_is_slowed_and_nobody_else(
    source, visits, share, autojump_clock, monkeypatch
):
    timer, worked, gateway = SimpleNamespace(now=0), Counter(), Shares()
    monkeypatch.setattr(shares, "perf_counter", lambda: timer.now)

    async def visit(source, rest):
        gateway.of_new_visit(source).use()
        while True:
            await wait_for_share()
            timer.now += STEP_SECONDS
            worked[source] += STEP_SECONDS
            await trio.sleep(rest)

    with gateway.timing(), trio.move_on_after(SECONDS):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(visit, "home", 1)
            for _ in range(visits):
                nursery.start_soon(visit, source, 0.001)
    assert worked["home"] == pytest.approx(SECONDS * STEP_SECONDS)
    assert share * SECONDS <= worked[source] <= 1.15 * share * SECONDS


async def test_those_who_wait_for_one_share_do_not_all_go_on_at_once(autojump_clock, monkeypatch):
    timer, went_on, gateway = SimpleNamespace(now=0), [], Shares()
    monkeypatch.setattr(shares, "perf_counter", lambda: timer.now)

    async def work():
        gateway.of_address("pest").use()
        await wait_for_share()
        timer.now += STEP_SECONDS
        went_on.append(trio.current_time())

    with gateway.timing():
        async with trio.open_nursery() as nursery:
            for _ in range(50):
                nursery.start_soon(work)
    assert went_on[-1] - went_on[-2] == pytest.approx(STEP_SECONDS / ADDRESS_SHARE)


async def test_a_session_takes_in_no_news_while_it_is_throttled():
    gate = trio.Event()
    async with open_host(Settings()) as host, person(host, throttle=gate.wait) as ann:
        assert (ann.model.state.table, ann.model.session.playback._footprint) == (None, 0)
        gate.set()
        await ann.type()
        assert ann.model.state.table
