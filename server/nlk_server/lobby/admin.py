"""What the host's operator can see and do, and the bans."""

import logging
import secrets
from collections.abc import Callable, Iterable
from ipaddress import ip_address
from itertools import islice

from nlk_net.game.rules import changed_options
from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.limits import ROWS_PER_PAGE
from nlk_net.protocol.replies import Listing
from nlk_net.sharing import LOOPBACK, OPERATOR, source_of
from nlk_server.lobby.accounts import Accounts
from nlk_server.lobby.link import Link
from nlk_server.lobby.password import Password
from nlk_server.lobby.registry import TableRegistry
from nlk_server.lobby.roster import Roster
from nlk_server.table import management
from nlk_server.table.journal import Journal
from nlk_server.table.player import Player
from nlk_server.table.table import Table

log = logging.getLogger(__name__)


class Admin:
    def __init__(
        self,
        token: str | None,
        roster: Roster,
        tables: TableRegistry,
        accounts: Accounts,
        journal: Journal,
    ) -> None:
        self._password = Password(token or secrets.token_hex(16))
        self._roster, self._tables, self._accounts, self._journal = (
            roster,
            tables,
            accounts,
            journal,
        )
        self.bans: set[str] = set()

    def check_ban(self, link: Link) -> None:
        if link.address in self.bans or link.source in self.bans:
            raise _banned()

    def serve(self, link: Link, request: requests.Admin, now: float) -> Listing:
        """A list, or one row that says what was done. Raises `Refusal`."""
        self._password.check(request.token, link, now)
        page = slice(request.offset, request.offset + ROWS_PER_PAGE)
        actions: dict[str, Callable[[str, float], str]] = {
            "kick": self._kick,
            "ban": self._ban,
            "unban": self._unban,
            "close": self._close,
            "release": self._release,
        }
        if request.action == "players":
            return _listing(
                map(_player_row, islice(self._roster, page.start, page.stop)), len(self._roster)
            )
        if request.action == "tables":
            tables = islice(self._tables.by_name.values(), page.start, page.stop)
            return _listing(map(_table_row, tables), len(self._tables))
        if request.action == "bans":
            return _listing(zip(sorted(self.bans)[page]), len(self.bans))
        if request.action not in actions:
            raise BadMessage(f"`action` is one of players, tables, bans, {', '.join(actions)}.")
        done = actions[request.action](request.target, now)
        log.info("The operator: %s", done)
        return _listing([(done,)], 1)

    def _kick(self, name: str, now: float) -> str:
        player = self._roster.by_name.get(name)
        if not (player and (table := self._tables.of(player))):
            raise BadMessage(
                f"Nobody called {name!r} is at a table. `nlk admin players` lists all."
            )
        management.kick(table, player, "The host's operator", now)
        return f"Kicked {player.name} from table {table.name}."

    def _ban(self, target: str, now: float) -> str:
        player = self._roster.by_name.get(target)
        if player and not player.link and player.source != LOOPBACK:
            address = player.source
        else:
            address = _bannable(player.link.address if player and player.link else target)
        self.bans.add(address)
        self._journal.bans_changed = True
        hit = [p for p in self._roster if p.link and address in (p.link.address, p.source)]
        for player in hit:
            assert player.link
            player.link.refuse(_banned())
            if table := self._tables.of(player):
                table.leave(player, now)
        return f"Banned {address}, and disconnected {len(hit)}."

    def _unban(self, target: str, _now: float) -> str:
        address = target if target in self.bans else _bannable(target)
        if address not in self.bans:
            raise BadMessage(f"{address} is not banned. `nlk admin bans` lists those that are.")
        self.bans.remove(address)
        self._journal.bans_changed = True
        return f"Lifted the ban on {address}."

    def _close(self, name: str, now: float) -> str:
        if not (table := self._tables.find(name)):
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
        if not (self._accounts.release(name) or player):
            raise BadMessage(f"Nobody holds the name {name!r}.")
        if player:
            self._roster.rename(player, now)
        if table:
            table.advance(now)
        return f"Released the name {name}."


def _banned() -> Refusal:
    return Refusal(Code.BANNED, "Your address is banned from this host.")


def _bannable(address: str) -> str:
    """An IPv6 address stands for its /64, and an address of this machine only for itself."""
    try:
        source = source_of(str(ip_address(address.strip("[] "))))
    except ValueError:
        reason = (
            "runs this host" if address == OPERATOR else "is no address, and no connected player"
        )
        raise BadMessage(f"{address!r} {reason}. `nlk admin players` lists both.") from None
    return str(ip_address(address.strip("[] "))) if source == LOOPBACK else source


def _listing(rows: Iterable[tuple[str, ...]], total: int) -> Listing:
    return Listing(tuple(rows), total)


def _player_row(player: Player) -> tuple[str, ...]:
    address = player.link.address if player.link else player.source
    state = player.status.name.lower().replace("_", " ") + ("" if player.link else ", away")
    return player.name, "bot" if player.bot else "person", address, player.table or "-", state


def _table_row(table: Table) -> tuple[str, ...]:
    owner, rules = table.ownership.owner, changed_options(table.rules.options())
    state = "waiting" if not table.deal else "paused" if table.paused else "playing"
    names = ", ".join(seat.player.name for seat in table.seating.seats)
    game = table.deal.setup.game if table.deal else "-"
    return (
        table.name,
        state,
        game,
        owner.name if owner else "-",
        " ".join(rules) or "-",
        names or "-",
    )
