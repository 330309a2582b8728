"""Who is at the table, and what it is waiting for."""

from collections.abc import Sequence

from nlk_client.i18n import tr, trn
from nlk_client.state.client import empty_seats
from nlk_client.text.standings import match_text
from nlk_client.text.style import Style, listed
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.game.rules import changed_options
from nlk_net.protocol.replies import SeatInfo, TableInfo, TableSummary
from nlk_net.text import mark

PASTE_CUT = mark("Only {n} characters fit, so the rest was left out.")
NO_HINTS = mark("The table's owner has turned hints off.")
NOTHING_TO_REVIEW = mark("A review is for after a game that you played.")
_LEVELS = {
    "easy": mark("easy bot"),
    "normal": mark("normal bot"),
    "hard": mark("hard bot"),
    "expert": mark("expert bot"),
}
_LEVEL_WORDS = {
    "easy": mark("easy"),
    "normal": mark("normal"),
    "hard": mark("hard"),
    "expert": mark("expert"),
}


def level(name: str) -> str:
    return tr(_LEVEL_WORDS[name]) if name in _LEVEL_WORDS else name


def size_text(size: int | None) -> str:
    return str(size) if size else tr("{low} to {high}", low=MIN_PLAYERS, high=MAX_PLAYERS)


def own(name: str) -> str:
    return tr("{name} (you)", name=name)


def kind(player: SeatInfo) -> str:
    return tr(_LEVELS.get(player.level or "", mark("bot"))) if player.bot else ""


def lost(player: SeatInfo) -> str:
    return tr("lost {n}", n=player.losses)


def status(player: SeatInfo, table: TableInfo) -> str:
    if not player.connected or player.dozing:
        return tr("away")
    if table.playing:
        return ""
    return tr("ready") if player.ready else tr("not ready")


def title(table: TableInfo) -> str:
    return tr("Table {table}, for {size} players", table=table.table, size=size_text(table.size))


def settings(table: TableInfo) -> list[str]:
    flags = [tr("Locked")] * table.locked + [tr("No hints")] * table.no_hints
    return [match_text(table.match), *flags] if table.match else flags


def marks(name: str, table: TableInfo) -> list[str]:
    return [*[tr("owner")] * (name == table.owner), *[tr("muted")] * (name in table.muted)]


def invitation(commands: Sequence[str]) -> list[str]:
    if not commands:
        return [tr("You are the host. Only this machine can join.")]
    return [tr("You are the host. Friends join with:"), *(f"    {command}" for command in commands)]


def bystanders(table: TableInfo) -> list[str]:
    lines = [tr("Waiting for a seat: {names}.", names=listed(table.queue))] if table.queue else []
    if table.watchers:
        lines.append(trn("{n} watcher.", "{n} watchers.", table.watchers))
    return lines


def player_rows(table: TableInfo, style: Style) -> list[str]:
    scored = any(player.losses for player in table.players) and not table.standings
    rows = [
        (
            own(player.name) if seat == table.seat else player.name,
            kind(player),
            status(player, table),
            lost(player) if scored else "",
            ", ".join(marks(player.name, table)),
        )
        for seat, player in enumerate(table.players)
    ]
    return style.columns(rows)


def overview(table: TableInfo, style: Style) -> list[str]:
    heading = ". ".join([title(table), *settings(table)]) + ":"
    return [heading, *player_rows(table, style), *bystanders(table)]


def countdown(seconds: int) -> str:
    return trn(
        "Everybody is ready. Dealing in {n} second.",
        "Everybody is ready. Dealing in {n} seconds.",
        seconds,
    )


def wait_ends(seconds: int) -> str:
    return tr("The game starts anyway in {n} s.", n=seconds)


def waiting_for(table: TableInfo) -> str:
    if table.starts_in is not None:
        return countdown(table.starts_in)
    missing = empty_seats(table)
    unready = listed(
        [
            tr("you") if seat == table.seat else player.name
            for seat, player in enumerate(table.players)
            if not player.ready
        ]
    )
    if missing and unready:
        return trn(
            "Waiting for {n} more player, and for {names} to get ready.",
            "Waiting for {n} more players, and for {names} to get ready.",
            missing,
            names=unready,
        )
    if missing:
        return trn("Waiting for {n} more player.", "Waiting for {n} more players.", missing)
    if unready:
        return tr("Waiting for {names} to get ready.", names=unready)
    if all(player.level for player in table.players):
        return tr("Waiting for somebody to sit down: house bots do not play alone.")
    return tr("Everybody is ready.")


