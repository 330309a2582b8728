"""The requests that change a table, and those that only its owner may make."""

import logging

from nlk_net.game.rules import changed_options
from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.replies import Error, Left
from nlk_net.text import harmless
from nlk_server.table.player import Access, Player
from nlk_server.table.table import Table

log = logging.getLogger(__name__)

_OPERATOR = "The host's operator"


def serve_change(table: Table, player: Player, request: requests.ChangeRequest, now: float) -> None:
    """Change the size, the rules, the match or the house bots. Raises `Refusal` and `BadRule`."""
    seating = table.seating
    if table.ownership.settings.locked:
        _require_owner(table, player, "change this table, which is locked")
    if table.deal:
        raise BadMessage("The table can be changed only between games.")
    if seating.seat_of(player) is None:
        raise BadMessage("Only a seated player can change the table.")
    if isinstance(request, requests.AddBot):
        seating.add_bot(request.level)
    elif isinstance(request, requests.RemoveBot):
        seating.remove_bot(request.seat)
    else:
        changed = _configure(table, player, request)
        if not changed:
            return
    table.ownership.count_change(player)
    others_are_seated = any(seat.held and seat.player is not player for seat in seating.seats)
    table.countdown.table_changed(table.pause.table_time(now), others_must_see_it=others_are_seated)
    table.advance(now)


def serve_owner(table: Table, player: Player, request: requests.OwnerRequest, now: float) -> None:
    """Do what only the owner may ask for. Raises `Refusal`."""
    _require_owner(table, player, "do that")
    match request:
        case requests.Kick(name):
            kick(table, _other_client(table, player, name), player.name, now)
            return
        case requests.Admit(name):
            _admit(table, player, name, now)
            return
        case requests.Mute(name, muted):
            other = _other_client(table, player, name)
            if muted:
                table.ownership.muted.add(other, table.seating.clients(), now)
                table.chat_log.remove_lines_of(other)
            else:
                table.ownership.muted.remove(other)
        case requests.Pause(seconds):
            table.begin_pause(player.name, seconds, now)
        case requests.Unpause():
            table.end_pause(now)
        case requests.Start(warn):
            if table.deal:
                raise BadMessage("A game is already on.")
            table.end_pause(now)
            table.countdown.stop_waiting(now, warn=warn)
            player.ready = True
            table.ready_changed(player, now)
            return
        case _:
            table.ownership.settings.apply(request)
    table.advance(now)


def kick(table: Table, player: Player, by: str | None, now: float) -> None:
    """Remove a player. `by` is the owner's name, or None for the host's operator."""
    if player.operator:
        raise BadMessage(f"{player.name} runs this host, which would stop without them.")
    log.info("%s kicks %s from table %s.", by or _OPERATOR, player.name, table.name)
    table.ownership.kicks.add(player, by, table.seating, now)
    table.chat_log.remove_lines_of(player)
    player.access = Access.REMOVED
    table.release(player)
    tell_of_kick(player, table.title, by)
    table.advance(now)


def tell_of_kick(player: Player, table: str, by: str | None) -> None:
    player.tell(Left(table, "kicked"))
    player.tell(Error(Code.KICKED, f"{by or _OPERATOR} has removed you from the table."))


def _admit(table: Table, owner: Player, name: str, now: float) -> None:
    """Let in whoever waits at the door under this name, or else undo their kick."""
    for player in table.seating.door:
        if player.name.casefold() == name.casefold():
            table.let_in(player, now)
            return
    kicks = table.ownership.kicks.named(name)
    if not kicks:
        raise BadMessage(f"Nobody called {harmless(name)!r} is kept out of this table.")
    if any(each.by is None for each in kicks):
        raise BadMessage(f"{_OPERATOR} has removed {kicks[0].name}, and no owner can undo that.")
    log.info("%s lets %s back to table %s.", owner.name, kicks[0].name, table.name)
    for each in kicks:
        table.ownership.kicks.undo(each)
    table.advance(now)


def _configure(table: Table, player: Player, request: requests.Configure) -> bool:
    """Apply the request, and return whether it changed anything."""
    seating = table.seating
    size = _new_value(seating.size, request.players, clear=request.any_size)
    match = _new_value(table.scoreboard.match, request.match, clear=request.no_match)
    rules = table.rules.with_options(request.rules or {})
    if (size, match, rules) == (seating.size, table.scoreboard.match, table.rules):
        return False
    needed_before = seating.needed
    seating.resize(size)
    table.rules = rules
    if match != table.scoreboard.match:
        table.scoreboard.start(match)
    if seating.needed != needed_before:
        table.countdown.size_changed(needed_before, by_owner=player is table.ownership.owner)
    settings = [
        f"players={size or 'any'}",
        f"match={match or 'none'}",
        *changed_options(rules.options()),
    ]
    log.info("%s sets table %s to %s.", player.name, table.name, " ".join(settings))
    return True


def _new_value(current: int | None, requested: int | None, *, clear: bool) -> int | None:
    """Return the value that a `configure` leaves: it may set one, clear it or say nothing."""
    if requested is not None:
        return requested
    if clear:
        return None
    return current


def _require_owner(table: Table, player: Player, action: str) -> None:
    owner = table.ownership.owner
    if player is not owner:
        who = f"{owner.name}, the owner," if owner else "the table's owner"
        raise Refusal(Code.NOT_OWNER, f"Only {who} can {action}.")


def _other_client(table: Table, owner: Player, name: str) -> Player:
    for player in table.seating.members():
        if player is not owner and player.name.casefold() == name.casefold():
            return player
    raise BadMessage(f"No other client at this table is called {harmless(name)!r}.")
