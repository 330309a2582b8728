"""What happens when the gateway, or its search process, dies or hangs."""

import json
import logging
import os
import sys

import httpx
import psutil
import pytest
import trio
import trio.testing

from benchmarks.visitor import Visitor
from nlk_client.web import page_link, server
from nlk_client.web.child import child_gateway
from nlk_client.web.site import Site
from nlk_net.io.listeners import listening
from nlk_net.io.processes import asynchronous
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Settings
from tests.support.gateway import config_with_no_host, play_first_moves
from tests.support.processes import TIMEOUT
from tests.support.trees import freeze, run_clock_until, running_module, wait_for_end


def gateways():
    return running_module(os.getpid(), "nlk_client.web.child")


def kill(pid):
    psutil.Process(pid).kill()


@pytest.mark.parametrize(("harm", "said"), [(kill, "started again"), (freeze, "said nothing")])
async def test_a_failed_gateway_is_replaced_on_the_same_port(harm, said, mock_clock, caplog):
    config = config_with_no_host()
    async with child_gateway(config, logging.getLogger(__name__)) as (url,):
        first = gateways()
        harm(first[-1])
        await run_clock_until(mock_clock, lambda: said in caplog.text)
        wait_for_end(*first)
        await run_clock_until(mock_clock, gateways)
        while "It is back" not in caplog.text:
            await trio.testing.wait_all_tasks_blocked(0.01)
        assert httpx.get(url, trust_env=False, timeout=TIMEOUT).status_code == 200
        second = gateways()
        assert second
    wait_for_end(*second)


async def test_a_visit_outlasts_a_hint_and_a_review_whose_searches_fail(monkeypatch):
    def told(text):
        return lambda view: text in json.dumps(view)

    monkeypatch.setattr(asynchronous, "WORKER_COMMAND", [sys.executable, "-S", "-c", ""])
    monkeypatch.setattr(page_link, "SILENCE_SECONDS", TIMEOUT)
    site = Site(secret=b"secret", address="http://lan.test/", proxies=frozenset())
    with listening("127.0.0.1", 0) as listeners, trio.fail_after(TIMEOUT):
        async with (
            open_host(Settings(players=4, bots=3, seed="web")) as host,
            trio.open_nursery() as nursery,
        ):
            nursery.start_soon(server.serve, listeners, None, site, InProcess(host), None)
            visitor = Visitor(listeners[0].getsockname()[1])
            await visitor.enter("Ann", settings={"pace": 0})
            async with visitor.page() as page:
                await page.tap("ready")
                await page.until(lambda _: page.moves)
                await page.tap("hint")
                await page.until(told("No hint could be worked out."))
                await play_first_moves(page)
                await page.tap("review")
                await page.until(told("The search failed."))
                await page.tap("ready")
                await page.until(lambda _: page.moves)
            nursery.cancel_scope.cancel()
