"""The visitors' searches, which run in other processes so that they slow no page.

A hint is short, and its visitor's clock is running. A review is a long row of longer searches.
So each kind has a process and a queue of its own, and the reviews'
process has a low priority. In both queues the addresses take turns, one search each.

A visitor waits for one hint and one step of a review at most, and a search for which nobody waits
any more leaves its queue. So a queue is never longer than there are visitors.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar, cast

import trio

from nlk_client.session.searcher import SearchFailed
from nlk_net.bots.search import Search, installed_search
from nlk_net.io.processes.asynchronous import Worker
from nlk_net.io.processes.messages import ChildFailed
from nlk_net.sharing import FairQueue

log = logging.getLogger(__name__)

T = TypeVar("T")

# A search takes a few seconds at most, but compiling it on a small machine takes far longer.
_HUNG_AFTER_SECONDS = 120
_TRIES = 2


@dataclass(eq=False)
class _Job:
    call: Callable[[], Any]
    done: trio.Event = field(default_factory=trio.Event)
    result: Any = None
    error: Exception | None = None


class SearchQueue:
    """The searches that wait for one process.

    One task in `nursery` owns that process. So a visitor who is cancelled neither waits for their
    search nor disturbs the process.
    """

    def __init__(self, nursery: trio.Nursery, worker: Worker) -> None:
        self._waiting: FairQueue[_Job] = FairQueue()
        self._idle = trio.lowlevel.ParkingLot()
        nursery.start_soon(self._serve, worker)

    async def run(self, source: str, call: Callable[[], T]) -> T:
        """Return `call()` when it is this source's turn. Raises `SearchFailed`, or what it does."""
        job = _Job(call)
        self._waiting.add(source, job)
        self._idle.unpark()
        try:
            await job.done.wait()
        finally:
            self._waiting.discard(source, job)
        if job.error:
            raise job.error
        return cast(T, job.result)

    async def _serve(self, worker: Worker) -> None:
        async with worker:
            while True:
                while not self._waiting:
                    await self._idle.park()
                job = self._waiting.pop()
                try:
                    job.result = await _call_with_retry(worker, job.call)
                except Exception as error:  # It is raised in the session that asked.
                    job.error = error
                job.done.set()


async def _call_with_retry(worker: Worker, call: Callable[[], T]) -> T:
    """Try again in a new process, since the old one may have been killed long before this call."""
    for _ in range(_TRIES):
        try:
            return await worker.call(call)
        except ChildFailed as failure:
            log.warning("The search process %s.", failure)
    raise SearchFailed


class Searches:
    """A gateway's two queues. Each starts its process at its first search."""

    def __init__(self, nursery: trio.Nursery) -> None:
        self.hints = SearchQueue(nursery, Worker(_HUNG_AFTER_SECONDS))
        self.reviews = SearchQueue(nursery, Worker(_HUNG_AFTER_SECONDS, low_priority=True))
        self.hints_are_prepared = False


@dataclass
class VisitorSearcher:
    """The `Searcher` of a visitor who comes from `source`."""

    searches: Searches
    source: str
    search: Search = field(default_factory=installed_search)

    async def run(self, function: Callable[..., T], *arguments: object) -> T:
        return await self.searches.reviews.run(self.source, partial(function, *arguments))

    async def run_hint(self, function: Callable[..., T], *arguments: object) -> T:
        return await self.searches.hints.run(self.source, partial(function, *arguments))

    async def prepare_hints(self) -> None:
        if not self.searches.hints_are_prepared:
            with suppress(SearchFailed, ImportError):
                await self.run_hint(self.search.load_quietly)
            self.searches.hints_are_prepared = True
