"""The host's speed, memory and latency, over real sockets."""

import gc
import time
from statistics import median

from benchmarks.crowd import SEATS, Crowd
from benchmarks.processes import cpu_seconds, resident_kib, running_host
from nlk_net.io.listeners import raise_file_limit

CROWD_SECONDS = 35  # The run must be long enough to include a checkpoint of the store.


def speed() -> None:
    plain_speeds, tls_shares = [], []
    for _ in range(3):
        plain_speeds.append(_speed(tls=False))
        tls_shares.append(_speed(tls=True) / plain_speeds[-1])
    plain, share = median(plain_speeds), median(tls_shares)
    print(f"50 tables at full speed: {plain:,.0f} moves per host CPU-second; TLS gives {share:.2f}")


def _speed(*, tls: bool) -> float:
    """Return the moves that a host serves in a second of its CPU time."""
    flags = ["--tls"] if tls else []
    with running_host(*flags) as (pid, port), Crowd(port, tables=50, tls=tls) as crowd:
        crowd.play(2)
        before = cpu_seconds(pid)
        crowd.play(6)
        return len(crowd.latencies) / (cpu_seconds(pid) - before)


def crowds() -> None:
    for tables in (250, 2500):
        if raise_file_limit(tables * SEATS) < tables * SEATS:
            raise SystemExit(f"{tables * SEATS:,} clients need a higher `ulimit -n`.")
        gc.disable()  # Our own pauses would count as the host's.
        _crowd(tables)
        gc.enable()


def hard_bots() -> None:
    with running_host() as (_, port), Crowd(port, tables=250, hard_tables=100) as crowd:
        crowd.play(10, pause=1)
        crowd.play(CROWD_SECONDS, pause=1)
    print(f"1,000 clients beside 300 hard bots at full speed: {crowd.latency()}")


def _crowd(tables: int) -> None:
    with running_host() as (pid, port):
        time.sleep(0.5)
        idle = resident_kib(pid)
        with Crowd(port, tables) as crowd:
            # This gives the games all ages, so that their ends and deals are measured too.
            crowd.play(tables / 100)
            crowd.play(2, pause=1)
            before = cpu_seconds(pid)
            crowd.play(CROWD_SECONDS, pause=1)
            seconds = cpu_seconds(pid) - before
            memory = resident_kib(pid) - idle
    print(
        f"{tables * SEATS:,} clients, a move a second at each table: no drop, "
        f"{1e6 * seconds / len(crowd.latencies):.0f} µs of CPU a move, "
        f"{memory / tables / SEATS:.1f} KiB a client; {crowd.latency()}"
    )
