"""A quiet table's latency while another process misbehaves at the same host, within every limit."""

import multiprocessing
import socket
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from itertools import count, cycle
from typing import Any

import msgpack

from benchmarks.crowd import Crowd
from benchmarks.processes import resident_kib, running_host
from nlk_net.protocol.framing import FrameReader, framed
from nlk_net.protocol.limits import MAX_REPLY_BYTES

SECONDS = 10
CONNECTIONS = 250
_numbers = count()


def _frame(kind: str, **fields: object) -> bytes:
    return framed(msgpack.packb({"type": kind, **fields}))


def _new_name() -> str:
    return f"n{next(_numbers)}"


def _hello(name: str = "", **more: object) -> bytes:
    return _frame("hello", protocol=1, name=name or _new_name(), **more)


def _new_game(level: str = "normal", players: int = 4, table: str = "", **more: object) -> bytes:
    """Return the frames with which a new player starts a game against house bots."""
    join = _frame("join", table=table or _new_name(), players=players, **more)
    bots = _frame("add_bot", level=level) * (players - 1)
    return _hello() + join + bots + _frame("ready")


def _connect(port: int, data: bytes) -> socket.socket:
    link = socket.create_connection(("127.0.0.1", port))
    with suppress(OSError):
        link.sendall(data)
    return link


def _exchange(link: socket.socket, data: bytes = b"") -> list[dict[str, Any]]:
    """Send data, and return all that the host says until it has served that or hangs up."""
    frames = FrameReader(MAX_REPLY_BYTES)
    heard: list[dict[str, Any]] = []
    with suppress(OSError):
        link.sendall(data + _frame("ping"))
        while {"type": "pong"} not in heard and (received := link.recv(1 << 20)):
            heard += map(msgpack.unpackb, frames.feed(received))
    return heard


def _turns(link: socket.socket) -> list[dict[str, Any]]:
    return [message for message in _exchange(link) if message["type"] == "turn"]


def _in_turn(port: int, request: Callable[[], bytes]) -> None:
    """Send the request for ever, on one new connection after another."""
    while True:
        with _connect(port, request()) as link:
            _exchange(link)


def _at_once(port: int, request: Callable[[], bytes], connections: int = CONNECTIONS) -> None:
    """Send the request for ever, on many new connections at a time."""
    while True:
        with ExitStack() as stack:
            links = [stack.enter_context(_connect(port, request())) for _ in range(connections)]
            for link in links:
                _exchange(link)


def long_names(port: int) -> None:
    _at_once(port, lambda: _hello(name="a" + "\u0301" * 4000 + "\u0316" * 4000))


def nested_frames(port: int) -> None:
    ping = _frame("ping", padding=[[{}] * 15] * 1000)
    _at_once(port, lambda: ping * 5)


def unread_table_lists(port: int) -> None:
    for _ in range(100):
        _exchange(_connect(port, _new_game(players=9)))
    links: deque[socket.socket] = deque(maxlen=CONNECTIONS + 1)  # One that drops out is closed.
    while True:
        links.append(_connect(port, _hello() + _frame("list_tables") * 190))
        _exchange(_connect(port, b""))


def abandoned_games(port: int) -> None:
    _in_turn(port, _new_game)


def chat_under_new_names(port: int) -> None:
    chat = _frame("join", table="t0", watch=True) + _frame("chat", text="x" * 500) * 20
    _in_turn(port, lambda: _hello() + chat)


def watchers_resuming(port: int) -> None:
    player = _connect(port, _new_game(table="long", players=9, rules={"take": "all"}))
    for _ in range(25):
        turn = _turns(player)[-1]
        player.sendall(_frame("move", turn=turn["turn"], move=turn["legal"][-1]))
    watch = _frame("join", table="long", watch=True)
    tokens = []
    for _ in range(200):
        welcome = _exchange(_connect(port, _hello() + watch))[0]
        tokens.append(welcome["token"])
    next_tokens = cycle(tokens)
    _at_once(port, lambda: _hello(token=next(next_tokens)), connections=len(tokens))


def hard_bot_tables(port: int) -> None:
    links = [_connect(port, _new_game("hard")) for _ in range(200)]
    while True:
        for link in links:
            for turn in _turns(link):
                link.sendall(_frame("move", turn=turn["turn"], move=turn["legal"][0]))


def nuisances() -> None:
    for nuisance in (
        long_names,
        nested_frames,
        unread_table_lists,
        abandoned_games,
        chat_under_new_names,
        watchers_resuming,
        hard_bot_tables,
    ):
        with running_host() as (pid, port), Crowd(port, tables=6) as crowd:
            process = multiprocessing.Process(target=nuisance, args=[port])
            process.start()
            try:
                # The host would tell quicker moves together, which is no nuisance's doing.
                crowd.play(SECONDS, pause=0.1)
                if not process.is_alive():
                    raise SystemExit(f"{nuisance.__name__} stopped early.")
                memory = resident_kib(pid) / 1024
            finally:
                process.kill()
        print(f"Quiet tables beside {nuisance.__name__}: {crowd.latency()}; host {memory:.0f} MiB")
