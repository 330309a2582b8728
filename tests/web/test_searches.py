"""The visitors' searches: whose turn it is, and what happens when their process dies or hangs."""

import os
from functools import partial

import psutil
import pytest
import trio
import trio.testing

from nlk_client.session.searcher import SearchFailed
from nlk_client.web.searches import Searches, SearchQueue, VisitorSearcher
from tests.support.trees import freeze, run_clock_until, wait_for_end


def kill(pid):
    psutil.Process(pid).kill()


class SlowWorker:
    """It takes a second over each call, in this process."""

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_error):
        pass

    async def call(self, function):
        await trio.sleep(1)
        return function()


async def test_addresses_take_turns_and_a_cancelled_search_is_never_run(nursery, autojump_clock):
    queue, served = SearchQueue(nursery, SlowWorker()), []

    async def search(source, name, patience=100):
        with trio.move_on_after(patience):
            await queue.run(source, partial(served.append, name))

    async with trio.open_nursery() as searching:
        for asked in [*[("pest", "pest")] * 5, ("home", "gone", 0.5), ("home", "Ann")]:
            searching.start_soon(search, *asked)
            await trio.testing.wait_all_tasks_blocked()
    assert served == ["pest", "pest", "Ann", "pest", "pest", "pest"]


async def test_a_hint_does_not_wait_for_a_review(nursery, mock_clock):
    searches = Searches(nursery)
    reviewer, player = VisitorSearcher(searches, "home"), VisitorSearcher(searches, "home")
    reviewing = await reviewer.run(os.getpid)
    freeze(reviewing)
    nursery.start_soon(reviewer.run, os.getpid)
    await trio.testing.wait_all_tasks_blocked()
    assert await player.run_hint(os.getpid) != reviewing


@pytest.mark.parametrize("kind", ["run", "run_hint"])
@pytest.mark.parametrize("harm", [kill, freeze])
async def test_a_search_is_tried_again_in_a_new_process(harm, kind, nursery, mock_clock, caplog):
    run, answers = getattr(VisitorSearcher(Searches(nursery), "home"), kind), []

    async def search():
        answers.append(await run(os.getpid))

    await search()
    harm(answers[0])
    async with trio.open_nursery() as searching:
        searching.start_soon(search)
        await run_clock_until(mock_clock, lambda: "The search process" in caplog.text)
    assert answers[1] != answers[0]
    wait_for_end(answers[0])


async def test_a_search_that_always_kills_its_process_fails_alone(nursery):
    searcher = VisitorSearcher(Searches(nursery), "home")
    with pytest.raises(SearchFailed):
        await searcher.run(os._exit, 1)
    assert await searcher.run(abs, -7) == 7


async def test_a_cancelled_search_keeps_the_process_and_its_answer_goes_to_nobody(
    nursery, mock_clock
):
    searcher = VisitorSearcher(Searches(nursery), "home")
    pid = await searcher.run(os.getpid)
    freeze(pid)
    async with trio.open_nursery() as searching:
        searching.start_soon(searcher.run, abs, -7)
        await trio.testing.wait_all_tasks_blocked()
        searching.cancel_scope.cancel()
    psutil.Process(pid).resume()
    assert await searcher.run(os.getpid) == pid
