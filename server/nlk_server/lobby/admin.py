"""What the host's operator can see and do, and the bans."""

import logging
import secrets
from collections.abc import Callable, Iterable
from itertools import islice

from nlk_net.game.rules import changed_options
from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.limits import LADDER_TABLE, ROWS_PER_PAGE
from nlk_net.protocol.replies import Listing
from nlk_net.sharing import LOOPBACK, OPERATOR, plain_address, source_of
from nlk_server.lobby.accounts import Accounts
from nlk_server.lobby.devices import CODE_SECONDS, Devices
from nlk_server.lobby.entrance import Entrance
from nlk_server.lobby.kicks import Kicks
from nlk_server.lobby.ladder import Ladder
from nlk_server.lobby.link import Link
from nlk_server.lobby.password import Password
from nlk_server.lobby.registry import TableRegistry
from nlk_server.lobby.roster import Roster
from nlk_server.lobby.sign_in_requests import SignInRequests
from nlk_server.table import management
from nlk_server.table.journal import Journal
from nlk_server.table.player import Access, Player
from nlk_server.table.solo_table import SOLO_NAME, SoloTable
from nlk_server.table.table import Table, still_kicked

log = logging.getLogger(__name__)

_LISTS = ("status", "players", "tables", "bans", "requests")
_WITH_SECRETS = ("link", "new-link", "sign-in")


class Admin:
    def __init__(
        self,
        token: str | None,
        roster: Roster,
        tables: TableRegistry,
        ladder: Ladder,
        accounts: Accounts,
        journal: Journal,
        entrance: Entrance,
        devices: Devices,
        requests: SignInRequests,
    ) -> None:
        self.bans: set[str] = set()
        # Whoever runs the host sets this, since the lobby knows nothing of the store or processes.
        self.status_rows: Callable[[], list[tuple[str, str]]] = list
        # They set these too, since only they know the host's addresses.
        self.links: Callable[[], list[str]] = list
        self.on_new_key: Callable[[], None] = lambda: None
        # Without a token, the password is one that nobody knows.
        self._password = Password(token or secrets.token_hex(16))
        self._roster = roster
        self._tables = tables
        self._ladder = ladder
        self._accounts = accounts
        self._journal = journal
        self._entrance = entrance
        self._devices = devices
        self._requests = requests
        self.kicks = Kicks()

    def restore(self, bans: Iterable[str]) -> None:
        self.bans = set(bans)

    def check_ban(self, link: Link) -> None:
        if link.address in self.bans or link.source in self.bans:
            raise _banned()

    def check_kick(self, player: Player, table: str, now: float) -> None:
        if self.kicks.blocks(table, player, now):
            raise still_kicked()

    def serve(self, link: Link, request: requests.Admin, now: float) -> Listing:
        """Return a page of a list, or one row that says what was done. Raises `Refusal`."""
        if link.origin is not None:
            raise BadMessage("`admin` is not for a gateway's visitors.")
        if link.address != OPERATOR:
            self._password.check(request.token, link, now)
        start, stop = request.offset, request.offset + ROWS_PER_PAGE
        if request.action == "players":
            players = islice(self._roster, start, stop)
            return Listing(tuple(map(_player_row, players)), len(self._roster))
        if request.action == "tables":
            tables = islice(self._tables.by_name.values(), start, stop)
            return Listing(tuple(map(_table_row, tables)), len(self._tables))
        if request.action == "bans":
            addresses = sorted(self.bans)[start:stop]
            return Listing(tuple((address,) for address in addresses), len(self.bans))
        if request.action == "status":
            rows = self.status_rows()
            return Listing(tuple(rows[start:stop]), len(rows))
        if request.action == "requests":
            asking = [
                (str(each.number), each.name, each.address) for each in self._requests.waiting()
            ]
            return Listing(tuple(asking[start:stop]), len(asking))
        # The answers to these hold secrets, so they are not logged.
        if request.action in ("link", "new-link"):
            links = self._links(replace=request.action == "new-link")
            return Listing(tuple((text,) for text in links), len(links))
        if request.action == "sign-in":
            return Listing(((self._code_for(request.target, now),),), 1)
        actions: dict[str, Callable[[str, float], str]] = {
            "kick": self._kick,
            "ban": self._ban,
            "unban": self._unban,
            "close": self._close,
            "release": self._release,
            "approve": self._approve,
            "deny": self._deny,
        }
        if request.action not in actions:
            known = ", ".join([*_LISTS, *_WITH_SECRETS, *actions])
            raise BadMessage(f"`action` is one of {known}.")
        done = actions[request.action](request.target, now)
        log.info("The operator: %s", done)
        row = (done,)
        return Listing((row,), 1)

    def _links(self, *, replace: bool) -> list[str]:
        if replace:
            if not self._entrance.is_shared:
                raise BadMessage("Only the link of a host that runs with --share has a key.")
            self._entrance.replace_key()
            log.info("The operator has replaced the link's key.")
            self.on_new_key()
        links = self.links()
        if not links:
            raise BadMessage("This host has no link. Start it with --share or --web.")
        return links

    def _code_for(self, name: str, now: float) -> str:
        holder = self._devices.holder_of(name, now)
        if holder is None:
            raise BadMessage(
                f"No account has the name {name!r}. `nlk standings HOST --all-time` lists them."
            )
        code = self._devices.new_code(holder.account, None, now)
        log.info("The operator has made a code for a new device of %s.", holder.name)
        return (
            f"{code} is the code for {holder.name}, who types it after that name. "
            f"It is good once, for {CODE_SECONDS // 60} minutes. "
            "A lost device stays signed in until its player removes it under Your devices."
        )

    def _approve(self, number: str, now: float) -> str:
        return f"That device is now signed in as {self._requests.approve(number, now)}."

    def _deny(self, number: str, _now: float) -> str:
        return f"Refused that request to sign in as {self._requests.deny(number)}."

    def _kick(self, name: str, now: float) -> str:
        player = self._roster.by_name.get(name)
        is_nowhere = player is not None and not (player.table or player in self._ladder)
        if player and is_nowhere and self._entrance.is_shared and not player.operator:
            self._remove_access(player)
            return f"{player.name} is at no table, and cannot come back with a replaced link."
        if player is None or is_nowhere:
            raise BadMessage(
                f"Nobody called {name!r} is at a table. `nlk admin players` lists all."
            )
        if player.operator:
            raise BadMessage(f"{player.name} runs this host, which would stop without them.")
        table = self._tables.of(player)
        if table is None or self._ladder.takes_part(player):
            place = LADDER_TABLE
            company = [other for other in self._roster if self._ladder.takes_part(other)]
        elif isinstance(table, SoloTable):
            # Their next such table would have another name, so the kick holds for all of them.
            place = SOLO_NAME
            company = list(self._roster)
        else:
            place = table.name
            company = list(table.seating.clients())
        self.kicks.add(place, player, company, now)
        self._journal.host_changed = True
        if table:
            management.kick(table, player, None, now)
        else:
            self._remove_access(player)
            self._ladder.leave(player)
            player.unready()
            management.tell_of_kick(player, LADDER_TABLE, None)
        return f"Kicked {player.name} from table {place}."

    def _remove_access(self, player: Player) -> None:
        player.access = Access.REMOVED
        self._journal.player_changed(player)

    def _ban(self, target: str, now: float) -> str:
        player = self._roster.by_name.get(target)
        if player and player.link:
            address = _bannable(player.link.address)
        elif player and player.source != LOOPBACK:
            address = player.source
        else:
            address = _bannable(target)
        self.bans.add(address)
        self._journal.host_changed = True
        disconnected = 0
        for player in list(self._roster):
            is_there = address in (player.source, player.link.address if player.link else None)
            if is_there:
                self._remove_access(player)
            if is_there and player.link:
                player.link.refuse(_banned())
                disconnected += 1
                if table := self._tables.of(player):
                    table.chat_log.remove_lines_of(player)
                    table.leave(player, now)
        return f"Banned {address}, and disconnected {disconnected}."

    def _unban(self, target: str, _now: float) -> str:
        address = target if target in self.bans else _bannable(target)
        if address not in self.bans:
            raise BadMessage(f"{address} is not banned. `nlk admin bans` lists those that are.")
        self.bans.remove(address)
        self._journal.host_changed = True
        return f"Lifted the ban on {address}."

    def _close(self, name: str, now: float) -> str:
        table = self._tables.by_name.get(name) or self._tables.find(name)
        if table is None:
            raise BadMessage(f"There is no table {name!r}. `nlk admin tables` lists them.")
        if any(player.operator for player in table.seating.clients()):
            raise BadMessage("You play at that table, under --play. Move to another first.")
        self._tables.close(table, now, play_out=False)
        return f"Closed table {table.name}."

    def _release(self, name: str, now: float) -> str:
        player = self._roster.by_name.get(name)
        table = self._tables.of(player) if player else None
        if player and (player.link or (table and table.deal)):
            raise BadMessage(f"{player.name} is here or in a game. Release the name afterwards.")
        was_held = self._accounts.release(name)
        if not was_held and player is None:
            raise BadMessage(f"Nobody holds the name {name!r}.")
        if player:
            self._roster.rename(player, now)
        if table:
            table.advance(now)
        return f"Released the name {name}."


