"""Visitors come, play, ask for hints, vanish and return, while processes are killed around them.

    python -m benchmarks.soak 60        # for this many minutes

One host has two gateways, and the visitors at each table are spread over both. The first is the
host's own child, and is killed or stopped again and again. A restart would hide a leak, so the
second is never harmed, and it is its memory that must stay flat. The search processes of both are
killed and stopped too. The run fails if a seat is lost, or if anything logs a traceback.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import httpx
import psutil
import trio

from benchmarks.processes import NLK, free_port
from benchmarks.visitor import ConnectionClosed, ConnectionRejected, Page, Visitor

TABLES = 8
SECONDS_BETWEEN_HARMS = 60
SECONDS_BETWEEN_REVIEWS = 150
REPORTS = 12
_SILENCE_SECONDS = 8  # The gateway sends something every second.
_RETURN_SECONDS = 120  # A visitor who cannot get in for this long has lost their seat.
_LINK_ERRORS = (OSError, httpx.HTTPError, ConnectionClosed, ConnectionRejected, trio.TooSlowError)
_GATEWAY = "nlk_client.web.child"
_SEARCH = "nlk_net.io.processes.calls"


@dataclass
class Soak:
    """What all the visitors of a run share."""

    ports: tuple[int, int]
    counts: Counter[str] = field(default_factory=Counter)
    numbers: Iterator[int] = field(default_factory=count)
    next_review_at: float = 0


@dataclass
class Party:
    """Friends who come to a new table, play some games against bots and each other, and go."""

    table: str
    size: int
    games: int
    # Nobody gets ready until all have, so the rules of the table never take a seat away.
    games_finished: dict[str, int] = field(default_factory=dict)


class Guest:
    """One visitor of a party. It does at random what people do, and checks its seat."""

    def __init__(self, soak: Soak, party: Party, port: int) -> None:
        self._soak = soak
        self._counts = soak.counts
        self._party = party
        self._name = f"v{next(soak.numbers)}"
        self._visitor = Visitor(port, _any_address())
        self._games = 0
        self._in_game = False
        self._has_sat = False

    async def run(self) -> None:
        self._counts["visitors"] += 1
        absence: float | None = 0
        while absence is not None:
            await trio.sleep(absence)
            with trio.move_on_after(_RETURN_SECONDS) as returning:
                absence = await self._visit(returning)
            if returning.cancelled_caught:
                self._lose_seat("it could not get in")
                break
        self._party.games_finished[self._name] = self._party.games

    async def _visit(self, returning: trio.CancelScope) -> float | None:
        """Enter and play. Return for how long to stay away then, or None to go for good."""
        while True:
            with suppress(*_LINK_ERRORS):
                failure = await self._visitor.enter(self._name, table=self._party.table)
                if failure is None:
                    async with self._visitor.page() as page:
                        returning.deadline = float("inf")
                        self._check_seat(page)
                        return await self._play(page)
                self._counts[f"refusals ({failure['text']})"] += 1
            if returning.deadline == float("inf"):
                self._counts["broken links"] += 1
                return 0.5
            await trio.sleep(1)

    def _check_seat(self, page: Page) -> None:
        if self._has_sat:
            self._counts["returns to a game" if self._in_game else "returns between games"] += 1
            own = [seat["name"] for seat in page.view["seats"] if seat.get("own")]
            if own != [self._name] or self._party.table not in page.view["query"]:
                self._lose_seat(f"it found {own} at {page.view['query']}")
        self._has_sat = True

    def _lose_seat(self, how: str) -> None:
        self._counts["lost seats"] += 1
        print(f"{self._name} lost its seat at {self._party.table}: {how}.", flush=True)

    async def _play(self, page: Page) -> float | None:
        while self._games < self._party.games:
            await _look(page, random.uniform(1, 3))
            if random.random() < 0.02:
                return self._vanish()
            if page.moves and not page.view.get("panel"):
                self._in_game = True
                await self._move(page)
            elif "ready" in page.actions or "fill" in page.actions:
                await self._between_games(page)
            elif page.view.get("panel"):  # A review has outlasted a broken link.
                await page.tap("back")
        if random.random() < 0.5:  # The others just close the page.
            await page.tap("quit")
            await _look(page, 0.5)
        return None

    def _vanish(self) -> float:
        """Return the length of an absence. In the longest, the gateway ends the visit."""
        if random.random() < 0.3:
            self._visitor.headers["X-Forwarded-For"] = _any_address()
            self._counts["changes of network"] += 1
        self._counts["absences"] += 1
        return random.choice([0, 0, 3, 10, 25])

    async def _move(self, page: Page) -> None:
        if random.random() < 0.05:
            await page.tap("hint")
            self._counts["hints"] += 1
            await _look(page, 2)
        for move in page.moves:
            if move["suggested"]:
                await page.tap("move", move["move"], turn=move["turn"])
                self._counts["moves"] += 1

    async def _between_games(self, page: Page) -> None:
        party = self._party
        if self._in_game:
            self._in_game = False
            self._games += 1
            self._counts["games, counted for each visitor"] += 1
            if trio.current_time() >= self._soak.next_review_at:
                await self._review(page)
        party.games_finished[self._name] = self._games
        finished = party.games_finished.values()
        if len(finished) == party.size and min(finished) >= self._games < party.games:
            await page.tap("fill")

    async def _review(self, page: Page) -> None:
        self._soak.next_review_at = trio.current_time() + SECONDS_BETWEEN_REVIEWS
        await page.tap("review")
        with trio.move_on_after(90):
            while not page.view.get("panel"):
                await _look(page, 1)
            self._counts["reviews"] += 1
        await page.tap("back")
        await _look(page, 2)


async def _look(page: Page, seconds: float) -> None:
    """Take in updates for a while. Raises `trio.TooSlowError` if the gateway is silent."""
    until = trio.current_time() + seconds
    while trio.current_time() < until:
        with trio.fail_after(_SILENCE_SECONDS):
            await page.receive()


def _any_address() -> str:
    """Return an address for the proxy's header. It is from a range that is kept for examples."""
    return f"203.0.113.{random.randrange(1, 255)}"


