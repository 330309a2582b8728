"""How long a quiet visitor waits, while others ask much of the same gateway."""

import multiprocessing
import statistics
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import TypeAlias

import psutil
import trio

from benchmarks.crowd import Crowd
from benchmarks.processes import cpu_seconds, free_port, resident_kib, running_host
from benchmarks.visitor import ConnectionClosed, ConnectionRejected, Page, Visitor
from benchmarks.web import VISITORS, keep_playing
from nlk_net.io.listeners import raise_file_limit

SECONDS = 15
HINTS = 40
VISITS = 64  # One address may have this many.
ADDRESS = "203.0.113.7"  # The nuisance's visits come from here, as the proxy's header says.
_WARM_UP_SECONDS = 8
_SECONDS_TO_PHASE_TWO = 60  # By then most tables have come to it, where players have choices.
_numbers = count()

Nuisance: TypeAlias = Callable[[int], Awaitable[None]]


@contextmanager
def _running_gateway() -> Iterator[tuple[int, int, int]]:
    """Yield the gateway's process id, its port, and its host's port."""
    port = free_port()
    flags = ["--web", "--web-port", str(port), "--web-proxy", "127.0.0.1", "--seed", "web"]
    with running_host(*flags) as (host, host_port):
        children = psutil.Process(host).children()
        (gateway,) = [child for child in children if "nlk_client.web.child" in child.cmdline()]
        yield gateway.pid, port, host_port


async def _visit(port: int, use: Callable[[Page], Awaitable[object]], **entry: object) -> None:
    """Enter from the nuisance's address, and open the page again whenever `use` is done with it."""
    visitor, name = Visitor(port, ADDRESS), f"n{next(_numbers)}"
    await visitor.enter(name, **{"table": name, "settings": {"pace": 0}, **entry})
    while True:
        with suppress(ConnectionClosed, ConnectionRejected, OSError):
            async with visitor.page() as page:
                await use(page)


async def _read_for(page: Page, seconds: float) -> None:
    with trio.move_on_after(seconds):
        await page.until(lambda _: False)


async def _move(page: Page) -> None:
    move = next(offer for offer in page.moves if offer["suggested"])
    await page.tap("move", move["move"], turn=move["turn"])
    await page.until(lambda _: all(offer["turn"] != move["turn"] for offer in page.moves))


async def _play_game(page: Page, before_move: Callable[[], Awaitable[None]] | None = None) -> None:
    await page.tap("fill")
    await page.until(lambda _: page.moves)
    while page.moves:
        if before_move:
            await before_move()
        await _move(page)
        await page.until(lambda _: page.moves or "review" in page.actions)


# Each nuisance below is run once for each of the address's visits.


async def nobody(_port: int) -> None:
    await trio.sleep_forever()


async def qr_codes(port: int) -> None:
    async def watch_new_tables(page: Page) -> None:
        while True:
            await page.tap("watch", f"{next(_numbers)} {'ї' * 12}")
            await _read_for(page, 0.03)

    await _visit(port, watch_new_tables)


async def reopened_pages(port: int) -> None:
    await _visit(port, lambda _page: trio.lowlevel.checkpoint())


async def games_at_full_speed(port: int) -> None:
    await _visit(port, _play_game)


async def watchers_of_fast_bots(port: int) -> None:
    await _visit(port, lambda page: page.until(lambda _: False), table="t0", watch=True)


async def requests_for_files(port: int) -> None:
    """These do not go through the proxy. The gateway counts 127.0.0.2 as an address of its own."""
    while True:
        with suppress(trio.BrokenResourceError):
            stream = await trio.open_tcp_stream("127.0.0.1", port, local_address="127.0.0.2")
            async with stream:
                while True:
                    await stream.send_all(b"GET / HTTP/1.1\r\nHost: nlk\r\n\r\n")
                    if not await stream.receive_some():
                        break


def _run_nuisance(nuisance: Nuisance, port: int) -> None:
    async def run_all() -> None:
        async with trio.open_nursery() as nursery:
            for _ in range(VISITS):
                nursery.start_soon(nuisance, port)

    trio.run(run_all)


