"""Running a search without holding up the client."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol, TypeAlias, TypeVar, cast

import trio

from nlk_client.i18n import tr
from nlk_net.bots.search import COMPILING, Search, installed_search
from nlk_net.io.processes.asynchronous import Worker
from nlk_net.io.processes.messages import ChildFailed

log = logging.getLogger(__name__)

T = TypeVar("T")

_SEARCH_SECONDS = 60  # A search takes a few seconds at most, but compiling it takes longer.
_TRIES = 2


class SearchFailed(Exception):
    """The process that searches has died or hung. The session can go on, and ask again."""

    def __str__(self) -> str:
        return tr("The search failed. Try again.")


@dataclass(frozen=True)
class SearchProgress:
    """How far a long search has come."""

    share: float = 0  # This share of the work is done, from 0 to 1.
    compiling: bool = False  # It is true while the search waits to be compiled.

    def __str__(self) -> str:
        if self.compiling:
            return tr(COMPILING)
        return tr("Reviewing: {share}", share=f"{self.share:.0%}")


OnProgress: TypeAlias = Callable[[SearchProgress], None]


class Searcher(Protocol):
    """Where a session's hints and reviews are worked out."""

    search: Search

    async def run(self, function: Callable[..., T], *arguments: object) -> T:
        """Return `function(*arguments)`. They may be pickled, to run in another process.

        Raises what the function raises, or `SearchFailed`.
        """


@dataclass
class ThreadSearcher:
    """A searcher that uses a thread, which suits a process that serves one player."""

    search: Search = field(default_factory=installed_search)

    async def run(self, function: Callable[..., T], *arguments: object) -> T:
        return await trio.to_thread.run_sync(function, *arguments, abandon_on_cancel=True)


@dataclass
class _Job:
    call: Callable[[], Any]
    done: trio.Event = field(default_factory=trio.Event)
    result: Any = None
    error: Exception | None = None


class ProcessSearcher:
    """A searcher that uses another process, since a thread would slow the other sessions here.

    One task in `nursery` owns that process, and runs the sessions' searches in the order in which
    they came. So a session that is cancelled neither waits for its search nor disturbs the process.
    """

    def __init__(self, nursery: trio.Nursery) -> None:
        self.search = installed_search()
        self._send_job, self._jobs = trio.open_memory_channel[_Job](0)
        nursery.start_soon(self._serve)

    async def run(self, function: Callable[..., T], *arguments: object) -> T:
        job = _Job(partial(function, *arguments))
        await self._send_job.send(job)
        await job.done.wait()
        if job.error:
            raise job.error
        return cast(T, job.result)

    async def _serve(self) -> None:
        async with Worker(_SEARCH_SECONDS) as worker:
            async for job in self._jobs:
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
