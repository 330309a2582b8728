"""Many clients in one process, four to a table, who play their first legal moves.

A move's latency runs from sending it until the last seat of its table has been told. The clients
keep no game state, so that they cost less than the host that they measure. They only count: each
announced move gives every seat one `events` message, so a table has heard its Nth move when its
seats have had 4 N such messages together.
"""

import heapq
import selectors
import socket
import ssl
import time
from contextlib import ExitStack
from random import Random
from statistics import quantiles
from typing import NamedTuple

import msgspec

from nlk_net.game.events import Ended
from nlk_net.protocol.framing import FrameReader, frame
from nlk_net.protocol.limits import MAX_REPLY_BYTES, PROTOCOL
from nlk_net.protocol.replies import Error, Events, Prompt, Reply
from nlk_net.protocol.requests import AddBot, Hello, Join, Move, Ready, Request

SEATS = 4
_decode = msgspec.msgpack.Decoder(Reply).decode


class _Table:
    def __init__(self, number: int, hard_bots: int) -> None:
        self.number = number
        self.hard_bots = hard_bots
        self.told = 0  # It counts the `events` messages to all its seats together.
        # The time at which each move was sent is kept under the value that `told` will have once
        # every seat has heard of that move.
        self.sent_at: dict[int, float] = {}
        self.next_move_at = 0.0


class _Client:
    def __init__(self, port: int, table: _Table, tls: ssl.SSLContext | None) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            self.socket = tls.wrap_socket(self.socket)
        self.frames = FrameReader(MAX_REPLY_BYTES)
        self.table = table
        self.told = 0  # It counts the `events` messages to this client.


class _DueMove(NamedTuple):
    """A move that waits to be sent. A table has at most one, so two fields decide the order."""

    time: float
    table_number: int
    client: _Client
    move: Move


def _trusting_context() -> ssl.SSLContext:
    """Return a context that accepts any certificate, since the host is our own."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


class Crowd(ExitStack):
    """The clients of `tables` tables. A dropped client or an `error` ends the benchmark.

    At each of `hard_tables` more tables, one client plays three hard bots and is not measured.
    """

    def __init__(self, port: int, tables: int, hard_tables: int = 0, tls: bool = False) -> None:
        super().__init__()
        self.latencies: list[float] = []  # Each announced move adds its latency in seconds.
        self._selector = self.enter_context(selectors.DefaultSelector())
        self._due: list[_DueMove] = []  # The list is kept as a heap.
        self._tables = [_Table(number, hard_bots=0) for number in range(tables)]
        for number in range(tables, tables + hard_tables):
            self._tables.append(_Table(number, hard_bots=SEATS - 1))
        context = _trusting_context() if tls else None
        for table in self._tables:
            for seat in range(SEATS - table.hard_bots):
                self._seat(_Client(port, table, context), seat)
            while len(self._due) <= table.number:  # Wait for this table's first turn.
                self._listen(1)

    def play(self, seconds: float, pause: float = 0) -> None:
        """Play for a time. Each table moves every `pause` seconds, at an offset of its own."""
        self.latencies.clear()
        start = time.perf_counter()
        random = Random(0)
        for table in self._tables:
            table.next_move_at = start + random.random() * pause
        self._due = sorted(due._replace(time=due.client.table.next_move_at) for due in self._due)
        while (now := time.perf_counter()) < start + seconds:
            while self._due and self._due[0].time <= now:
                self._send(heapq.heappop(self._due), pause)
            if self._due:
                self._listen(max(0, self._due[0].time - time.perf_counter()))
            else:
                self._listen(1)

    def latency(self) -> str:
        """Return a summary of the latencies in the last `play`."""
        milliseconds = [1000 * latency for latency in self.latencies]
        percentiles = quantiles(milliseconds, n=100)
        median, p99 = percentiles[49], percentiles[98]
        return f"median {median:.1f} ms, p99 {p99:.1f} ms, most {max(milliseconds):.0f} ms"

    def _seat(self, client: _Client, seat: int) -> None:
        self.enter_context(client.socket)
        self._selector.register(client.socket, selectors.EVENT_READ, client)
        table = client.table
        requests: list[Request] = [
            Hello(PROTOCOL, f"t{table.number}p{seat}", bot=True),
            Join(f"t{table.number}", players=SEATS),
            *(AddBot("hard") for _ in range(table.hard_bots)),
            Ready(),
        ]
        client.socket.sendall(b"".join(map(frame, requests)))

    def _send(self, due: _DueMove, pause: float) -> None:
        client = due.client
        table = client.table
        if not table.hard_bots:
            table.next_move_at = due.time + pause
            # A pass may go unannounced. The next move then takes its place here.
            table.sent_at[(client.told + 1) * SEATS] = time.perf_counter()
        client.socket.sendall(frame(due.move))

    def _listen(self, seconds: float) -> None:
        for key, _ in self._selector.select(seconds):
            client = key.data
            data = client.socket.recv(65536)
            if not data:
                raise SystemExit("The host dropped a client.")
            for body in client.frames.feed(data):
                self._hear(client, _decode(body))

    def _hear(self, client: _Client, reply: Reply) -> None:
        table = client.table
        if isinstance(reply, Events):
            client.told += 1
            table.told += 1
            if (sent_at := table.sent_at.pop(table.told, None)) is not None:
                self.latencies.append(time.perf_counter() - sent_at)
            if isinstance(reply.events[-1], Ended):
                client.socket.sendall(frame(Ready()))
        elif isinstance(reply, Prompt):
            move = Move(reply.turn, reply.legal[0])
            heapq.heappush(self._due, _DueMove(table.next_move_at, table.number, client, move))
        elif isinstance(reply, Error):
            raise SystemExit(f"The host refused: {reply.message}")
