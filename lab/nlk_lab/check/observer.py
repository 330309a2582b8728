"""Judging a client by the host's side of the conversation."""

from collections import deque

import trio

from nlk_lab.check.scenarios import Fields, Scenario
from nlk_net.protocol.errors import Code
from nlk_net.protocol.limits import MAIN_TABLE

# A token from another run, or a wish to fill a table that is full, is no fault.
_ALWAYS_EXCUSED = (Code.BAD_TOKEN, Code.TABLE_FULL)
_FRAMES_KEPT = 6
_FRAME_WIDTH = 180


class Observer:
    def __init__(self, scenario: Scenario, any_connected: trio.Event) -> None:
        self.frames: deque[str] = deque(maxlen=_FRAMES_KEPT)
        self.problem = ""
        self.over = trio.Event()
        self.games = 0
        self.turns = 0  # sent to the client in this game
        self.any_connected = any_connected  # in any scenario
        self.has_connected = self.was_cut = False
        self.owes = "connect to NLK_ADDRESS"
        self.owes_since = trio.current_time()
        self.scenario = scenario
        self._owed: set[str] = set()

    def note(self, line: str) -> None:
        if not self.over.is_set():
            self.frames.append(line[:_FRAME_WIDTH] + "..." * (len(line) > _FRAME_WIDTH))

    def fail(self, problem: str) -> None:
        if not self.over.is_set():
            self.problem = problem
            self.over.set()

    def connected(self) -> None:
        self.has_connected = True
        self.any_connected.set()
        if not self.was_cut:
            self._expect("send a whole `hello` frame")

    def cut(self) -> None:
        self.note("(the check cut the connection here)")
        self.was_cut = True
        self._expect("connect again")

    def host_said(self, message: Fields) -> None:
        match message:
            case {"type": "error", "code": code}:
                if code not in (*_ALWAYS_EXCUSED, *self.scenario.excused):
                    self.fail(f"The host answered `{code}`: {message['message']}")
            case {"type": "welcome"} if self.was_cut:
                if "table" not in message:
                    self.fail("It came back without its token, and so as another player.")
            case {"type": "welcome"}:
                self._expect("send `join`")
            case {"type": "table", "table": table} if table != MAIN_TABLE:
                self.fail(f"It joined the table {table!r}, not the one in NLK_TABLE.")
            case {"type": "table"} if not (self.games or self.turns):
                self._expect("send `ready`")
            case {"type": "left"}:
                self.fail(f"It left after {self.games} of {self.scenario.games} games.")
            case {"type": "turn", "turn": number}:
                self.turns += 1
                self._expect(f"answer turn {number}")
            case {"type": "events", "events": [*_, {"type": "ended"}]} if "replay" not in message:
                self.games, self.turns = self.games + 1, 0
                self._expect(f"send `ready` after game {self.games}")
                if self.games == self.scenario.games:
                    self.over.set()

    def _expect(self, deed: str) -> None:
        """Only a new expectation restarts the clock, so no client can keep a check going."""
        self.owes = deed
        if deed not in self._owed:
            self._owed.add(deed)
            self.owes_since = trio.current_time()
