"""Who is at the table, and what it is waiting for."""

from collections.abc import Sequence

from nlk_client.style import Style, count, listed
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.game.rules import STANDARD, spell
from nlk_net.protocol.replies import SeatInfo, TableInfo, TableSummary


def empty_seats(table: TableInfo) -> int:
    """How many more players a game needs."""
    return max(0, (table.size or MIN_PLAYERS) - len(table.players))


def overview(table: TableInfo, style: Style) -> list[str]:
    rows = [
        (
            f"{player.name} (you)" if seat == table.seat else player.name,
            f"{player.level} bot" if player.level else "bot" if player.bot else "",
            _status(player, table),
            f"lost {player.losses}" if any(other.losses for other in table.players) else "",
        )
        for seat, player in enumerate(table.players)
    ]
    lines = [f"Table {table.table}, for {_size(table.size)} players:", *style.columns(rows)]
    if table.queue:
        lines.append(f"Waiting for a seat: {listed(table.queue)}.")
    if table.watchers:
        lines.append(f"{count(table.watchers, 'watcher')}.")
    return lines


def waiting_for(table: TableInfo) -> str:
    if table.starts_in is not None:
        return f"Everybody is ready. Dealing in {count(table.starts_in, 'second')}."
    needs = [count(empty_seats(table), "more player")] if empty_seats(table) else []
    if unready := [
        "you" if seat == table.seat else player.name + ("" if player.connected else " (away)")
        for seat, player in enumerate(table.players)
        if not player.ready
    ]:
        needs.append(f"{listed(unready)} to get ready")
    if needs:
        return f"Waiting for {', and for '.join(needs)}."
    if all(player.level for player in table.players):
        return "Waiting for somebody to sit down: house bots do not play alone."
    return "Everybody is ready."


def news(old: TableInfo, new: TableInfo, own_name: str) -> list[str]:
    """What changed between two `table` messages."""
    before = {player.name: player for player in old.players}
    after = {player.name for player in new.players}
    lines = []
    for player in new.players:
        was = before.get(player.name)
        if player.name == own_name:
            continue
        if was is None:
            lines.append(f"{player.name}{' (a bot)' if player.bot else ''} sits down.")
        elif was.connected and not player.connected:
            stand_in = " A bot plays that seat if they stay away." if new.playing else ""
            lines.append(f"{player.name} has gone.{stand_in}")
        elif player.dozing and not was.dozing:
            lines.append(f"{player.name} is not answering, so a bot plays that seat.")
        elif player.connected > was.connected or (new.playing and player.dozing < was.dozing):
            lines.append(f"{player.name} is back.")
        elif player.ready != was.ready and not (old.playing or new.playing):
            lines.append(f"{player.name} is {'ready' if player.ready else 'not ready'}.")
    gone = [name for name, was in before.items() if name not in after and was.connected]
    lines += [f"{name} leaves." for name in gone if name != own_name and name not in new.queue]
    if old.seat is not None and new.seat is None:
        lines.append("The others go on without you for now. Press Enter to get a seat again.")
    queued = [name for name in new.queue if name not in old.queue and name != own_name]
    lines += [f"{name} waits for the next game." for name in queued]
    if new.watchers > old.watchers:
        lines.append("A watcher arrives.")
    if new.size != old.size:
        lines.append(f"The table is now for {_size(new.size)} players.")
    return lines


def table_list(tables: Sequence[TableSummary], style: Style) -> list[str]:
    standard = STANDARD.options()
    rows = [("Table", "Size", "Free", "State", "Players", "House rules")]
    rows += [
        (
            table.table,
            _size(table.size),
            str(table.free),
            "playing" if table.playing else "waiting",
            ", ".join(table.names) or "-",
            " ".join(f"{k}={spell(v)}" for k, v in table.rules.items() if v != standard.get(k))
            or "-",
        )
        for table in tables
    ]
    return style.columns(rows, indent="")


def _size(size: int | None) -> str:
    return str(size) if size else f"{MIN_PLAYERS} to {MAX_PLAYERS}"


def _status(player: SeatInfo, table: TableInfo) -> str:
    if not player.connected:
        return "away"
    if table.playing:
        return ""
    return "ready" if player.ready else "not ready"
