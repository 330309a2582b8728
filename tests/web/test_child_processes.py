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
from nlk_client.session.searcher import ProcessSearcher, SearchFailed
from nlk_client.web import page_link, server
from nlk_client.web.app import Site
from nlk_client.web.child import child_gateway
from nlk_client.web.serving import GatewayConfig
from nlk_net.io.listeners import listening
from nlk_net.io.processes import asynchronous
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Settings
from tests.support.processes import TIMEOUT
from tests.support.trees import freeze, run_clock_until, running_module, wait_for_end


def gateways():
    return running_module(os.getpid(), "nlk_client.web.child")


def kill(pid):
    psutil.Process(pid).kill()


@pytest.mark.parametrize(("harm", "said"), [(kill, "started again"), (freeze, "said nothing")])
async def test_a_failed_gateway_is_replaced_on_the_same_port(harm, said, mock_clock, caplog):
    config = GatewayConfig(
        host="127.0.0.1:1",  # Nobody enters, so it never connects.
        key=None,
        secret=b"secret",
        bind="127.0.0.1",
        port=0,
        url=None,
        proxies=frozenset(),
        tls_cert="",
        tls_key="",
    )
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


@pytest.mark.parametrize("harm", [kill, freeze])
async def test_a_search_is_tried_again_in_a_new_process(harm, nursery, mock_clock, caplog):
    searcher, answers = ProcessSearcher(nursery), []

    async def search():
        answers.append(await searcher.run(os.getpid))

    await search()
    harm(answers[0])
    async with trio.open_nursery() as searching:
        searching.start_soon(search)
        await run_clock_until(mock_clock, lambda: "The search process" in caplog.text)
    assert answers[1] != answers[0]
    wait_for_end(answers[0])


async def test_a_search_that_always_kills_its_process_fails_alone(nursery):
    searcher = ProcessSearcher(nursery)
    with pytest.raises(SearchFailed):
        await searcher.run(os._exit, 1)
    assert await searcher.run(abs, -7) == 7


async def test_a_cancelled_search_keeps_the_process_and_its_answer_goes_to_nobody(
    nursery, mock_clock
):
    searcher = ProcessSearcher(nursery)
    pid = await searcher.run(os.getpid)
    freeze(pid)
    async with trio.open_nursery() as searching:
        searching.start_soon(searcher.run, abs, -7)
        await trio.testing.wait_all_tasks_blocked()
        searching.cancel_scope.cancel()
    psutil.Process(pid).resume()
    assert await searcher.run(os.getpid) == pid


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
                await page.until(told("Hint: "))
                while page.moves:
                    move = page.moves[0]
                    await page.tap("move", move["move"], turn=move["turn"])
                    await page.until(
                        lambda _, turn=move["turn"]: (
                            "review" in page.actions or any(m["turn"] > turn for m in page.moves)
                        )
                    )
                await page.tap("review")
                await page.until(told("The search failed."))
                await page.tap("ready")
                await page.until(lambda _: page.moves)
            nursery.cancel_scope.cancel()
