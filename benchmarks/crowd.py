"""Many clients in one process, four to a table, who play their first legal moves."""

import heapq
import selectors
import socket
import ssl
import time
from contextlib import ExitStack
from random import Random
from statistics import quantiles

import msgspec

from nlk_net.game.events import Ended
from nlk_net.protocol.framing import FrameReader, frame
from nlk_net.protocol.limits import MAX_REPLY_BYTES, PROTOCOL
from nlk_net.protocol.replies import Error, Events, Prompt, Reply
from nlk_net.protocol.requests import AddBot, Hello, Join, Move, Ready

SEATS = 4
_decode = msgspec.msgpack.Decoder(Reply).decode


class _Table:
    def __init__(self, number: int, hard_bots: int) -> None:
        self.number = number
        self.hard_bots = hard_bots
        self.told = 0  # `events` messages, to all its seats together
        self.sent_at: dict[int, float] = {}  # by what `told` is once every seat has heard the move
        self.next_move_at = 0.0


class _Client:
    def __init__(self, port: int, table: _Table, tls: ssl.SSLContext | None) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            self.socket = tls.wrap_socket(self.socket)
        self.frames = FrameReader(MAX_REPLY_BYTES)
        self.table = table
        self.told = 0


class Crowd(ExitStack):
    """A dropped client or an `error` ends the benchmark.

    At each of `hard_tables` more tables, one client plays three hard bots and is not measured.
    """

    def __init__(self, port: int, tables: int, hard_tables: int = 0, tls: bool = False) -> None:
        super().__init__()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # it is our own host
        self.latencies: list[float] = []  # for each announced move, until the last seat is told
        self._selector = self.enter_context(selectors.DefaultSelector())
        self._due: list[tuple[float, int, _Client, Move]] = []
        self._tables = [_Table(n, (SEATS - 1) * (n >= tables)) for n in range(tables + hard_tables)]
        for table in self._tables:
            for seat in range(SEATS - table.hard_bots):
                client = _Client(port, table, context if tls else None)
                self.enter_context(client.socket)
                self._selector.register(client.socket, selectors.EVENT_READ, client)
                hello = Hello(PROTOCOL, f"t{table.number}p{seat}", bot=True)
                join = Join(f"t{table.number}", players=SEATS)
                bots = frame(AddBot("hard")) * table.hard_bots
                client.socket.sendall(frame(hello) + frame(join) + bots + frame(Ready()))
            while len(self._due) <= table.number:
                self._listen(1)

    def play(self, seconds: float, pause: float = 0) -> None:
        """Each table moves every `pause` seconds, at an offset of its own."""
        self.latencies.clear()
        start, random = time.perf_counter(), Random(0)
        for table in self._tables:
            table.next_move_at = start + random.random() * pause
        self._due = sorted((self._tables[due[1]].next_move_at, *due[1:]) for due in self._due)
        while (now := time.perf_counter()) < start + seconds:
            while self._due and self._due[0][0] <= now:
                due_at, _, client, move = heapq.heappop(self._due)
                table = client.table
                if not table.hard_bots:
                    table.next_move_at = due_at + pause
                    # A pass may go unannounced. The next move then takes its place here.
                    table.sent_at[(client.told + 1) * SEATS] = time.perf_counter()
                client.socket.sendall(frame(move))
            self._listen(max(0, self._due[0][0] - time.perf_counter()) if self._due else 1)

    def latency(self) -> str:
        milliseconds = [1000 * latency for latency in self.latencies]
        median, p99 = quantiles(milliseconds, n=100)[49::49]
        return f"median {median:.1f} ms, p99 {p99:.1f} ms, most {max(milliseconds):.0f} ms"

    def _listen(self, seconds: float) -> None:
        for key, _ in self._selector.select(seconds):
            client = key.data
            if not (data := client.socket.recv(65536)):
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
            heapq.heappush(self._due, (table.next_move_at, table.number, client, move))
        elif isinstance(reply, Error):
            raise SystemExit(f"The host refused: {reply.message}")
