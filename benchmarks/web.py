"""The gateway with visitors who play at the usual pace, and ask for a hint at every tenth move.

A machine's speed drifts, so a release is measured at the same time as this version and not after
it. Each has a host, a gateway and visitors of its own, and both deal from the same seed.
"""

import gc
import os
import random
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

import psutil
import trio

from benchmarks.processes import NLK, cpu_seconds, free_port, resident_kib, running_host
from benchmarks.visitor import Page, Visitor
from nlk_net.io.listeners import raise_file_limit

VISITORS = 200
SECONDS = 120  # This is long enough for both phases of a game.
_WARM_UP_SECONDS = 10
_ENTERING_AT_ONCE = 20
_LOWEST_PRIORITY = 19


@dataclass
class _Gateway:
    """A running gateway, and what its visitors have seen."""

    label: str
    released: bool
    host: int  # This and the next are process ids.
    pid: int
    port: int
    waits: list[float] = field(default_factory=list)
    cpu_share: float = 0


@contextmanager
def _running_gateway(label: str, nlk: str) -> Iterator[_Gateway]:
    port = free_port()
    with running_host("--web", "--web-port", str(port), "--seed", "web", nlk=nlk) as (host, _):
        (pid,) = [
            child.pid
            for child in psutil.Process(host).children()
            if any(connection.laddr.port == port for connection in child.net_connections())
        ]
        yield _Gateway(label, nlk != NLK, host, pid, port)


async def _play(page: Page, chance: random.Random, waits: list[float]) -> None:
    """Play game after game, and note each wait.

    A wait lasts from the tap until the page is sent the cards' flight to their new places.
    """
    while True:
        await page.until(lambda _: page.moves or "ready" in page.actions)
        if not page.moves:
            await page.tap("ready")
            await page.until(lambda _: "ready" not in page.actions)
            continue
        if chance.random() < 0.1:
            await page.tap("hint")
        with trio.move_on_after(chance.uniform(0.5, 1.5)):
            await page.until(lambda _: False)
        suggested = [offer for offer in page.moves if offer["suggested"]]
        if not suggested:
            continue  # The time for the move has run out.
        move = suggested[0]
        started = time.perf_counter()
        await page.tap("move", move["move"], turn=move["turn"])
        shows_it = "call" if move["move"] == "pass" else "travel"  # A pass moves no card.
        while shows_it not in await page.receive():
            pass
        waits.append(time.perf_counter() - started)


async def _visit(gateway: _Gateway, number: int, task_status: trio.TaskStatus[None]) -> None:
    visitor = Visitor(gateway.port, released=gateway.released)
    failure = await visitor.enter(f"v{number}", table=f"table {number // 4}")
    assert failure is None, failure
    async with visitor.page() as page:
        task_status.started()
        await _play(page, random.Random(number), gateway.waits)


async def keep_playing(port: int, visitors: int, task_status: trio.TaskStatus[None]) -> None:
    """Have so many visitors play at a gateway, beside whatever else is measured."""
    gateway = _Gateway("", released=False, host=0, pid=0, port=port)
    async with trio.open_nursery() as playing:
        for number in range(visitors):
            await playing.start(_visit, gateway, number)
        task_status.started()


def _cpu_seconds_used(gateway: _Gateway) -> list[float]:
    """Return those of the gateway, of its search processes, of the host and of this process."""
    children = psutil.Process(gateway.pid).children(recursive=True)
    searches = sum(cpu_seconds(child.pid) for child in children)
    return [cpu_seconds(gateway.pid), searches, cpu_seconds(gateway.host), time.process_time()]


def _give_own_core(gateway: _Gateway) -> None:
    """Leave one core to the gateway. Its hints get what the host and this script leave over."""
    if sys.platform != "linux":
        return
    own, *others = sorted(os.sched_getaffinity(0))
    if not others:
        return
    searches = [child.pid for child in psutil.Process(gateway.pid).children(recursive=True)]
    os.sched_setaffinity(gateway.pid, [own])
    for pid in (os.getpid(), gateway.host, *searches):
        os.sched_setaffinity(pid, others)
    for pid in searches:
        os.setpriority(os.PRIO_PROCESS, pid, _LOWEST_PRIORITY)
        # Linux may share a core equally between sessions, which have a niceness of their own.
        if os.getsid(pid) == pid:
            with suppress(OSError):
                Path(f"/proc/{pid}/autogroup").write_text(str(_LOWEST_PRIORITY))


async def _report(gateway: _Gateway, visitors: int, idle_kib: int) -> None:
    gateway.waits.clear()
    started = time.perf_counter()
    before = _cpu_seconds_used(gateway)
    await trio.sleep(SECONDS)
    seconds = time.perf_counter() - started
    gateway.cpu_share, searches, host, script = [
        (now - then) / seconds for then, now in zip(before, _cpu_seconds_used(gateway), strict=True)
    ]
    each = (resident_kib(gateway.pid) - idle_kib) / visitors
    waits = [1000 * wait for wait in gateway.waits]
    median, p99 = statistics.median(waits), statistics.quantiles(waits, n=100)[-1]
    print(
        f"{gateway.label}, {visitors:,} visitors: "
        f"the gateway takes {gateway.cpu_share:.1%} of a core, its hints {searches:.0%}, "
        f"the host {host:.0%} and this script {script:.0%}; "
        f"{each:.0f} KiB each, above {idle_kib / 1024:.0f} MiB; {len(waits):,} taps: "
        f"median {median:.0f} ms, p99 {p99:.0f} ms, longest {max(waits):.0f} ms"
    )


async def _measure(gateways: list[_Gateway], visitors: int) -> None:
    idle_kib = [resident_kib(gateway.pid) for gateway in gateways]
    async with trio.open_nursery() as playing:
        for first in range(0, visitors, _ENTERING_AT_ONCE):
            async with trio.open_nursery() as entering:
                numbers = range(first, min(first + _ENTERING_AT_ONCE, visitors))
                for number, gateway in product(numbers, gateways):
                    entering.start_soon(playing.start, _visit, gateway, number)
        await trio.sleep(_WARM_UP_SECONDS)
        if len(gateways) == 1:
            _give_own_core(gateways[0])
        # The script's own collections would count as the gateway's delay.
        gc.disable()
        async with trio.open_nursery() as reports:
            for gateway, kib in zip(gateways, idle_kib, strict=True):
                reports.start_soon(_report, gateway, visitors, kib)
        gc.enable()
        playing.cancel_scope.cancel()


def web(visitors: int = VISITORS, beside: Path | None = None) -> None:
    """`beside` is the folder of a virtual environment in which release ab7dc93 is installed."""
    raise_file_limit(4 * visitors)
    with ExitStack() as running:
        this_process = psutil.Process()
        running.callback(this_process.cpu_affinity, this_process.cpu_affinity())
        gateways = [running.enter_context(_running_gateway("This version", NLK))]
        if beside:
            released_nlk = str(beside / "bin" / "nlk")
            gateways.append(running.enter_context(_running_gateway("The release", released_nlk)))
        trio.run(_measure, gateways, visitors)
    if beside:
        ours, released = gateways
        print(f"This version takes {ours.cpu_share / released.cpu_share:.2f} of the release's CPU.")
