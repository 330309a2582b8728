"""A `cmd:` bot's process and its connection."""

import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from nlk_lab.processes import (
    LOOPBACK_IP,
    CannotRun,
    client_variables,
    resolve_command,
)
from nlk_lab.runner.confinement import Confinement
from nlk_lab.runner.launcher import SANDBOX_PORT
from nlk_lab.runner.plan import Entrant
from nlk_lab.runner.results import Forfeit, Forfeited
from nlk_lab.runner.time_limits import too_slow
from nlk_net.io.processes.blocking import TICK_SECONDS, Process, ticks
from nlk_net.io.processes.messages import EXIT_SECONDS, exit_text
from nlk_net.protocol.errors import FATAL, Code, Refusal
from nlk_net.protocol.framing import FrameReader
from nlk_net.protocol.limits import MAX_REQUEST_BYTES
from nlk_server.embedding import Link

_ADVICE = "`nlk check -- COMMAND` shows the frames."
LEFT = Forfeit("left in a game", _ADVICE)
HUNG_UP = Forfeit("hung up in a game", _ADVICE)
GETTING_READY = "It must connect to NLK_ADDRESS, join, and send `ready` before each game."
_SEND_SECONDS = 5


class EntrantLink(Link):
    """A seat's link to the lobby. This base drops all messages, for a seat played elsewhere."""

    def __init__(self, name: str) -> None:
        super().__init__(LOOPBACK_IP)
        self.name = name
        # A forfeit takes effect when the worker next waits for the entrant.
        self.forfeit: Forfeit | None = None

    def send(self, data: bytes) -> None:
        pass

    def close(self) -> None:
        self.closed = True


class Program(EntrantLink):
    """The link to a running program. Closing it ends the program, with all that it started."""

    def __init__(
        self, name: str, entrant: Entrant, confinement: Confinement, seconds: float
    ) -> None:
        """Start the program, and give it `seconds` to connect. Raises `Forfeited`."""
        super().__init__(name)
        try:
            command = resolve_command(entrant.command, entrant.folder)
            start = self._start_in_sandbox if confinement.is_sandbox else self._start
            listener = start(command, confinement)
        except (OSError, CannotRun) as error:
            problem = f"Cannot run {entrant.command[0]}: {error}"
            raise Forfeited(Forfeit("could not be started", problem, final=True)) from None
        with listener:
            self._socket = self._accept(listener, seconds)
        self._socket.settimeout(_SEND_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def listen(self, hear: Callable[[EntrantLink, bytes | Forfeit], None]) -> None:
        """Call `hear` with each frame's body, and with a forfeit when the connection ends.

        That happens in a thread, so that pings are answered while the other entrants think.
        """
        threading.Thread(target=self._read, args=[hear], daemon=True).start()

    def send(self, data: bytes) -> None:
        try:
            self._socket.sendall(data)
        except OSError:  # The reader will report that the connection has ended.
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.closed = True
        if self.forfeit in (LEFT, HUNG_UP):
            self._wait_for_exit()
        self._process.end()
        with suppress(OSError), self._socket:  # Closing alone would not wake the reader.
            self._socket.shutdown(socket.SHUT_RDWR)

    def _wait_for_exit(self) -> None:
        """A program that fails often disconnects first, and only then prints what went wrong."""
        for _ in ticks(EXIT_SECONDS):
            if self._process.poll() is not None:
                return
            time.sleep(TICK_SECONDS)

    def _start(self, command: list[str], confinement: Confinement) -> socket.socket:
        """Start the program, and return the socket on which it will connect."""
        with ExitStack() as on_failure:
            listener = on_failure.enter_context(socket.create_server((LOOPBACK_IP, 0)))
            variables = client_variables(listener.getsockname()[1])
            self._process = confinement.start(Process, command, variables)
            on_failure.pop_all()
        return listener

    def _start_in_sandbox(self, command: list[str], confinement: Confinement) -> socket.socket:
        if sys.platform == "win32":
            raise CannotRun("Windows has no sandbox.")
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                variables, descriptor = client_variables(SANDBOX_PORT), theirs.fileno()
                self._process = confinement.start(
                    Process, command, variables, [descriptor], descriptor
                )
            _, listeners, _, _ = socket.recv_fds(ours, 1, 1)
        if not listeners:
            self._process.end()
            raise CannotRun(f"its sandbox has failed. {confinement.take_output().strip()}")
        return socket.socket(fileno=listeners[0])

    def _accept(self, listener: socket.socket, seconds: float) -> socket.socket:
        listener.settimeout(TICK_SECONDS)
        forfeit = too_slow(seconds, "to get ready", GETTING_READY)
        for _ in ticks(seconds):
            status = self._process.poll()  # Look first, since it may connect and then exit.
            with suppress(TimeoutError):
                return listener.accept()[0]
            if status is not None:
                forfeit = Forfeit(f"{exit_text(status)} before it connected", GETTING_READY)
                break
        self._process.end()
        raise Forfeited(forfeit)

    def _receive(self) -> bytes:
        while True:
            with suppress(TimeoutError):  # The socket's time limit is meant only for sending.
                return self._socket.recv(MAX_REQUEST_BYTES)

    def _read(self, hear: Callable[[EntrantLink, bytes | Forfeit], None]) -> None:
        frames = FrameReader(MAX_REQUEST_BYTES)
        try:
            with suppress(OSError):
                while data := self._receive():
                    for body in frames.feed(data):
                        hear(self, body)
        except Refusal as refusal:
            self.refuse(refusal)
        hear(self, HUNG_UP)

    def refuse(self, refusal: Refusal, re: str | None = None) -> None:
        if refusal.code in FATAL and not self.forfeit:
            reason = "sent a bad frame" if refusal.code is Code.BAD_FRAME else "was refused"
            self.forfeit = Forfeit(reason, refusal.message)
        super().refuse(refusal, re)
