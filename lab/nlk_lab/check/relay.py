"""Between a client and the host, changing what the host sends as a scenario asks."""

from collections.abc import Iterator
from contextlib import suppress

import msgpack
import trio

from nlk_lab.check.observer import Observer
from nlk_lab.check.scenarios import Fields
from nlk_net.bots.yardstick import yardstick
from nlk_net.protocol.errors import Refusal
from nlk_net.protocol.framing import FrameReader, frame, framed
from nlk_net.protocol.limits import MAX_REPLY_BYTES, MAX_REQUEST_BYTES
from nlk_net.protocol.requests import AddBot, Move
from nlk_net.protocol.tracing import Tracer

# A client that thinks for long has the rest of each game played for it, as a host's clock would.
HURRY_AFTER_SECONDS = 5
_OWN_TURNS = 3
_CUT_AT_TURN = 2
_PAUSE_SECONDS = 0.05  # long enough for a client to read what has come so far
_LONG_PAUSES = 16
_GONE = (trio.BrokenResourceError, trio.ClosedResourceError)


class Relay:
    """One connection. When the client closes it, the host is not told, so the game stands."""

    def __init__(self, client: trio.abc.Stream, host: trio.abc.Stream, observer: Observer) -> None:
        self._client, self._host = client, host
        self._scenario, self._observer = observer.scenario, observer
        self._tracer = Tracer(observer.note)
        self._to_host = trio.Lock()
        self._hurry_at = trio.current_time() + HURRY_AFTER_SECONDS
        self._bots_owed = (self._scenario.players - 1) * self._scenario.sits_first
        self._held = b""
        self._pauses = 0

    async def run(self) -> None:
        self._observer.connected()
        async with self._client, self._host, trio.open_nursery() as nursery:
            nursery.start_soon(self._from_client)
            with suppress(*_GONE):
                await self._from_host()
            nursery.cancel_scope.cancel()

    async def _from_client(self) -> None:
        frames = FrameReader(MAX_REQUEST_BYTES)
        try:
            async for data in self._client:
                self._tracer.from_client(bytes(data))
                # Whole frames only, as ours go between them.
                for body in frames.feed(bytes(data)):
                    await self._tell_host(framed(body))
        except Refusal as refusal:
            self._observer.fail(f"It sent a bad frame. {refusal.message}")
        except _GONE:
            pass
        self._observer.note("(the client closed the connection)")

    async def _from_host(self) -> None:
        frames, observer = FrameReader(MAX_REPLY_BYTES), self._observer
        while data := await self._receive():
            for message in map(msgpack.unpackb, frames.feed(data)):
                if message["type"] == "table" and self._bots_owed:
                    owed, self._bots_owed = self._bots_owed, 0
                    await self._tell_host(frame(AddBot()) * owed)
                if message["type"] == "turn":
                    due = self._scenario.resumes and not observer.was_cut
                    if due and observer.turns == _CUT_AT_TURN - 1:
                        observer.cut()
                        return
                    if observer.turns >= _OWN_TURNS and trio.current_time() > self._hurry_at:
                        await self._move_for_client(message)
                        continue
                framed_messages = list(self._rewritten(message))
                observer.host_said(message)
                for data in framed_messages:
                    await self._deliver(data, urgent=message["type"] == "turn")

    def _rewritten(self, message: Fields) -> Iterator[bytes]:
        for fields in self._scenario.rewrite(message):
            data = framed(msgpack.packb(fields))
            self._tracer.from_host(data)
            yield data

    async def _move_for_client(self, turn: Fields) -> None:
        move = yardstick(turn["legal"], turn["view"].get("trump"))
        await self._tell_host(frame(Move(turn["turn"], move)))

    async def _tell_host(self, data: bytes) -> None:
        async with self._to_host:
            await self._host.send_all(data)

    async def _receive(self) -> bytes:
        if self._held:
            with trio.move_on_after(_PAUSE_SECONDS):
                return bytes(await self._host.receive_some())
            await self._flush()
        return bytes(await self._host.receive_some())

    async def _deliver(self, data: bytes, *, urgent: bool) -> None:
        if self._scenario.delivery == "split":
            for piece in (data[:2], data[2:7]):
                await self._client.send_all(piece)
                self._pauses += 1
                await trio.sleep(_PAUSE_SECONDS if self._pauses <= _LONG_PAUSES else 0)
            data = data[7:]
        self._held += data
        if urgent or self._scenario.delivery != "merged":
            await self._flush()

    async def _flush(self) -> None:
        held, self._held = self._held, b""
        await self._client.send_all(held)