def arrival(table: TableInfo, *, watching: bool) -> list[str]:
    """What somebody who has just come should know."""
    lines = []
    if table.seeded:
        lines.append(tr("This host deals from a seed: whoever knows the seed knows the cards."))
    if table.ladder:
        lines += [tr("This is the ladder. Whoever is ready plays others near their rating.")]
    elif table.seat is None and not watching:
        clients = sum(player.connected and not player.level for player in table.players)
        if table.playing and clients + len(table.queue) <= (table.size or MAX_PLAYERS):
            lines.append(tr("A game is on. You watch it, and get a seat for the next one."))
        else:
            lines.append(tr("The table is full. You watch, and get a seat when one is free."))
        if table.playing and not clients:
            lines.append(
                tr("It is paused. If its players stay away ten minutes, you get the table.")
            )
    return lines


def news(
    old: TableInfo, new: TableInfo, own_name: str, *, readiness: bool, touch: bool
) -> list[str]:
    """What changed between two `table` messages."""
    if new.ladder and old.table != new.table:
        return []
    before = {player.name: player for player in old.players}
    staying = {player.name for player in new.players} | {own_name, *new.queue}
    lines = []
    if new.changes != old.changes and new.changed_by not in (None, own_name):
        lines.append(tr("{name} changes the table.", name=new.changed_by))
    lines += [
        tr(sentence, name=player.name)
        for player in new.players
        if player.name != own_name
        and (sentence := _change(before.get(player.name), player, old, new, readiness))
    ]
    gone = [name for name, was in before.items() if name not in staying and was.connected]
    lines += [tr("{name} leaves.", name=name) for name in gone]
    if old.seat is not None and new.seat is None:
        how = (
            tr("Get ready to have a seat again.")
            if touch
            else tr("Press Enter to get a seat again.")
        )
        lines.append(f"{tr('The others go on without you for now.')} {how}")
    if dozes(new) and not dozes(old):
        lines.append(dozing_text(touch=touch))
    if old.playing and not new.playing and own_name in old.queue and own_name in new.queue:
        lines.append(tr("You have no seat yet. You get one when you are ready and one is free."))
    queued = [name for name in new.queue if name not in old.queue and name != own_name]
    lines += [tr("{name} waits for a seat.", name=name) for name in queued]
    if new.watchers > old.watchers:
        lines.append(tr("A watcher arrives."))
    if new.size != old.size:
        lines.append(tr("The table is now for {size} players.", size=size_text(new.size)))
    return lines + _news_of_owner(old, new, own_name)


def _news_of_owner(old: TableInfo, new: TableInfo, own_name: str) -> list[str]:
    lines = []
    if new.match != old.match:
        lines.append(f"{match_text(new.match)}." if new.match else tr("The match is called off."))
    if new.owner == own_name != old.owner:
        lines.append(tr("You now own the table."))
    elif new.owner not in (None, old.owner):
        lines.append(tr("{name} now owns the table.", name=new.owner))
    if new.locked != old.locked:
        locked, unlocked = (
            tr("Only the owner can change the table now."),
            tr("The table is unlocked."),
        )
        lines.append(locked if new.locked else unlocked)
    if new.no_hints != old.no_hints:
        lines.append(tr(NO_HINTS) if new.no_hints else tr("Hints are on again."))
    lines += [tr("{name} is muted.", name=name) for name in new.muted if name not in old.muted]
    return lines


def dozing_text(*, touch: bool) -> str:
    if touch:
        return tr("A bot plays for you.")
    return tr("A bot plays for you. Press Enter to take over.")


def dozes(table: TableInfo) -> bool:
    return table.seat is not None and table.players[table.seat].dozing


def _change(
    was: SeatInfo | None, now: SeatInfo, old: TableInfo, new: TableInfo, readiness: bool
) -> str | None:
    if was is None:
        return mark("{name} (a bot) sits down.") if now.bot else mark("{name} sits down.")
    if was.connected and not now.connected:
        if new.playing:
            return mark("{name} has gone. A bot plays that seat if they stay away.")
        return mark("{name} has gone.")
    if now.dozing and not was.dozing:
        return mark("{name} is not answering, so a bot plays that seat.")
    if now.connected > was.connected or (new.playing and now.dozing < was.dozing):
        return mark("{name} is back.")
    if readiness and now.ready != was.ready and not (old.playing or new.playing):
        return mark("{name} is ready.") if now.ready else mark("{name} is not ready.")
    return None


def table_list(tables: Sequence[TableSummary], style: Style) -> list[str]:
    """A heading, then a line for each table."""
    rows = [(tr("Table"), tr("Size"), tr("Free"), tr("State"), tr("House rules"), tr("Players"))]
    rows += [
        (
            table.table,
            size_text(table.size),
            str(table.free),
            tr("playing") if table.playing else tr("waiting"),
            " ".join(changed_options(table.rules)) or "-",
            ", ".join(table.names) or "-",
        )
        for table in tables
    ]
    return style.columns(rows, indent="")
