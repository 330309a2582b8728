"""A place at a host's table, kept across lost connections.

A `Client` has no task of its own. Whoever waits in `receive` also sends the heartbeat, notices that
the link is lost, and connects again. The caller sees only a `Reconnecting`, and then a `Welcome`
and the table afresh. A move may be lost with the link, so the client keeps the last one until the
host announces something, and sends it again if it is asked for the same turn once more.
"""

import math
import random
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

import trio

from nlk_client.connection.address import Endpoint
from nlk_client.connection.answers import TEMPORARY
from nlk_client.connection.bridge import PageAddress
from nlk_client.connection.handshake import Handshake, place_of
from nlk_client.connection.sign_in import Credentials, SignIn
from nlk_client.connection.token_store import Ticket
from nlk_client.connection.wire import Wire
from nlk_client.errors import ClientError, LinkLost, Unreachable
from nlk_client.i18n import Phrase
from nlk_client.text.host_errors import error_text
from nlk_net.protocol.errors import FATAL, Code
from nlk_net.protocol.replies import Error, Events, Left, Pong, Prompt, Reply
from nlk_net.protocol.requests import Join, Leave, Move, Ping, Request

# A ping is sent when the host has been quiet for this long, or when we have been for the longer
# time. The host wants a message every 20 seconds. So a game in full swing needs hardly any ping.
PING_SECONDS = 3
_LONGEST_QUIET_SECONDS = 9
PINGS_TO_MISS = 4
_MOST_UNANSWERED = 10_000  # A host that talks on may still never answer a ping.
_FIRST_WAIT_SECONDS = 0.25
_LONGEST_WAIT_SECONDS = 4
_GOODBYE_SECONDS = 0.5
_LATE_HELLO_SECONDS = 3


@dataclass(frozen=True)
class Reconnecting:
    """The link is down. A `Welcome` follows when it is back."""

    reason: str
    host_stopped: bool = False  # The host said that its operator was shutting it down.


