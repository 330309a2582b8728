"""A program's process, and just enough of a host for it to play at.

The real host would not do: it cannot deal the same cards again with the seats rotated.
"""

import queue
import secrets
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress

from nlk_lab.arena.results import Forfeit, Forfeited
from nlk_lab.processes import LOOPBACK, CannotRun, client_environment, exit_text, found
from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage, decode_request
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import FrameReader, frame
from nlk_net.protocol.limits import MAIN_TABLE, MAX_REQUEST_BYTES, PROTOCOL
from nlk_net.protocol.message import Message, wire_type
from nlk_net.protocol.replies import Error, Left, Pong, TableInfo, Welcome

_POLL_SECONDS = 0.05
_ADVICE = "`nlk check -- COMMAND` shows the frames."


class ProgramHost(ExitStack):
    """A thread reads, so that pings are answered while others think."""

    def __init__(self, command: tuple[str, ...], table: TableInfo) -> None:
        super().__init__()
        self.table = table
        self.ready = self._joined = False
        self._news: queue.SimpleQueue[requests.Move | Forfeit | None] = queue.SimpleQueue()
        self._sending = threading.Lock()
        with socket.create_server((LOOPBACK, 0)) as listener:
            try:
                environment = client_environment(listener.getsockname()[1])
                self._process = subprocess.Popen(found(command), env=environment)
            except (OSError, CannotRun) as error:
                problem = f"Cannot run {command[0]}: {error}"
                raise Forfeited(Forfeit("could not be started", problem, final=True)) from None
            self._socket = self.enter_context(self._accept(listener))
        self.callback(self._hang_up)
        self.callback(self._process.wait)
        self.callback(self._process.kill)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, *messages: Message) -> None:
        with self._sending, suppress(OSError):  # the reader reports a closed link
            self._socket.sendall(b"".join(map(frame, messages)))

    def await_ready(self, table: TableInfo) -> None:
        self.table = table
        while not (self.ready and self._joined):
            self._next()

    def next_move(self) -> requests.Move:
        while not (move := self._next()):
            pass
        return move

    def _hang_up(self) -> None:
        with suppress(OSError):  # closing alone would not wake the reader
            self._socket.shutdown(socket.SHUT_RDWR)

    def _next(self) -> requests.Move | None:
        if isinstance(news := self._news.get(), Forfeit):
            raise Forfeited(news)
        return news

    def _accept(self, listener: socket.socket) -> socket.socket:
        listener.settimeout(_POLL_SECONDS)
        while True:
            status = self._process.poll()
            with suppress(TimeoutError):
                return listener.accept()[0]
            if status is not None:
                deed = f"{exit_text(status)} before it connected"
                raise Forfeited(Forfeit(deed, "It must connect to NLK_ADDRESS."))

    def _read(self) -> None:
        frames, forfeit = FrameReader(MAX_REQUEST_BYTES), Forfeit("hung up in a game", _ADVICE)
        try:
            while data := self._socket.recv(MAX_REQUEST_BYTES):
                for body in frames.feed(data):
                    try:
                        self._serve(decode_request(body))
                    except BadMessage as refusal:
                        self.send(Error(refusal.code, refusal.message, refusal.re))
        except Refusal as refusal:
            forfeit = Forfeit("sent a bad frame", refusal.message)
        except OSError:
            pass
        self._news.put(forfeit)

    def _serve(self, request: requests.Request) -> None:
        match request:
            case requests.Move():
                self._news.put(request)
            case requests.Hello():
                name = self.table.players[self.table.seat or 0].name
                self.send(Welcome(PROTOCOL, name, secrets.token_hex(16)))
            case requests.Join() if not self._joined:
                self.send(self.table)
                self._joined = True
                self._news.put(None)
            case requests.Ready():
                self.ready = True
                self._news.put(None)
            case requests.Ping():
                self.send(Pong())
            case requests.Leave():
                self.send(Left(MAIN_TABLE))
                self._news.put(Forfeit("left in a game", _ADVICE))
            case requests.AddBot() | requests.RemoveBot() | requests.Configure():
                kind = wire_type(type(request))
                self.send(Error(Code.BAD_MESSAGE, "The arena's table cannot be changed.", kind))
