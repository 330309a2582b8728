"""A place at a host's table, kept across lost connections."""

import math
import random
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

import trio

from nlk_client.connection.address import Endpoint
from nlk_client.connection.handshake import TEMPORARY, Handshake, place_of
from nlk_client.connection.token_store import Ticket
from nlk_client.connection.wire import Wire
from nlk_client.errors import ClientError, LinkLost, Unreachable
from nlk_client.text.host_errors import error_text
from nlk_net.protocol.errors import FATAL, Code
from nlk_net.protocol.replies import Error, Events, Left, Pong, Prompt, Reply
from nlk_net.protocol.requests import Join, Leave, Move, Ping, Request

PING_SECONDS = 3
PINGS_TO_MISS = 4
_FIRST_WAIT_SECONDS = 0.25
_LONGEST_WAIT_SECONDS = 4
_GOODBYE_SECONDS = 0.5
_LATE_HELLO_SECONDS = 3


@dataclass(frozen=True)
class Reconnecting:
    """The link is down. A `Welcome` follows when it is back."""

    reason: str


class Client:
    """Made by `connect`. One task must keep receiving, as that also sends the heartbeat."""

    def __init__(self, handshake: Handshake, reconnect_seconds: float) -> None:
        self._handshake = handshake
        self._reconnect_seconds = reconnect_seconds
        self._wire: Wire | None = None
        self._first_replies: deque[Reply] = deque()
        self._pings: deque[bool] = deque()  # unanswered; True for the caller's own
        self._ping_at = 0.0
        self._missed = 0
        self._own_hello_until = -math.inf
        self._move: Move | None = None  # the last one sent, to send again if it was lost

    @property
    def join(self) -> Join:
        """The latest request for a table, which a reconnection repeats if it must."""
        return self._handshake.join

    async def send(self, *requests: Request) -> None:
        """While the link is down, a move is kept for when it is back, and the rest is dropped."""
        for request in requests:
            if isinstance(request, Move):
                self._move = request
            elif isinstance(request, Join):
                self._handshake = replace(self._handshake, join=request)
            elif isinstance(request, Ping):
                self._pings.append(True)
        if self._wire:
            await self._wire.send(*requests)

    async def receive(self) -> Reply | Reconnecting:
        """The host's next message, from `welcome` on. Raises `ClientError` when no more come."""
        wire = self._wire or await self._reconnect()
        if self._first_replies:
            return self._first_replies.popleft()
        try:
            while not await self._is_news(reply := await self._listen(wire), wire):
                pass
        except LinkLost as lost:
            self._wire = None
            await wire.close()
            if not self._reconnect_seconds:
                raise LinkLost.say("{reason} Join again later.", reason=lost) from None
            return Reconnecting(str(lost))
        return reply

    async def _connect(self) -> Wire:
        token = self._handshake.ticket.token
        self._wire, replies = await self._handshake.perform()
        self._first_replies = deque(replies)
        self._pings.clear()
        self._missed, self._ping_at = 0, trio.current_time() + PING_SECONDS
        if self._handshake.ticket.token != token:
            self._move = None
        return self._wire

    async def _reconnect(self) -> Wire:
        wait = _FIRST_WAIT_SECONDS
        with trio.move_on_after(self._reconnect_seconds):
            while True:
                # At random, so that a restarted host does not get everybody in one instant.
                await trio.sleep(wait * random.uniform(0.5, 1))
                with suppress(Unreachable):
                    wire = await self._connect()
                    if wait > _FIRST_WAIT_SECONDS:
                        self._own_hello_until = trio.current_time() + _LATE_HELLO_SECONDS
                    return wire
                wait = min(2 * wait, _LONGEST_WAIT_SECONDS)
        raise Unreachable.say(
            "The host has gone away: no answer for {n} s. "
            "Run the same command when it is back, to return to your seat.",
            n=f"{self._reconnect_seconds:g}",
        )

    async def _listen(self, wire: Wire) -> Reply:
        # We count missed pings, not seconds, so that our own suspension is not blamed on the host.
        while True:
            if trio.current_time() >= self._ping_at:
                if self._missed >= PINGS_TO_MISS:
                    raise LinkLost.say("The host has stopped answering.")
                self._missed += 1
                self._ping_at = trio.current_time() + PING_SECONDS
                self._pings.append(False)
                await wire.send(Ping())
            with trio.move_on_at(self._ping_at):
                reply = await wire.receive()
                self._missed = 0
                return reply

    async def _is_news(self, reply: Reply, wire: Wire) -> bool:
        match reply:
            case Pong():
                return bool(self._pings) and self._pings.popleft()
            # A host that stalled may serve an earlier `hello` of ours late, which replaces us.
            case Error(Code.REPLACED) if trio.current_time() < self._own_hello_until:
                raise LinkLost.say("The host has stopped answering.")
            case Error(code) if code in FATAL:
                raise (LinkLost if code in TEMPORARY else ClientError)(error_text(reply))
            case Left(table, "kicked"):
                raise ClientError.say(
                    "You were removed from table {table}. Join another with --table NAME.",
                    table=table,
                ).with_code(Code.KICKED)
            case Left(table, str()):
                raise ClientError.say("The host has closed table {table}.", table=table)
            case Events(replay=False):
                self._move = None
            case Prompt(turn, legal):
                move, self._move = self._move, None
                if move and move.turn == turn and move.move in legal:
                    await self.send(move)
                    return False
        return True

    async def _leave(self) -> None:
        if wire := self._wire:
            ticket = self._handshake.ticket
            ticket.save(ticket.token, ticket.place, left=True)
            # Closing with input unread resets the link, which could destroy the request.
            with trio.move_on_after(_GOODBYE_SECONDS), suppress(ClientError):
                await wire.send(Leave())
                while not isinstance(await wire.receive(), Left):
                    pass

    async def _close(self) -> None:
        if self._wire:
            await self._wire.close()


@asynccontextmanager
async def connect(
    endpoint: Endpoint,
    *,
    name: str,
    bot: bool = False,
    join: Join | None = None,
    password: str | None = None,
    reconnect_seconds: float = 0,
    ticket: Ticket | None = None,
    account_secret: bytes | None = None,
    trace: Callable[[str], object] | None = None,
) -> AsyncIterator[Client]:
    """Say hello and join a table. Raises `ClientError`.

    A block that ends normally leaves the table. After an exception the host keeps the seat, for a
    client that comes back with the same ticket. The same `account_secret` and name get the same
    account at a host. `trace` gets every frame as a line of JSON.
    """
    join = join or Join()
    handshake = Handshake(
        endpoint,
        name,
        bot,
        join,
        place_of(join),
        ticket or Ticket(),
        password,
        account_secret,
        trace,
    )
    client = Client(handshake, reconnect_seconds)
    await client._connect()
    try:
        yield client
        await client._leave()
    finally:
        await client._close()