class Client:
    """A connection to a host's table that outlasts lost links. `connect` makes one.

    One task must keep receiving, as that also sends the heartbeat.
    """

    def __init__(self, handshake: Handshake, reconnect_seconds: float) -> None:
        self._handshake = handshake
        self._reconnect_seconds = reconnect_seconds
        self._wire: Wire | None = None
        self._first_replies: deque[Reply] = deque()
        # Each unanswered ping has an entry, the oldest first. It is True for a ping of the
        # caller's, and False for a heartbeat.
        self._pings: deque[bool] = deque()
        self._heard_or_pinged_at = 0.0
        self._sent_at = 0.0
        self._missed_pings = 0
        # Until this time, being replaced is blamed on an earlier attempt of ours to reconnect.
        self._own_hello_until = -math.inf
        self._move: Move | None = None  # The last move is kept until the host has acted on it.

    @property
    def join(self) -> Join:
        """Return the latest request for a table, which a reconnection repeats if it must."""
        return self._handshake.join

    @property
    def guest_notice(self) -> Phrase | None:
        """Return why the player's games do not count for their account and what to do, or None."""
        return self._handshake.sign_in.guest_notice

    async def send(self, *requests: Request) -> None:
        """Send requests. While the link is down, a move is kept for later and the rest is lost."""
        for request in requests:
            if isinstance(request, Move):
                self._move = request
            elif isinstance(request, Join):
                self._handshake = replace(self._handshake, join=request)
            elif isinstance(request, Ping) and self._wire:
                self._pings.append(True)
        if self._wire:
            self._sent_at = trio.current_time()
            await self._wire.send(*requests)

    async def receive(self) -> Reply | Reconnecting:
        """Return the host's next message, from `welcome` on.

        Raises `ClientError` when no more can come.
        """
        wire = self._wire
        if wire is None:
            wire = await self._reconnect()
        if self._first_replies:
            return self._first_replies.popleft()
        try:
            while True:
                reply = await self._listen(wire)
                if await self._handle(reply):
                    return reply
        except LinkLost as lost:
            self._wire = None
            await wire.close()
            if not self._reconnect_seconds:
                raise LinkLost.say("{reason} Join again later.", reason=lost) from None
            return Reconnecting(str(lost), lost.code == Code.HOST_STOPPING)

    async def _connect(self, if_unseated: ClientError | None = None) -> Wire:
        token = self._handshake.sign_in.ticket.token
        self._wire, replies = await self._handshake.perform(if_unseated)
        self._first_replies = deque(replies)
        self._pings.clear()
        self._missed_pings = 0
        self._heard_or_pinged_at = self._sent_at = trio.current_time()
        if self._handshake.sign_in.ticket.token != token:  # The host began a new session for us.
            self._move = None
        return self._wire

    async def _reconnect(self) -> Wire:
        wait = _FIRST_WAIT_SECONDS
        with trio.move_on_after(self._reconnect_seconds):
            while True:
                # The wait is random, so that a restarted host does not get everybody at once.
                await trio.sleep(wait * random.uniform(0.5, 1))
                with suppress(Unreachable):
                    wire = await self._connect()
                    if wait > _FIRST_WAIT_SECONDS:  # An earlier attempt has failed.
                        self._own_hello_until = trio.current_time() + _LATE_HELLO_SECONDS
                    return wire
                wait = min(2 * wait, _LONGEST_WAIT_SECONDS)
        if isinstance(self._handshake.sign_in.endpoint, PageAddress):
            raise Unreachable.say(
                "The host has gone away: no answer for {n} s. Run the same command when it is "
                "back, to return to your seat. If its link has changed, give the new one.",
                n=f"{self._reconnect_seconds:g}",
            )
        raise Unreachable.say(
            "The host has gone away: no answer for {n} s. "
            "Run the same command when it is back, to return to your seat.",
            n=f"{self._reconnect_seconds:g}",
        )

    async def _listen(self, wire: Wire) -> Reply:
        """Return the next message, and send the heartbeat while waiting for it."""
        # We count missed pings, not seconds, so that our own suspension is not blamed on the host.
        while True:
            if trio.current_time() >= self._ping_at():
                if self._missed_pings >= PINGS_TO_MISS or len(self._pings) > _MOST_UNANSWERED:
                    raise LinkLost.say("The host has stopped answering.")
                self._missed_pings += 1
                self._heard_or_pinged_at = self._sent_at = trio.current_time()
                self._pings.append(False)
                await wire.send(Ping())
            with trio.move_on_at(self._ping_at()):
                reply = await wire.receive()
                self._missed_pings = 0
                self._heard_or_pinged_at = trio.current_time()
                return reply

    def _ping_at(self) -> float:
        return min(self._heard_or_pinged_at + PING_SECONDS, self._sent_at + _LONGEST_QUIET_SECONDS)

    async def _handle(self, reply: Reply) -> bool:
        """Do the client's own part about a message, and return whether the caller is to get it."""
        match reply:
            case Pong():
                if not self._pings:
                    return False
                return self._pings.popleft()
            # A host that stalled may serve an earlier `hello` of ours late, which replaces us.
            case Error(Code.REPLACED) if trio.current_time() < self._own_hello_until:
                raise LinkLost.say("The host has stopped answering.")
            case Error(code) if code in FATAL:
                if code in TEMPORARY:
                    raise LinkLost(error_text(reply)).with_code(code)
                raise ClientError(error_text(reply))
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
                move = self._move
                self._move = None
                if move and move.turn == turn and move.move in legal:
                    await self.send(move)
                    return False
        return True

    async def _leave(self) -> None:
        wire = self._wire
        if wire is None:
            return
        ticket = self._handshake.sign_in.ticket
        ticket.save(ticket.token, ticket.place, left=True)
        # We wait for the answer, because closing with unread input resets the link, and that could
        # destroy the request.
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
    account at a host, and its seat, even from a connection that is still open. The password is sent
    only if the host asks for one. `trace` gets every frame as a line of JSON.
    """
    credentials = Credentials(ticket or Ticket(), account_secret)
    sign_in = SignIn(endpoint, name, bot, password, lambda _host_id: credentials, trace)
    async with open_client(sign_in, join or Join(), reconnect_seconds) as client:
        yield client


@asynccontextmanager
async def open_client(
    sign_in: SignIn,
    join: Join,
    reconnect_seconds: float,
    if_unseated: ClientError | None = None,
    *,
    keeps_seat: bool = False,
) -> AsyncIterator[Client]:
    """Do as `connect` does. Given `if_unseated`, raise it unless the player returns to a seat."""
    client = Client(Handshake(sign_in, join, place_of(join), keeps_seat), reconnect_seconds)
    await client._connect(if_unseated)
    try:
        yield client
        await client._leave()
    finally:
        await client._close()
