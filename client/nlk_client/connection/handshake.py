"""The first exchanges on a connection: hello and join, or the table list."""

from collections.abc import Callable
from dataclasses import dataclass, field

from nlk_client.connection.address import Endpoint
from nlk_client.connection.token_store import Ticket
from nlk_client.connection.wire import Wire, expecting_nlk
from nlk_client.errors import ClientError, PasswordNeeded, Unreachable
from nlk_client.text.host_errors import error_text
from nlk_net.protocol.errors import FATAL, Code
from nlk_net.protocol.limits import PROTOCOL
from nlk_net.protocol.replies import Error, Left, Reply, TableInfo, Tables, TableSummary, Welcome
from nlk_net.protocol.requests import Hello, Join, Leave, ListTables

# After these errors the host hangs up, but connecting again may work.
TEMPORARY = frozenset(
    {Code.HOST_STOPPING, Code.SILENT, Code.TOO_MANY_CONNECTIONS, Code.TOO_MANY_MESSAGES}
)


class _TokenRefused(ClientError):
    pass


def place_of(join: Join) -> str:
    return f"{'watch' if join.watch else 'play'} {join.table.casefold()}"


@dataclass(frozen=True)
class Handshake:
    """Who we are, and where we want to be."""

    endpoint: Endpoint
    name: str
    bot: bool
    join: Join
    place: str  # that the command asked for; the player may have moved on since
    ticket: Ticket
    password: str | None = field(repr=False)
    trace: Callable[[str], object] | None

    async def perform(self) -> tuple[Wire, list[Reply]]:
        """A connection that is at the table, and its messages up to the first `table`."""
        try:
            return await self._connect(self.ticket.token)
        except _TokenRefused:  # the host has forgotten us
            return await self._connect("")

    async def _connect(self, token: str) -> tuple[Wire, list[Reply]]:
        wire = Wire(await self.endpoint.open(), self.trace)
        try:
            with expecting_nlk(self.endpoint):
                return wire, await self._greet(wire, token)
        except BaseException:
            await wire.close()
            raise

    async def _greet(self, wire: Wire, token: str) -> list[Reply]:
        await wire.send(
            Hello(PROTOCOL, self.name, self.bot, token or None, self.password, heartbeat=True)
        )
        while not isinstance(welcome := await _granted(wire, self.password), Welcome):
            pass
        if welcome.table and self.ticket.place != self.place:
            await wire.send(Leave())
            while not isinstance(await _granted(wire, self.password), Left):
                pass
            welcome.table = None
        self.ticket.save(welcome.token, self.place)
        if not welcome.table:
            await wire.send(self.join)
        replies: list[Reply] = [welcome]
        while not isinstance(replies[-1], TableInfo):
            replies.append(await _granted(wire, self.password))
        return replies


async def list_tables(endpoint: Endpoint, password: str | None) -> list[TableSummary]:
    wire = Wire(await endpoint.open())
    tables: list[TableSummary] = []
    try:
        while True:
            with expecting_nlk(endpoint):
                await wire.send(ListTables(len(tables), password))
                while not isinstance(page := await _granted(wire, password), Tables):
                    pass
            tables += page.tables
            if not page.tables or len(tables) >= page.total:
                return tables
    finally:
        await wire.close()


async def _granted(wire: Wire, password: str | None) -> Reply:
    reply = await wire.receive()
    match reply:
        case Error(Code.BAD_TOKEN):
            raise _TokenRefused(reply.message)
        case Error(Code.WRONG_PASSWORD) if password is None:
            raise PasswordNeeded.say(
                "This host needs a password. Give --password or set NLK_PASSWORD."
            )
        case Error(Code.WRONG_PASSWORD):
            raise PasswordNeeded(error_text(reply))
        case Error(Code.TABLE_FULL):
            raise ClientError.say(
                "That table is full. Open another with --table NAME, or watch with "
                "`nlk join --watch`."
            )
        case Error(code) if code in TEMPORARY:
            raise Unreachable(error_text(reply))
        case Error(code, _, re) if re or code in FATAL:
            raise ClientError(error_text(reply))
    return reply
