"""A `cmd:` bot's process and its connection."""

import socket
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress

from nlk_lab.arena.results import Forfeit, Forfeited
from nlk_lab.processes import LOOPBACK, CannotRun, client_environment, exit_text, found
from nlk_net.protocol.errors import FATAL, Code, Refusal
from nlk_net.protocol.framing import FrameReader
from nlk_net.protocol.limits import MAX_REQUEST_BYTES
from nlk_server.lobby.link import Link

ADVICE = "`nlk check -- COMMAND` shows the frames."
_POLL_SECONDS = 0.05


class EntrantLink(Link):
    """A Python bot's, which needs no messages: the arena shows it the game."""

    def __init__(self, name: str) -> None:
        super().__init__(LOOPBACK)
        self.name = name
        self.forfeit: Forfeit | None = None  # it takes effect when the arena next waits for it

    def send(self, data: bytes) -> None:
        pass

    def close(self) -> None:
        self.closed = True


class Program(EntrantLink):
    """Raises `Forfeited` if the command ends or fails before it connects."""

    def __init__(self, name: str, command: tuple[str, ...]) -> None:
        super().__init__(name)
        with socket.create_server((LOOPBACK, 0)) as listener:
            try:
                environment = client_environment(listener.getsockname()[1])
                self._process = subprocess.Popen(found(command), env=environment)
            except (OSError, CannotRun) as error:
                problem = f"Cannot run {command[0]}: {error}"
                raise Forfeited(Forfeit("could not be started", problem, final=True)) from None
            self._socket = self._accept(listener)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def listen(self, hear: Callable[[EntrantLink, bytes | Forfeit], None]) -> None:
        """In a thread, so that pings are answered while a Python bot thinks."""
        threading.Thread(target=self._read, args=[hear], daemon=True).start()

    def send(self, data: bytes) -> None:
        with suppress(OSError):  # the reader reports a closed link
            self._socket.sendall(data)

    def close(self) -> None:
        self.closed = True
        self._process.kill()
        self._process.wait()
        with suppress(OSError), self._socket:  # closing alone would not wake the reader
            self._socket.shutdown(socket.SHUT_RDWR)

    def _accept(self, listener: socket.socket) -> socket.socket:
        listener.settimeout(_POLL_SECONDS)
        while True:
            status = self._process.poll()
            with suppress(TimeoutError):
                return listener.accept()[0]
            if status is not None:
                deed = f"{exit_text(status)} before it connected"
                raise Forfeited(Forfeit(deed, "It must connect to NLK_ADDRESS."))

    def _read(self, hear: Callable[[EntrantLink, bytes | Forfeit], None]) -> None:
        frames = FrameReader(MAX_REQUEST_BYTES)
        try:
            with suppress(OSError):
                while data := self._socket.recv(MAX_REQUEST_BYTES):
                    for body in frames.feed(data):
                        hear(self, body)
        except Refusal as refusal:
            self.refuse(refusal)
        hear(self, Forfeit("hung up in a game", ADVICE))

    def refuse(self, refusal: Refusal, re: str | None = None) -> None:
        if refusal.code in FATAL:
            deed = "sent a bad frame" if refusal.code is Code.BAD_FRAME else "was refused"
            self.forfeit = self.forfeit or Forfeit(deed, refusal.message)
        super().refuse(refusal, re)
