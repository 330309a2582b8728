"""Playing batches on a Dask cluster."""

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

from nlk_lab.runner.local import LocalRunner
from nlk_lab.runner.parcels import Parcel, pack, unpack
from nlk_lab.runner.plan import Batch, Plan
from nlk_lab.runner.results import Result, RunError

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.1
_TASKS_A_THREAD = 2
# A task starts processes, but shows no progress until it ends. So slow tasks get fewer batches.
_TASK_SECONDS = 10
_MOST_BATCHES_IN_TASK = 16


class ClusterRunner:
    def __init__(self, plan: Plan, scheduler: str) -> None:
        self._plan, self._parcel = pack(plan)
        self._client = _connect(scheduler)
        self._shipped: Any = None
        self._size = 1

    def play(self, batches: Iterable[Batch]) -> Iterator[list[Result]]:
        """As `LocalRunner.play`."""
        try:
            yield from self._play(iter(batches))
        except RunError:
            raise
        except Exception as error:  # Dask's errors have no common base
            reason = str(error).partition("\n")[0] or type(error).__name__
            raise RunError(
                f"The cluster failed: {reason.rstrip('.')}. "
                "Its scheduler and workers need the same Python, nlk and Dask as this machine."
            ) from None

    def close(self) -> None:
        self._client.close()

    def _play(self, batches: Iterator[Batch]) -> Iterator[list[Result]]:
        client, running = self._client, set[Any]()
        if not self._shipped:
            if not client.nthreads():
                print("The cluster has no workers yet. Waiting for one.", file=sys.stderr)
            # As a task's result, so that the scheduler can make it again if a worker is lost.
            with warnings.catch_warnings(action="ignore"):
                self._shipped = client.submit(
                    pickle.loads, pickle.dumps((self._plan, self._parcel)), pure=False
                )
        while True:
            room = _TASKS_A_THREAD * (sum(client.nthreads().values()) or 1)
            while len(running) < room and (share := list(islice(batches, self._size))):
                running.add(
                    client.submit(_play_share, pickle.dumps(share), self._shipped, pure=False)
                )
            if not running:
                return
            time.sleep(_POLL_SECONDS)
            done, results = {task for task in running if task.done()}, []
            running -= done
            for task in done:
                some, seconds_a_batch = task.result()
                self._size = min(
                    max(1, int(_TASK_SECONDS / seconds_a_batch / 2)),
                    2 * self._size,
                    _MOST_BATCHES_IN_TASK,
                )
                results += some
            yield results


def _connect(scheduler: str) -> Any:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            # A `Client` that fails to connect prints tracebacks as Python exits.
            asyncio.run(_knock(scheduler))
            return Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception:
        raise RunError(
            f"No Dask scheduler answers at {scheduler}. "
            "Give the address that `dask scheduler` printed, such as tcp://10.0.0.5:8786."
        ) from None


async def _knock(scheduler: str) -> None:
    options = Security().get_connection_args("client")
    async with asyncio.timeout(_CONNECT_SECONDS):
        link = await connect(scheduler, timeout=_CONNECT_SECONDS, **options)
        await link.close()


def _play_share(pickled: bytes, shipped: tuple[Plan, Parcel]) -> tuple[list[Result], float]:
    """Also returns the seconds that a batch took. Pickled, or Dask would search it for tasks."""
    batches, start = pickle.loads(pickled), time.monotonic()
    with (
        tempfile.TemporaryDirectory(prefix="nlk-bots-", ignore_cleanup_errors=True) as folder,
        closing(LocalRunner(unpack(*shipped, Path(folder)), jobs=1)) as runner,
    ):
        results = [result for some in runner.play(batches) for result in some]
    for result in results:
        if forfeit := result.forfeit:  # so that it reads the same on any worker
            result.forfeit = replace(forfeit, details=forfeit.details.replace(folder, "…"))
    return results, (time.monotonic() - start) / len(batches)
