"""Bots search in processes of their own, at low priority, so that no table waits for them.

Threads would not do: each would hold the GIL for milliseconds at a time. If a search process dies
or hangs, the bot plays that one move as `normal` would, and the next search gets a new process.
"""

import logging
import os
from collections.abc import Callable

import trio

from nlk_net.bots.levels import uses_compiled_code
from nlk_net.bots.search import COMPILING
from nlk_net.game import Move
from nlk_net.io.processes.asynchronous import Worker
from nlk_net.io.processes.messages import ChildFailed
from nlk_server.bots.search import choose_move
from nlk_server.lobby.lobby import Lobby
from nlk_server.table.deal import SearchJob

log = logging.getLogger(__name__)

MAX_WORKERS = 6
_SEARCH_SECONDS = 60
_FAILED = "A bot's search process failed, so it plays this move as a normal one."


class SearchPool:
    """The pool runs the lobby's searches. A worker is started only when there is work for it."""

    def __init__(
        self, lobby: Lobby, nursery: trio.Nursery, answer: Callable[[SearchJob, Move | None], None]
    ) -> None:
        """Make a pool that calls `answer` with each job's move, or None if its search fails."""
        self._lobby = lobby
        self._nursery = nursery
        self._answer = answer
        self._unstarted = min(os.cpu_count() or 1, MAX_WORKERS)
        self._idle = trio.lowlevel.ParkingLot()

    def wake(self) -> None:
        """Set one more worker going, if there is one. Call this when the lobby has searches."""
        if self._idle:
            self._idle.unpark()
        elif self._unstarted:
            self._unstarted -= 1
            self._nursery.start_soon(self._work)

    async def _work(self) -> None:
        async with Worker(_SEARCH_SECONDS, low_priority=True) as worker:
            while True:
                job = self._lobby.next_search()
                if not job:
                    await self._idle.park()
                    continue
                if self._lobby.tables.searches:
                    self.wake()
                self._answer(job, await self._search(worker, job))

    async def _search(self, worker: Worker, job: SearchJob) -> Move | None:
        search = self._lobby.settings.search
        position = job.deal.position()  # The game may move on while this waits.
        try:
            if uses_compiled_code(job.level, search):
                await self._load_search(worker)
            return await worker.call(choose_move, job.level, search, position)
        except ChildFailed as failure:
            log.warning("%s The process %s.", _FAILED, failure)
        except Exception:  # A bug in the search, or a broken Numba, must not stop the host.
            log.exception(_FAILED)
        return None

    async def _load_search(self, worker: Worker) -> None:
        search = self._lobby.settings.search
        if not await worker.call(search.load_if_cached):
            log.info(COMPILING)
            await worker.call(search.load_quietly)