async def _fill_table(soak: Soak) -> None:
    while True:
        party = Party(f"t{next(soak.numbers)}", random.randint(1, 4), random.randint(1, 2))
        first = random.randrange(2)
        async with trio.open_nursery() as nursery:
            for number in range(party.size):
                nursery.start_soon(Guest(soak, party, soak.ports[(first + number) % 2]).run)


def _children(parent: psutil.Process, module: str) -> list[psutil.Process]:
    found = []
    with suppress(psutil.Error):
        for child in parent.children():
            with suppress(psutil.Error):
                if module in child.cmdline():
                    found.append(child)
    return found


async def _do_harm(soak: Soak, host: psutil.Process, lasting: psutil.Process) -> None:
    while True:
        await trio.sleep(random.uniform(0.5, 1.5) * SECONDS_BETWEEN_HARMS)
        kind, victims = "gateways", _children(host, _GATEWAY)
        if random.random() < 0.6:
            gateways = [*victims, lasting]
            kind = "search processes"
            victims = [search for each in gateways for search in _children(each, _SEARCH)]
        with suppress(psutil.Error, IndexError):
            victim = random.choice(victims)
            if random.random() < 0.25:
                victim.suspend()
                soak.counts[f"{kind} stopped"] += 1
            else:
                victim.kill()
                soak.counts[f"{kind} killed"] += 1


def _usage(processes: list[psutil.Process]) -> str:
    try:
        mib = sum(process.memory_info().rss for process in processes) / 2**20
        files = sum(len(list(Path(f"/proc/{process.pid}/fd").iterdir())) for process in processes)
        return f"{mib:6.1f} MiB {files:3} files"
    except (psutil.Error, OSError):
        return f"{'restarting':>20}"


async def _run(soak: Soak, host: psutil.Process, lasting: psutil.Process, minutes: float) -> None:
    print(f"minute {'host':>20}   {'lasting gateway':>20}   {'harmed gateway':>20}   processes")
    async with trio.open_nursery() as nursery:
        for _ in range(TABLES):
            nursery.start_soon(_fill_table, soak)
        nursery.start_soon(_do_harm, soak, host, lasting)
        for report in range(1, REPORTS + 1):
            await trio.sleep(60 * minutes / REPORTS)
            usages = map(_usage, [[host], [lasting], _children(host, _GATEWAY)])
            processes = len(psutil.Process().children(recursive=True))
            minute = minutes * report / REPORTS
            print(f"{minute:6.1f} {'   '.join(usages)}   {processes:9}", flush=True)
        nursery.cancel_scope.cancel()


@contextmanager
def _running(folder: Path, *arguments: object) -> Iterator[psutil.Process]:
    """Run a command that serves a page on loopback, and yield it once it has said so."""
    log = folder / f"{arguments[0]}.log"
    command = [NLK, *map(str, arguments), "--bind", "127.0.0.1", "--web-proxy", "127.0.0.1"]
    env = os.environ | {"NLK_HOME": str(folder)}
    with (
        log.open("wb") as output,
        subprocess.Popen(command, stdout=output, stderr=output, env=env) as process,
    ):
        try:
            while "http://" not in log.read_text("utf-8", "replace"):
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.1)
                    sys.exit(log.read_text("utf-8"))
            yield psutil.Process(process.pid)
        finally:
            process.kill()


def soak(minutes: float) -> bool:
    """Run the soak and print its counts. Return whether all went well."""
    port, run = free_port(), Soak((free_port(), free_port()))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with (
            _running(folder, "host", "--port", port, "--web", "--web-port", run.ports[0]) as host,
            _running(folder, "web", f"127.0.0.1:{port}", "--web-port", run.ports[1]) as lasting,
        ):
            trio.run(_run, run, host, lasting, minutes)
        logs = "".join(log.read_text("utf-8") for log in folder.glob("*.log"))
    tracebacks = logs.count("Traceback")
    if tracebacks:
        print(logs)
    for what, number in sorted({"lost seats": 0, **run.counts, "tracebacks": tracebacks}.items()):
        print(f"{number:8,} {what}")
    return not (tracebacks or run.counts["lost seats"])


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isdecimal():
        sys.exit("Give the number of minutes, as in: python -m benchmarks.soak 60")
    sys.exit(0 if soak(int(sys.argv[1])) else 1)
