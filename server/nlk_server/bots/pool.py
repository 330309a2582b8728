"""Bots search in processes of their own, at low priority, so that no table waits for them.

Threads would not do: each would hold the GIL for milliseconds at a time.
"""

import logging
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

import msgspec
import trio

from nlk_net.bots.search import COMPILING, Search
from nlk_net.game import Move
from nlk_server.bots.worker import COMPILING_LINE
from nlk_server.lobby.lobby import Lobby
from nlk_server.table.deal import SearchJob

log = logging.getLogger(__name__)

MAX_WORKERS = 6
# -P keeps files in the current folder from being imported.
COMMAND = [sys.executable, "-P", "-m", "nlk_server.bots.worker"]
_PATIENCE_SECONDS = 60


class SearchPool:
    """Workers start when there is work for them. `answer` gets None where one has failed."""

    def __init__(
        self, lobby: Lobby, nursery: trio.Nursery, answer: Callable[[SearchJob, Move | None], None]
    ) -> None:
        self._lobby = lobby
        self._nursery = nursery
        self._answer = answer
        self._unstarted = min(os.cpu_count() or 1, MAX_WORKERS)
        self._idle = trio.lowlevel.ParkingLot()

    def wake(self) -> None:
        """Call this when the lobby has searches."""
        if self._idle:
            self._idle.unpark()
        elif self._unstarted:
            self._unstarted -= 1
            self._nursery.start_soon(self._work)

    async def _work(self) -> None:
        worker = _Worker()
        try:
            while True:
                if job := self._lobby.next_search():
                    if self._lobby.tables.searches:
                        self.wake()
                    self._answer(job, await worker.solve(job, self._lobby.settings.search))
                else:
                    await self._idle.park()
        finally:
            await worker.stop()


class _Worker:
    def __init__(self) -> None:
        self._process: trio.Process | None = None

    async def solve(self, job: SearchJob, search: Search) -> Move | None:
        question = msgspec.json.encode((job.level, search, job.deal.position())) + b"\n"
        with trio.move_on_after(_PATIENCE_SECONDS), suppress(OSError, trio.BrokenResourceError):
            self._process = self._process or await _start()
            assert self._process.stdio
            await self._process.stdio.send_all(question)
            answer = b""
            async for data in self._process.stdio:
                *lines, answer = (answer + data).split(b"\n")
                for line in lines:
                    if (move := line.decode(errors="replace").strip()) != COMPILING_LINE:
                        return move
                    log.info(COMPILING)
        log.warning("A bot's search process failed, so it plays this move as a normal one.")
        await self.stop()
        return None

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process and process.stdio:
            process.kill()
            with trio.CancelScope(shield=True):
                await process.stdio.aclose()
                await process.wait()


async def _start() -> trio.Process:
    # In a group of its own, which Ctrl-C does not reach. It ends when its input does.
    pipe = subprocess.PIPE
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
        return await trio.lowlevel.open_process(
            COMMAND, stdin=pipe, stdout=pipe, creationflags=flags
        )
    return await trio.lowlevel.open_process(COMMAND, stdin=pipe, stdout=pipe, process_group=0)
