"""The relay that stands between the client that is checked and a real host.

A friendly host on a quick link never shows a client most of what the protocol allows: a frame that
comes in pieces, a field from a newer version, a lost connection. The relay produces these, so the
host needs no test mode. The client's frames pass through unchanged. Each message of the host's is
decoded, rewritten as the scenario asks, shown to the observer, and delivered whole, in pieces or
merged with its neighbours.

The relay also speaks to the host in the client's name. It adds the bots when the client is to sit
down first, and it finishes the games of a client that thinks for long, to keep the check short.
To change the client's seat, it loses the game for it, and replaces the bot in seat 0.
"""

from contextlib import suppress

import msgpack
import trio

from nlk_lab.check.observer import Observer
from nlk_lab.check.scenarios import Fields
from nlk_net.bots.yardstick import yardstick
from nlk_net.protocol.errors import Refusal
from nlk_net.protocol.framing import FrameReader, frame, framed
from nlk_net.protocol.limits import MAX_REPLY_BYTES, MAX_REQUEST_BYTES
from nlk_net.protocol.requests import AddBot, Move, RemoveBot, Unready
from nlk_net.protocol.tracing import Tracer

# After this long, a client plays only the first few turns of each game itself.
HURRY_AFTER_SECONDS = 5
_OWN_TURNS = 3
_TURNS_BEFORE_CUT = 1
_PAUSE_SECONDS = 0.05  # In this time a client can read what has come so far.
_LONG_PAUSES = 16  # Later pieces of a split frame follow at once, or a game would take minutes.
_STREAM_GONE = (trio.BrokenResourceError, trio.ClosedResourceError)


class Relay:
    """The relay of one connection.

    If the client closes it, the host is not told, so the game stands.
    """

    def __init__(self, client: trio.abc.Stream, host: trio.abc.Stream, observer: Observer) -> None:
        self._client = client
        self._host = host
        self._observer = observer
        self._scenario = observer.scenario
        self._tracer = Tracer(observer.note)
        self._sending_to_host = trio.Lock()
        self._hurry_at = trio.current_time() + HURRY_AFTER_SECONDS
        self._must_add_bots = self._scenario.sits_first
        self._is_changing_seat = False  # Meanwhile the client neither hears nor is heard.
        self._unsent = b""
        self._pauses = 0
        self._events_added = 0  # The scenario has put this many into the present game.

    async def run(self) -> None:
        self._observer.connected()
        async with self._client, self._host, trio.open_nursery() as nursery:
            nursery.start_soon(self._relay_from_client)
            with suppress(*_STREAM_GONE):
                await self._relay_from_host()
            nursery.cancel_scope.cancel()

    async def _relay_from_client(self) -> None:
        frames = FrameReader(MAX_REQUEST_BYTES)
        try:
            async for data in self._client:
                self._tracer.from_client(bytes(data))
                # Only whole frames are passed on, because the relay's own go between them.
                for body in frames.feed(bytes(data)):
                    # After the verdict, a quick client must not play and print further games.
                    if not (self._is_changing_seat or self._observer.over.is_set()):
                        await self._send_to_host(framed(body))
        except Refusal as refusal:
            self._observer.fail(f"It sent a bad frame. {refusal.message}")
        except _STREAM_GONE:
            pass
        self._observer.note("(the client closed the connection)")

    async def _relay_from_host(self) -> None:
        """Return when the host closes the connection, or when it is time to cut it."""
        frames = FrameReader(MAX_REPLY_BYTES)
        while data := await self._receive_from_host():
            for body in frames.feed(data):
                message = msgpack.unpackb(body)
                is_turn = message["type"] == "turn"
                if message["type"] == "table" and self._must_add_bots:
                    await self._add_bots()
                if is_turn and self._scenario.changes_seat and not self._observer.was_cut:
                    self._is_changing_seat = True
                if self._is_changing_seat:
                    if await self._change_seat(message):
                        self._observer.cut()
                        return
                    continue
                if is_turn and self._is_time_to_cut():
                    self._observer.cut()
                    return
                if is_turn and self._is_time_to_hurry():
                    await self._move_for_client(message)
                else:
                    await self._pass_to_client(message)

    def _is_time_to_cut(self) -> bool:
        if not self._scenario.resumes or self._observer.was_cut:
            return False
        return self._observer.turns == _TURNS_BEFORE_CUT

    def _is_time_to_hurry(self) -> bool:
        return self._observer.turns >= _OWN_TURNS and trio.current_time() > self._hurry_at

    async def _add_bots(self) -> None:
        self._must_add_bots = False
        await self._send_to_host(frame(AddBot()) * (self._scenario.players - 1))

    async def _change_seat(self, message: Fields) -> bool:
        """Take the next step towards another seat, and return whether the client has one."""
        match message:
            case {"type": "turn", "turn": number, "legal": legal}:
                # The last move is the worst: it takes, or passes. An early `ready` is undone,
                # since the next game must wait for the client's return.
                await self._send_to_host(frame(Unready()) + frame(Move(number, legal[-1])))
            case {"type": "events", "events": [*_, {"type": "ended"}]}:
                await self._send_to_host(frame(RemoveBot(seat=0)) + frame(AddBot()))
            case {"type": "table", "players": players, "seat": seat}:
                return len(players) == self._scenario.players and seat != len(players) - 1
        return False

    async def _move_for_client(self, turn: Fields) -> None:
        move = yardstick(turn["legal"], turn["view"].get("trump"))
        await self._send_to_host(frame(Move(turn["turn"], move)))

    async def _send_to_host(self, data: bytes) -> None:
        async with self._sending_to_host:
            await self._host.send_all(data)

    async def _receive_from_host(self) -> bytes:
        # Frames that wait to be merged are sent as soon as the host falls silent.
        if self._unsent:
            with trio.move_on_after(_PAUSE_SECONDS):
                return bytes(await self._host.receive_some())
            await self._send_unsent()
        return bytes(await self._host.receive_some())

    def _rewrite(self, message: Fields) -> list[Fields]:
        """Rewrite a message as the scenario asks, and keep the events' numbers true."""
        if message.get("n") == 0:
            self._events_added = 0
        if "n" in message:
            message["n"] += self._events_added
        events_before = len(message.get("events", ()))
        messages = self._scenario.rewrite(message)
        self._events_added += len(message.get("events", ())) - events_before
        return messages

    async def _pass_to_client(self, message: Fields) -> None:
        frames = [framed(msgpack.packb(fields)) for fields in self._rewrite(message)]
        # The frames are traced first, because the observer keeps none after it has seen a fault.
        for data in frames:
            self._tracer.from_host(data)
        self._observer.host_said(message)
        for data in frames:
            match self._scenario.delivery:
                case "whole":
                    await self._client.send_all(data)
                case "split":
                    await self._send_in_pieces(data)
                case "merged":
                    self._unsent += data
                    if message["type"] == "turn":  # Nothing more comes until the client moves.
                        await self._send_unsent()

    async def _send_in_pieces(self, data: bytes) -> None:
        """Break a frame once inside its four bytes of length, and once inside its body."""
        for piece in (data[:2], data[2:7]):
            await self._client.send_all(piece)
            self._pauses += 1
            await trio.sleep(_PAUSE_SECONDS if self._pauses <= _LONG_PAUSES else 0)
        await self._client.send_all(data[7:])

    async def _send_unsent(self) -> None:
        data, self._unsent = self._unsent, b""
        await self._client.send_all(data)
