"""Running a plan on this machine."""

import os
import queue
import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor

from nlk_lab.arena.plan import Plan
from nlk_lab.arena.results import Result
from nlk_lab.arena.supervisor import Supervisor

_WAKE_SECONDS = 0.2


def cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def play_here(plan: Plan, jobs: int | None) -> Generator[list[Result], None, None]:
    """Results in any order; none, now and then, to show that time passes."""
    batches = deque(plan.batches())
    news: queue.SimpleQueue[list[Result] | BaseException | None] = queue.SimpleQueue()
    cancelled = threading.Event()

    def work() -> None:
        with Supervisor(plan, cancelled.is_set) as supervisor:
            while not cancelled.is_set():
                try:
                    batch = batches.popleft()
                except IndexError:
                    return
                for results in supervisor.play(batch):
                    news.put(results)

    working = min(jobs or cores(), len(batches))
    with ThreadPoolExecutor(working) as threads:
        try:
            for _ in range(working):
                threads.submit(work).add_done_callback(lambda job: news.put(job.exception()))
            while working:
                try:
                    item = news.get(timeout=_WAKE_SECONDS)
                except queue.Empty:
                    item = []
                if isinstance(item, BaseException):
                    raise item
                working -= item is None
                yield item or []
        finally:
            cancelled.set()
