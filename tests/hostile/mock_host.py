"""A host that says what it is given to say, whatever the client does. It has no socket."""

import tracemalloc
from collections import deque

import msgpack
import trio

from nlk_client.errors import Unreachable
from nlk_net.protocol.framing import FrameReader
from nlk_net.protocol.limits import MAX_REQUEST_BYTES
from tests.hostile.mutations import Flood
from tests.hostile.recording import HANG_UP, WAIT
from tests.support.rig import frame

_READ_BYTES = 65_536
_PATIENCE_SECONDS = 2  # It waits this long for a request, and then goes on without.
_LONGEST_RUN_SECONDS = 3600


class MockHost(trio.abc.Stream):
    """An endpoint, and its one connection. When all is said it hangs up, and is gone for good.

    `answers` are sent whenever a request of their type comes.
    """

    def __init__(self, messages, answers, most_repeats=1000, most_flood_bytes=4_500_000):
        self.most_memory_held = 0
        self._most_repeats = most_repeats
        self._most_flood_bytes = most_flood_bytes
        self._script = self._frames([*messages, WAIT, WAIT])
        self._answers = answers
        self._owed = deque()  # Each of these yields the frames of one answer.
        self._gone = False

    async def open(self):
        await trio.lowlevel.checkpoint()
        if self._gone:
            raise Unreachable("Nothing listens there.")
        self._requests = FrameReader(MAX_REQUEST_BYTES)
        self._unsent = bytearray()
        self._asked = False
        self._woken = trio.Event()
        self._waits_until = None
        self._hung_up = False
        return self

    async def send_all(self, data):
        await trio.lowlevel.checkpoint()
        for body in self._requests.feed(data):
            kind = msgpack.unpackb(body)["type"]
            if kind not in self._answers:
                self._asked = True
            elif len(self._owed) < 3 or kind == "ping":
                self._owed.append(self._frames(self._answers[kind]))
        self._woken.set()

    async def receive_some(self, max_bytes=None):
        await trio.lowlevel.checkpoint()
        assert trio.current_time() < _LONGEST_RUN_SECONDS, "The client goes on for ever."
        self.most_memory_held = max(self.most_memory_held, tracemalloc.get_traced_memory()[0])
        self._fill()
        while not (self._unsent or self._hung_up):
            self._woken = trio.Event()
            with trio.move_on_at(self._waits_until):
                await self._woken.wait()
            self._fill()
        data = bytes(self._unsent[:_READ_BYTES])
        del self._unsent[:_READ_BYTES]
        return data

    async def wait_send_all_might_not_block(self):
        await trio.lowlevel.checkpoint()

    async def aclose(self):
        await trio.lowlevel.checkpoint()

    def _fill(self):
        """Add frames to what is unsent, until there are enough or the host has to wait."""
        while len(self._unsent) < _READ_BYTES and not self._hung_up:
            if self._owed:
                if data := next(self._owed[0], None):
                    self._unsent += data
                else:
                    self._owed.popleft()
            elif self._waits_until is None:
                self._take_next_step()
            elif self._asked or trio.current_time() >= self._waits_until:
                self._asked, self._waits_until = False, None
            else:
                return

    def _take_next_step(self):
        step = next(self._script, None)
        if step is None:
            self._gone = self._hung_up = True
        elif step == HANG_UP:
            self._hung_up = True
        elif step == WAIT:
            self._waits_until = trio.current_time() + _PATIENCE_SECONDS
        else:
            self._unsent += step

    def _frames(self, messages):
        """Yield each message's frame. Measuring memory is slow, so it starts when it matters."""
        for message in messages:
            if message in (WAIT, HANG_UP):
                yield message
            elif isinstance(message, dict):
                yield frame(message)
            else:
                data = frame(message.message)
                times = 1
                if isinstance(message, Flood):
                    times = min(self._most_repeats, self._most_flood_bytes // len(data) + 1)
                tracemalloc.start()
                for _ in range(times):
                    yield data
