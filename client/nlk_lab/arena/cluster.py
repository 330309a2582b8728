"""Running a plan on a Dask cluster."""

import asyncio
import logging
import sys
import tempfile
import time
import warnings
from collections.abc import Generator
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from distributed import Client, Security, connect

from nlk_lab.arena.plan import Entrant, Plan
from nlk_lab.arena.results import ArenaError, Result
from nlk_lab.arena.supervisor import Supervisor

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.1
_TASKS_PER_THREAD = 4
_MAX_BATCHES_IN_TASK = 10  # a task starts a process, but shows no progress until it ends


def play_on_cluster(plan: Plan, scheduler: str) -> Generator[list[Result], None, None]:
    """As `play_here`."""
    with redirect_stdout(sys.stderr):
        files = [entrant.file.imported_files() if entrant.file else {} for entrant in plan.entrants]
    with _connect(scheduler) as client:
        try:
            threads = sum(client.nthreads().values())
            if not threads:
                print("The cluster has no workers yet. Waiting for one.", file=sys.stderr)
            batches = plan.batches()
            size = len(batches) // (_TASKS_PER_THREAD * (threads or 1))
            size = min(max(size, 1), _MAX_BATCHES_IN_TASK)
            shares = [batches[at : at + size] for at in range(0, len(batches), size)]
            running = set(client.map(_play_share, shares, plan=plan, files=files, pure=False))
            while running:
                time.sleep(_POLL_SECONDS)
                done = {task for task in running if task.done()}
                running -= done
                yield [result for task in done for result in task.result()]
        except ArenaError:
            raise
        except Exception as error:  # Dask's errors have no common base
            reason = str(error).partition("\n")[0] or type(error).__name__
            raise ArenaError(
                f"The cluster failed: {reason.rstrip('.')}. "
                "Its scheduler and workers need the same Python, nlk and Dask as this machine."
            ) from None


def _connect(scheduler: str) -> Any:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            # A `Client` that fails to connect prints tracebacks as Python exits.
            asyncio.run(_knock(scheduler))
            return Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception:
        raise ArenaError(
            f"No Dask scheduler answers at {scheduler}. "
            "Give the address that `dask scheduler` printed, such as tcp://10.0.0.5:8786."
        ) from None


async def _knock(scheduler: str) -> None:
    options = Security().get_connection_args("client")
    async with asyncio.timeout(_CONNECT_SECONDS):
        link = await connect(scheduler, timeout=_CONNECT_SECONDS, **options)
        await link.close()


def _play_share(batches: list[range], plan: Plan, files: list[dict[str, bytes]]) -> list[Result]:
    with tempfile.TemporaryDirectory(prefix="nlk-bots-", ignore_cleanup_errors=True) as folder:
        entrants = tuple(
            _unpacked(entrant, files[number], Path(folder, str(number)))
            for number, entrant in enumerate(plan.entrants)
        )
        with Supervisor(replace(plan, entrants=entrants)) as supervisor:
            return [
                result for batch in batches for some in supervisor.play(batch) for result in some
            ]


def _unpacked(entrant: Entrant, files: dict[str, bytes], folder: Path) -> Entrant:
    if not entrant.file:
        return entrant
    name = entrant.file.path.name
    for relative, content in {**files, name: entrant.file.code}.items():
        (folder / relative).parent.mkdir(parents=True, exist_ok=True)
        (folder / relative).write_bytes(content)
    return replace(entrant, file=replace(entrant.file, path=folder / name))
