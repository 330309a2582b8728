"""Memory, store size and start-up time over many games, with players who come and go.

This runs the real lobby and store, without sockets. For each game a new player makes a new table,
plays three house bots, and then leaves or just vanishes.
"""

import os
import tempfile
import time
from pathlib import Path

import msgpack

from benchmarks.processes import resident_kib
from nlk_server.lobby.link import Link
from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import Settings
from nlk_server.store.store import Store, locked_store

GAMES = 100_000
GAMES_PER_SECOND = 10  # The seconds are those of the host's clock, which decides what expires.


class DiscardingLink(Link):
    def send(self, data: bytes) -> None:
        pass

    def close(self) -> None:
        self.closed = True


def play(lobby: Lobby, store: Store, number: int, now: float) -> None:
    link = DiscardingLink("loopback")

    def say(kind: str, **fields: object) -> None:
        lobby.receive(link, msgpack.packb({"type": kind, **fields}), now)

    say("hello", protocol=1, name=f"player {number}")
    say("join", table=f"table {number}", players=4)
    for kind in ("add_bot", "add_bot", "add_bot", "ready"):
        say(kind)
    store.commit(lobby, now)
    assert link.player
    while (table := lobby.tables.of(link.player)) and (deal := table.deal):
        say("move", turn=deal.turn, move=deal.game.legal_moves[0])
    store.commit(lobby, now)
    if number % 2 == 1:
        say("leave")
    lobby.disconnect(link, now)


def endurance() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _endure(GAMES, Path(scratch))


def _endure(games: int, folder: Path) -> None:
    now = 0.0
    settings = Settings(turn_seconds=60)
    with locked_store(folder, lambda: now) as store:
        lobby = Lobby(settings)
        store.load(lobby, now)
        lobby.open(now)
        for number in range(1, games + 1):
            now = number / GAMES_PER_SECOND
            play(lobby, store, number, now)
            lobby.tick(now)
            if number % GAMES_PER_SECOND == 0:
                lobby.expire(now)
            if checkpoint := store.due_checkpoint(now):
                checkpoint()
            if number % (games // 10) == 0:
                disk = sum(file.stat().st_size for file in folder.iterdir()) / 2**20
                memory = resident_kib(os.getpid()) / 1024
                print(
                    f"{number:,} games: {memory:.0f} MiB of memory, {disk:.1f} MiB on disk, "
                    f"{len(lobby.tables)} tables, {len(lobby.roster)} players",
                    flush=True,
                )
    started = time.perf_counter()
    with locked_store(folder, lambda: now) as store:
        store.load(Lobby(settings), now)
    print(f"Start-up from that store: {time.perf_counter() - started:.1f} s")