def _run_fast_bots(host_port: int) -> None:
    with Crowd(host_port, tables=1) as crowd:
        crowd.play(10 * SECONDS, pause=0)


async def _time_taps(gateway: int, port: int) -> str:
    """Time a tap that goes to the host and back, and measure the gateway meanwhile."""
    waits = []
    visitor = Visitor(port, "192.0.2.1")
    await visitor.enter("Ann", table="quiet")
    async with visitor.page() as page:
        await _read_for(page, _WARM_UP_SECONDS)
        used, began = cpu_seconds(gateway), time.perf_counter()
        while (started := time.perf_counter()) < began + SECONDS:
            await page.tap("unready" if "unready" in page.actions else "ready")
            while "seats" not in await page.receive():
                pass
            waits.append(1000 * (time.perf_counter() - started))
            await _read_for(page, 0.05)
        share = (cpu_seconds(gateway) - used) / (time.perf_counter() - began)
    p99 = statistics.quantiles(waits, n=100, method="inclusive")[-1]
    return (
        f"median {statistics.median(waits):.0f} ms, p99 {p99:.0f} ms; "
        f"the gateway takes {share:.0%} of a core, and {resident_kib(gateway) / 1024:.0f} MiB"
    )


def web_nuisances() -> None:
    for nuisance in (
        nobody,
        qr_codes,
        reopened_pages,
        games_at_full_speed,
        watchers_of_fast_bots,
        requests_for_files,
    ):
        with _running_gateway() as (gateway, port, host_port):
            processes = [multiprocessing.Process(target=_run_nuisance, args=[nuisance, port])]
            if nuisance is watchers_of_fast_bots:
                processes.insert(
                    0, multiprocessing.Process(target=_run_fast_bots, args=[host_port])
                )
            for process in processes:
                process.start()
            try:
                result = trio.run(_time_taps, gateway, port)
                if not all(process.is_alive() for process in processes):
                    raise SystemExit(f"{nuisance.__name__} stopped early.")
            finally:
                for process in processes:
                    process.kill()
        print(f"A quiet visitor beside {nuisance.__name__}: {result}", flush=True)


async def _review_for_ever(port: int, task_status: trio.TaskStatus[None]) -> None:
    visitor = Visitor(port, ADDRESS)
    await visitor.enter("Rex", table="reviews", settings={"pace": 0})
    async with visitor.page() as page:
        await _play_game(page)
        task_status.started()
        while True:
            await page.tap("review")
            await page.until(lambda view: view["panel"])
            await page.tap("back")
            await page.until(lambda _: "review" in page.actions)


async def _time_hints(port: int, beside: str) -> list[float]:
    waits: list[float] = []

    async def ask_for_hint() -> None:
        started, last_line = time.perf_counter(), page.view["log"][-1]
        await page.tap("hint")
        await page.until(
            lambda view: view["log"][-1] != last_line and view["log"][-1]["text"].startswith("Hint")
        )
        waits.append(time.perf_counter() - started)

    visitor = Visitor(port)
    async with trio.open_nursery() as nursery:
        if beside == "reviews":
            await nursery.start(_review_for_ever, port)
        elif beside == "visitors":
            await nursery.start(keep_playing, port, VISITORS)
            await trio.sleep(_SECONDS_TO_PHASE_TWO)
        await visitor.enter("Ann", table="hints", settings={"pace": 0})
        async with visitor.page() as page:
            while len(waits) < HINTS:
                await _play_game(page, ask_for_hint)
        nursery.cancel_scope.cancel()
    return waits


def hints() -> None:
    """Time a hint at each move of the same games, beside nothing, reviews and a crowd."""
    raise_file_limit(4 * VISITORS)
    for beside in ("nothing", "reviews", "visitors"):
        with _running_gateway() as (_, port, _):
            first, *waits = trio.run(_time_hints, port, beside)
        print(
            f"Hints beside {beside}: the first {first:.2f} s; "
            f"{len(waits)} more: median {statistics.median(waits):.2f} s, "
            f"longest {max(waits):.2f} s"
        )
