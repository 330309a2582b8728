"""Judging a client by the host's side of the conversation.

The real host already checks every request, so the observer does not read what the client sends. It
reads the host's answers. An `error` means that the client did something wrong. Any other message
says what the client must do next: after `welcome` it must join, after `turn` it must move, and so
on. The observer keeps that expectation in words, with the time at which it began, so that a client
which hangs or exits can be told what it should have done. A scenario is over at the first problem,
or when all its games have ended.
"""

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
    """An observer watches one scenario.

    All observers share `any_connected`, which the first client sets.
    """

    def __init__(self, scenario: Scenario, any_connected: trio.Event) -> None:
        self.scenario = scenario
        self.any_connected = any_connected
        self.has_connected = False
        self.was_cut = False
        self.games = 0
        self.turns = 0  # The client has been sent this many in the current game.
        self.expected = "connect to NLK_ADDRESS"
        self.expected_since = trio.current_time()
        self.frames: deque[str] = deque(maxlen=_FRAMES_KEPT)
        self.problem = ""
        self.over = trio.Event()
        self._earlier_expectations: set[str] = set()

    def note(self, line: str) -> None:
        """Keep a line among the last frames, which the report of a failure shows."""
        if self.over.is_set():
            return
        if len(line) > _FRAME_WIDTH:
            line = line[:_FRAME_WIDTH] + "..."
        self.frames.append(line)

    def fail(self, problem: str) -> None:
        """End the scenario with this problem, unless it is over already."""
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
            case {"type": "table"} if self.games == 0 and self.turns == 0:
                self._expect("send `ready`")
            case {"type": "left"}:
                self.fail(f"It left after {self.games} of {self.scenario.games} games.")
            case {"type": "turn", "turn": number}:
                self.turns += 1
                self._expect(f"answer turn {number}")
            case {"type": "events", "events": [*_, {"type": "ended"}]}:
                ended_while_away = self.scenario.changes_seat and self.games == 0
                if ended_while_away or "replay" not in message:
                    self._game_ended()

    def _game_ended(self) -> None:
        self.games += 1
        self.turns = 0
        self._expect(f"send `ready` after game {self.games}")
        if self.games == self.scenario.games:
            self.over.set()

    def _expect(self, action: str) -> None:
        self.expected = action
        # Only a new expectation restarts the clock, so no client can keep a check going for ever.
        if action not in self._earlier_expectations:
            self._earlier_expectations.add(action)
            self.expected_since = trio.current_time()
