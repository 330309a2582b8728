"""Playing batches on this machine, in worker processes. A worker's death ends the run."""

import os
import pickle
import queue
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

from nlk_lab.bots.loading import MAX_MIB, BadBot, prepare_level
from nlk_lab.runner.plan import Batch, Plan
from nlk_lab.runner.results import Result, RunError
from nlk_lab.runner.sandbox import why_no_sandbox
from nlk_net.io.files import MIB
from nlk_net.io.processes.blocking import Child
from nlk_net.io.processes.messages import ChildFailed
from nlk_net.io.processes.tree import python_command

_WAKE_SECONDS = 0.2
_decode_result = msgspec.json.Decoder(Result).decode


def cores() -> int:
    """Return the number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def prepare_machine(plan: Plan) -> None:
    """See that this machine can play the plan. Raises `RunError`."""
    if plan.limits.sandbox and (problem := why_no_sandbox()):
        raise RunError(problem)
    files = [entrant.file for entrant in plan.entrants if entrant.file]
    if sum(len(file.code) for file in set(files)) > MAX_MIB * MIB:
        largest = max(files, key=lambda file: len(file.code))
        raise RunError(
            f"The bots' own Python files are over {MAX_MIB} MiB together, and the largest is "
            f"{largest.source}. Keep its data in a file beside it."
        )
    # A sandbox cannot keep what it compiles.
    if plan.limits.house_search and any(file.uses_compiled_search for file in files):
        with suppress(BadBot):  # A bot that needs the search is told so.
            prepare_level("expert")


class LocalRunner:
    def __init__(self, plan: Plan, jobs: int | None) -> None:
        self._plan = plan
        self._jobs = jobs or cores()
        self._workers: list[Child] = []
        # A thread for each worker puts its messages here, and at last its failure.
        self._inbox: queue.SimpleQueue[tuple[Child, bytes | ChildFailed]] = queue.SimpleQueue()

    def play(self, batches: Iterable[Batch]) -> Iterator[list[Result]]:
        """Yield the results as they come, in any order. Raises `RunError`.

        While none comes, an empty list is yielded now and then, so that progress can be shown.
        """
        waiting = iter(batches)
        idle = self._workers.copy()
        busy = 0
        while True:
            while busy < self._jobs and (batch := next(waiting, None)):
                worker = idle.pop() if idle else self._start_worker()
                worker.send(pickle.dumps(batch))
                busy += 1
            if not busy:
                return
            try:
                worker, message = self._inbox.get(timeout=_WAKE_SECONDS)
            except queue.Empty:
                yield []
                continue
            if isinstance(message, ChildFailed):
                raise RunError(f"A worker process {message}. Is memory short?")
            if message:
                yield [_decode_result(message)]
            else:  # It has finished its batch.
                idle.append(worker)
                busy -= 1

    def close(self) -> None:
        """End the workers, and with them their entrants."""
        for worker in self._workers:
            worker.end()

    def _start_worker(self) -> Child:
        # Without a fixed hash seed, the order of a bot's sets would vary from run to run.
        environment = {**os.environ, "PYTHONHASHSEED": "0"}
        worker = Child(python_command("nlk_lab.runner.worker"), env=environment)
        self._workers.append(worker)
        threading.Thread(target=self._listen, args=[worker], daemon=True).start()
        worker.send(pickle.dumps(self._plan))
        return worker

    def _listen(self, worker: Child) -> None:
        try:
            while True:
                self._inbox.put((worker, worker.receive()))
        except ChildFailed as failure:
            self._inbox.put((worker, failure))
