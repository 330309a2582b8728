"""The first exchanges on a connection.

A player signs in, and is welcomed. A host that remembers the player puts them back at their table.
They stay there if it is the place that they asked for, and otherwise leave it and send `join`.
"""

from dataclasses import dataclass, field

import trio
from msgspec.structs import replace

from nlk_client.connection.address import Endpoint
from nlk_client.connection.answers import receive_answer, wait_for
from nlk_client.connection.sign_in import Admission, SignIn
from nlk_client.connection.wire import Wire, expecting_nlk
from nlk_client.errors import ClientError, garbled
from nlk_client.state.client import place_to_join
from nlk_client.text.host_errors import NO_PRIVATE_TABLES
from nlk_net.game.shuffle import digest
from nlk_net.protocol.limits import (
    MAX_QUEUE_FOOTPRINT,
    PRIVATE_TABLES_SINCE,
)
from nlk_net.protocol.replies import (
    Left,
    Reply,
    TableInfo,
    Welcome,
)
from nlk_net.protocol.reply_checks import footprint
from nlk_net.protocol.requests import Forward, Join, Leave


def place_of(join: Join) -> str:
    """Return the text by which a ticket remembers a request, such as "play main"."""
    if join.solo:
        return "solo"
    role = "watch" if join.watch else "play"
    if join.key:
        return f"{role} private {digest(join.key)[:16]}"
    return f"{role} {join.table.casefold()}"


@dataclass(frozen=True)
class Handshake:
    """Who we are, and where we want to be."""

    sign_in: SignIn
    join: Join
    place: str  # The command asked for this place. The player may have moved on since.
    keeps_seat: bool = False  # A player who has a seat stays in it, whatever place was asked for.

    async def perform(self, if_unseated: ClientError | None = None) -> tuple[Wire, list[Reply]]:
        """Return a connection that is at the table, and its messages up to the first `table`.

        Given `if_unseated`, it joins no table: a player who has no seat waiting gets that error.
        """
        admission = await self.sign_in.perform()
        try:
            with expecting_nlk(self.sign_in.endpoint):
                return admission.wire, await self._go_to_table(admission, if_unseated)
        except BaseException:
            await admission.wire.close()
            raise

    async def _go_to_table(
        self, admission: Admission, if_unseated: ClientError | None
    ) -> list[Reply]:
        wire, welcome = admission.wire, admission.welcome
        ticket = self.sign_in.ticket
        by_token = welcome.token == ticket.token
        # The token is saved at once, since the host may have replaced the one that we had.
        ticket.origin = admission.origin
        ticket.save(welcome.token, ticket.place if by_token else "")
        replies: list[Reply] = []
        if welcome.table:
            replies, table = await self._until_table(wire)
            if if_unseated:
                if _is_watching(welcome, table):
                    raise if_unseated
            elif not self._wants_to_stay(welcome, table):
                await wire.send(Leave())
                await wait_for(Left, wire)
                welcome.table = None
        elif if_unseated:
            raise if_unseated
        ticket.save(welcome.token, self.place)
        if not welcome.table:
            if self.join.key and welcome.revision < PRIVATE_TABLES_SINCE:
                raise ClientError.say(NO_PRIVATE_TABLES)  # It would seat us at a public one.
            await wire.send(self.join)
            replies, _ = await self._until_table(wire)
        return [welcome, *replies]

    async def _until_table(self, wire: Wire) -> tuple[list[Reply], TableInfo]:
        """Return the messages up to and including the next `table`, and that last one."""
        replies = []
        size = 0
        while size <= MAX_QUEUE_FOOTPRINT:
            reply = await receive_answer(wire)
            replies.append(reply)
            if isinstance(reply, TableInfo):
                return replies, reply
            size += footprint(reply)
        raise garbled("it sent a flood of messages, and no `table`")

    def _wants_to_stay(self, welcome: Welcome, table: TableInfo) -> bool:
        """Return whether the place where the host has put us back is the one that we asked for."""
        if self.keeps_seat and table.seat is not None and not self.join.watch:
            return True
        if self.sign_in.ticket.place == self.place:
            return True
        here = replace(place_to_join(table), watch=_is_watching(welcome, table), solo=table.solo)
        return place_of(here) == place_of(self.join)


def _is_watching(welcome: Welcome, table: TableInfo) -> bool:
    return table.seat is None and welcome.name not in (*table.queue, *table.at_door)


@dataclass
class Forwarded:
    """A gateway's way to the host. Each connection first names the visitor whom it is for."""

    endpoint: Endpoint
    request: Forward = field(repr=False)

    def __str__(self) -> str:
        return str(self.endpoint)

    async def open(self) -> trio.abc.Stream:
        stream = await self.endpoint.open()
        try:
            await Wire(stream).send(self.request)
        except BaseException:
            await trio.aclose_forcefully(stream)
            raise
        return stream