def _banned() -> Refusal:
    return Refusal(Code.BANNED, "Your address is banned from this host.")


def _bannable(text: str) -> str:
    """Return what a ban on this address covers. Raises `Refusal` if it is no address.

    An IPv6 address stands for its /64, and an address of this machine only for itself.
    """
    try:
        address = plain_address(text.strip("[] "))
    except ValueError:
        reason = "runs this host" if text == OPERATOR else "is no address, and no connected player"
        raise BadMessage(f"{text!r} {reason}. `nlk admin players` lists both.") from None
    source = source_of(address)
    return address if source == LOOPBACK else source


def _player_row(player: Player) -> tuple[str, ...]:
    kind = "bot" if player.bot else "person"
    address = player.link.address if player.link else player.source
    state = player.status.name.lower().replace("_", " ")
    if not player.link:
        state += ", away"
    return player.name, kind, address, player.table or "-", state


def _table_row(table: Table) -> tuple[str, ...]:
    if table.pause.is_on:
        state = "paused"
    elif not table.deal:
        state = "waiting"
    elif table.unattended:
        state = "paused"
    else:
        state = "playing"
    if table.title != table.name:
        state += f", called {table.title}"
    game = table.deal.setup.game if table.deal else "-"
    owner = table.ownership.owner.name if table.ownership.owner else "-"
    rules = " ".join(changed_options(table.rules.options()))
    names = ", ".join(seat.player.name for seat in table.seating.seats)
    return table.name, state, game, owner, rules or "-", names or "-"
