"""The gateway with 200 visitors at the usual pace, who ask for a hint at every tenth move."""

import random
import statistics
import time

import psutil
import trio

from benchmarks.processes import free_port, resident_kib, running_host
from benchmarks.visitor import Page, Visitor

VISITORS = 200
SECONDS = 90


async def _play(page: Page, waits: list[float]) -> None:
    """Play game after game, and note each wait.

    A wait lasts from the tap until the page is sent the cards' new places.
    """
    while True:
        await page.until(lambda _: page.moves or "ready" in page.actions)
        if not page.moves:
            await page.tap("ready")
            await page.until(lambda _: "ready" not in page.actions)
            continue
        if random.random() < 0.1:
            await page.tap("hint")
        with trio.move_on_after(random.uniform(0.5, 1.5)):
            await page.until(lambda _: False)
        move = next(offer for offer in page.moves if offer["suggested"])
        started = time.perf_counter()
        await page.tap("move", move["move"], turn=move["turn"])
        shows_it = "call" if move["move"] == "pass" else "seats"  # A pass moves no card.
        while shows_it not in await page.receive():
            pass
        waits.append(time.perf_counter() - started)


async def _visit(
    port: int, number: int, waits: list[float], task_status: trio.TaskStatus[None]
) -> None:
    visitor = Visitor(port)
    assert not await visitor.enter(f"v{number}", table=f"table {number // 4}")
    async with visitor.page() as page:
        task_status.started()
        await _play(page, waits)


async def _measure(gateway: int, port: int) -> None:
    waits: list[float] = []
    async with trio.open_nursery() as nursery:
        await nursery.start(_visit, port, 0, waits)
        with_one = resident_kib(gateway)
        for number in range(1, VISITORS):
            await nursery.start(_visit, port, number, waits)
        await trio.sleep(SECONDS)
        each = (resident_kib(gateway) - with_one) / (VISITORS - 1)
        nursery.cancel_scope.cancel()
    median, p99 = statistics.median(waits), statistics.quantiles(waits, n=100)[-1]
    print(
        f"{VISITORS} visitors: {each:.0f} KiB each, above {with_one / 1024:.0f} MiB; "
        f"{len(waits):,} taps: median {1000 * median:.0f} ms, p99 {1000 * p99:.0f} ms"
    )


def web() -> None:
    port = free_port()
    with running_host("--web", "--web-port", str(port)) as (host, _):
        children = psutil.Process(host).children()
        (gateway,) = [child for child in children if "nlk_client.web.child" in child.cmdline()]
        trio.run(_measure, gateway.pid, port)
