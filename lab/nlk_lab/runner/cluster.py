"""Playing batches on a Dask cluster.

Each Dask task takes a few batches and plays them with a `LocalRunner`, so the games are the same as
on this machine. The plan and the bots' files are sent once, and all the tasks refer to them.
"""

import asyncio
import logging
import pickle
import sys
import tempfile
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from distributed import Client, Security, connect
from msgspec.structs import replace

from nlk_lab.runner.cluster_files import FilesByPath, pack, unpack
from nlk_lab.runner.local import LocalRunner, prepare_machine
from nlk_lab.runner.plan import Batch, Plan
from nlk_lab.runner.results import Result, RunError

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.1
_TASKS_PER_THREAD = 2
# Each task has to start processes, so it should not be short. But it shows no progress until it
# ends, so it should not be long either.
_TASK_SECONDS = 5
_MAX_BATCHES_PER_TASK = 16


class ClusterRunner:
    """A `Runner` whose batches are played as Dask tasks."""

    def __init__(self, plan: Plan, scheduler: str) -> None:
        self._plan, self._files = pack(plan)
        self._client = _connect(scheduler)
        # Once the plan and its files are sent, it holds their Dask future.
        self._sent_plan: Any = None
        self._batches_per_task = 1

    def play(self, batches: Iterable[Batch]) -> Iterator[list[Result]]:
        try:
            yield from self._play(iter(batches))
        except RunError:
            raise
        except Exception as error:  # Dask's errors have no common base.
            reason = str(error).partition("\n")[0] or type(error).__name__
            raise RunError(
                f"The cluster failed: {reason.rstrip('.')}. "
                "Its scheduler and workers need the same Python, nlk and Dask as this machine."
            ) from None

    def close(self) -> None:
        self._client.close()

    def _play(self, batches: Iterator[Batch]) -> Iterator[list[Result]]:
        if self._sent_plan is None:
            self._send_plan()
        tasks: set[Any] = set()
        while True:
            self._add_tasks(tasks, batches)
            if not tasks:
                return
            time.sleep(_POLL_SECONDS)
            done = {task for task in tasks if task.done()}
            tasks -= done
            results = []
            for task in done:
                task_results, seconds_per_batch = task.result()
                results += task_results
                self._resize_tasks(seconds_per_batch)
            yield results

    def _send_plan(self) -> None:
        if not self._client.nthreads():
            print("The cluster has no workers yet. Waiting for one.", file=sys.stderr)
        # It is sent as a task's result, which the scheduler can make again if a worker is lost.
        pickled = pickle.dumps((self._plan, self._files))
        with warnings.catch_warnings(action="ignore"):
            self._sent_plan = self._client.submit(pickle.loads, pickled, pure=False)

    def _add_tasks(self, tasks: set[Any], batches: Iterator[Batch]) -> None:
        """Submit tasks until the cluster has enough of them, or no batch is left."""
        threads = max(sum(self._client.nthreads().values()), 1)
        while len(tasks) < _TASKS_PER_THREAD * threads:
            task_batches = list(islice(batches, self._batches_per_task))
            if not task_batches:
                return
            # Dask would search a plain list for further tasks, so the batches are pickled.
            pickled = pickle.dumps(task_batches)
            tasks.add(self._client.submit(_play_task, pickled, self._sent_plan, pure=False))

    def _resize_tasks(self, seconds_per_batch: float) -> None:
        fitting = max(1, int(_TASK_SECONDS / seconds_per_batch))
        self._batches_per_task = min(fitting, 2 * self._batches_per_task, _MAX_BATCHES_PER_TASK)


def _connect(scheduler: str) -> Any:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            # A `Client` that fails to connect prints tracebacks as Python exits.
            asyncio.run(_check_reachable(scheduler))
            return Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception:
        raise RunError(
            f"No Dask scheduler answers at {scheduler}. "
            "Give the address that `dask scheduler` printed, such as tcp://10.0.0.5:8786."
        ) from None


async def _check_reachable(scheduler: str) -> None:
    options = Security().get_connection_args("client")
    async with asyncio.timeout(_CONNECT_SECONDS):
        link = await connect(scheduler, timeout=_CONNECT_SECONDS, **options)
        await link.close()


def _play_task(
    pickled_batches: bytes, sent_plan: tuple[Plan, FilesByPath]
) -> tuple[list[Result], float]:
    """Play batches on a Dask worker. Return their results, and the seconds for one batch."""
    batches = pickle.loads(pickled_batches)
    plan, files = sent_plan
    started_at = time.monotonic()
    results = []
    with (
        tempfile.TemporaryDirectory(prefix="nlk-bots-", ignore_cleanup_errors=True) as folder,
    ):
        plan = unpack(plan, files, Path(folder).resolve())
        prepare_machine(plan)
        with closing(LocalRunner(plan, jobs=1)) as runner:
            for arrived in runner.play(batches):
                results += arrived
    for result in results:
        if result.forfeit:
            # Without the temporary folder, a traceback reads the same from any worker.
            details = result.forfeit.details.replace(folder, "…")
            result.forfeit = replace(result.forfeit, details=details)
    return results, (time.monotonic() - started_at) / len(batches)
