"""The requests that change a table, and those that only its owner may make."""

import logging
from typing import assert_never

from nlk_net.game.rules import changed_options
from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.replies import Error, Left
from nlk_net.text import harmless
from nlk_server.table.player import Player
from nlk_server.table.table import Table

log = logging.getLogger(__name__)


def change(table: Table, player: Player, request: requests.ChangeRequest, now: float) -> None:
    """Raises `Refusal` and `BadRule`."""
    seating, ownership = table.seating, table.ownership
    if ownership.locked:
        _require_owner(table, player, "change this table, which is locked")
    if table.deal:
        raise BadMessage("The table can be changed only between games.")
    if seating.seat_of(player) is None:
        raise BadMessage("Only a seated player can change the table.")
    if isinstance(request, requests.AddBot):
        seating.add_bot(request.level)
    elif isinstance(request, requests.RemoveBot):
        seating.remove_bot(request.seat)
    elif not _configure(table, player, request):
        return
    ownership.changes, ownership.changed_by = ownership.changes + 1, player.name
    others = any(seat.held and seat.player is not player for seat in seating.seats)
    table.countdown.table_changed(now, others_must_see_it=others)
    table.advance(now)


def command(table: Table, player: Player, request: requests.OwnerRequest, now: float) -> None:
    """Raises `Refusal`."""
    _require_owner(table, player, "do that")
    match request:
        case requests.Lock(locked):
            table.ownership.locked = locked
        case requests.Hints(off):
            table.ownership.no_hints = off
        case requests.Kick(name):
            return kick(table, _other_client(table, player, name), player.name, now)
        case requests.Mute(name, True):
            table.ownership.muted.add(
                _other_client(table, player, name), table.seating.clients(), now
            )
        case requests.Mute(name):
            table.ownership.muted.remove(_other_client(table, player, name))
        case requests.Start():
            if table.deal:
                raise BadMessage("A game is already on.")
            player.ready = table.countdown.wait_is_over = True
            table.countdown.table_changed(now, others_must_see_it=False)
        case _:
            assert_never(request)
    return table.advance(now)


def kick(table: Table, player: Player, by: str, now: float) -> None:
    if player.operator:
        raise BadMessage(f"{player.name} runs this host, which would stop without them.")
    log.info("%s kicks %s from table %s.", by, player.name, table.name)
    table.ownership.kicked.add(player, table.seating.clients(), now)
    table.release(player)
    player.tell(Left(table.name, "kicked"))
    player.tell(Error(Code.KICKED, f"{by} has removed you from the table."))
    table.advance(now)


def _configure(table: Table, player: Player, request: requests.Configure) -> bool:
    """Returns whether anything changed."""
    seating, scores, countdown = table.seating, table.scoreboard, table.countdown
    size = request.players or (None if request.any_size else seating.size)
    match = request.match or (None if request.no_match else scores.match)
    rules, needed = table.rules.with_options(request.rules or {}), seating.needed
    if (size, match, rules) == (seating.size, scores.match, table.rules):
        return False
    seating.resize(size)
    table.rules = rules
    if match != scores.match:
        scores.start(match)
    if seating.needed != needed:
        by_owner = player is table.ownership.owner
        countdown.needed_before = None if by_owner else countdown.needed_before or needed
    settings = [
        f"players={size or 'any'}",
        f"match={match or 'none'}",
        *changed_options(rules.options()),
    ]
    log.info("%s sets table %s to %s.", player.name, table.name, " ".join(settings))
    return True


def _require_owner(table: Table, player: Player, deed: str) -> None:
    if player is not (owner := table.ownership.owner):
        who = f"{owner.name}, the owner," if owner else "the table's owner"
        raise Refusal(Code.NOT_OWNER, f"Only {who} can {deed}.")


def _other_client(table: Table, owner: Player, name: str) -> Player:
    for player in (*table.seating.clients(), *table.seating.absent):
        if player is not owner and player.name.casefold() == name.casefold():
            return player
    raise BadMessage(f"No other client at this table is called {harmless(name)!r}.")
