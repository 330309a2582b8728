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
_BOT_NAMES = {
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
    """Return the word for a bot's level. One that only a newer host knows keeps its name."""
    return tr(_LEVEL_WORDS[name]) if name in _LEVEL_WORDS else name


def size_text(size: int | None) -> str:
    """Return a table's number of players, or the range if it has no fixed size."""
    if size:
        return str(size)
    return tr("{low} to {high}", low=MIN_PLAYERS, high=MAX_PLAYERS)


def own(name: str) -> str:
    """Return a name, marked as the reader's own."""
    return tr("{name} (you)", name=name)


def kind(player: SeatInfo) -> str:
    """Return what kind of bot the player is, or "" for a person."""
    if not player.bot:
        return ""
    if player.level in _BOT_NAMES:
        return tr(_BOT_NAMES[player.level])
    return tr("bot")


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
    """Return a few words for each of the owner's settings that is on."""
    words = []
    if table.match:
        words.append(match_text(table.match))
    if table.locked:
        words.append(tr("Locked"))
    if table.no_hints:
        words.append(tr("No hints"))
    return words


def marks(name: str, table: TableInfo) -> list[str]:
    """Return the words that say whether a player owns the table, and whether they are muted."""
    words = []
    if name == table.owner:
        words.append(tr("owner"))
    if name in table.muted:
        words.append(tr("muted"))
    return words


def invitation(commands: Sequence[str]) -> list[str]:
    if not commands:
        return [tr("You are the host. Only this machine can join.")]
    return [tr("You are the host. Friends join with:"), *(f"    {command}" for command in commands)]


def bystanders(table: TableInfo) -> list[str]:
    """Return lines about those without a seat: who is in the queue, and how many watch."""
    lines = []
    if table.queue:
        lines.append(tr("Waiting for a seat: {names}.", names=listed(table.queue)))
    if table.watchers:
        lines.append(trn("{n} watcher.", "{n} watchers.", table.watchers))
    return lines


def player_rows(table: TableInfo, style: Style) -> list[str]:
    """Return a line for each seated player. Losses are left to the standings, if there are any."""
    show_losses = any(player.losses for player in table.players) and not table.standings
    rows = [
        (
            own(player.name) if seat == table.seat else player.name,
            kind(player),
            status(player, table),
            lost(player) if show_losses else "",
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
    """Return a sentence on what must happen before the next game starts."""
    if table.starts_in is not None:
        return countdown(table.starts_in)
    missing = empty_seats(table)
    unready = listed(_names_of_unready(table))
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


def _names_of_unready(table: TableInfo) -> list[str]:
    names = []
    for seat, player in enumerate(table.players):
        if not player.ready:
            names.append(tr("you") if seat == table.seat else player.name)
    return names


def arrival(table: TableInfo, *, watching: bool) -> list[str]:
    """Return what somebody who has just come to the table should know."""
    lines = []
    if table.seeded:
        lines.append(tr("This host deals from a seed: whoever knows the seed knows the cards."))
    if table.ladder:
        lines.append(tr("This is the ladder. Whoever is ready plays others near their rating."))
    elif table.seat is None and not watching:
        # House bots and absent players give up their seats, so only these are in the way.
        present = [player for player in table.players if player.connected and not player.level]
        has_room = len(present) + len(table.queue) <= (table.size or MAX_PLAYERS)
        if table.playing and has_room:
            lines.append(tr("A game is on. You watch it, and get a seat for the next one."))
        else:
            lines.append(tr("The table is full. You watch, and get a seat when one is free."))
        if table.playing and not present:
            lines.append(
                tr("It is paused. If its players stay away ten minutes, you get the table.")
            )
    return lines


def news(
    old: TableInfo, new: TableInfo, own_name: str, *, readiness: bool, touch: bool
) -> list[str]:
    """Return a sentence for each thing that changed between two `table` messages.

    With `readiness`, it is news that somebody is ready. With `touch`, no sentence names a key.
    """
    if new.ladder and old.table != new.table:
        return []  # Each game of the ladder has a new table, which is no news.
    lines = []
    if new.changes != old.changes and new.changed_by not in (None, own_name):
        lines.append(tr("{name} changes the table.", name=new.changed_by))
    lines += _news_of_other_players(old, new, own_name, readiness=readiness)
    lines += _news_of_own_seat(old, new, own_name, touch=touch)
    for name in new.queue:
        if name not in old.queue and name != own_name:
            lines.append(tr("{name} waits for a seat.", name=name))
    if new.watchers > old.watchers:
        lines.append(tr("A watcher arrives."))
    if new.size != old.size:
        lines.append(tr("The table is now for {size} players.", size=size_text(new.size)))
    return lines + _news_of_owner(old, new, own_name)


def _news_of_other_players(
    old: TableInfo, new: TableInfo, own_name: str, *, readiness: bool
) -> list[str]:
    before = {player.name: player for player in old.players}
    # The start and the end of a game change everybody's readiness, which is no news.
    tell_readiness = readiness and not old.playing and not new.playing
    lines = []
    for player in new.players:
        if player.name == own_name:
            continue
        was = before.get(player.name)
        line = _news_of_player(was, player, playing=new.playing, readiness=tell_readiness)
        if line is not None:
            lines.append(line)
    still_here = {player.name for player in new.players} | {own_name, *new.queue}
    for player in before.values():
        if player.connected and player.name not in still_here:
            lines.append(tr("{name} leaves.", name=player.name))
    return lines


def _news_of_player(
    was: SeatInfo | None, now: SeatInfo, *, playing: bool, readiness: bool
) -> str | None:
    """Return the most important change to a seated player, or None if there is none."""
    name = now.name
    if was is None:
        if now.bot:
            return tr("{name} (a bot) sits down.", name=name)
        return tr("{name} sits down.", name=name)
    if was.connected and not now.connected:
        if playing:
            return tr("{name} has gone. A bot plays that seat if they stay away.", name=name)
        return tr("{name} has gone.", name=name)
    if now.dozing and not was.dozing:
        return tr("{name} is not answering, so a bot plays that seat.", name=name)
    reconnected = now.connected and not was.connected
    took_seat_back = playing and was.dozing and not now.dozing
    if reconnected or took_seat_back:
        return tr("{name} is back.", name=name)
    if readiness and now.ready != was.ready:
        if now.ready:
            return tr("{name} is ready.", name=name)
        return tr("{name} is not ready.", name=name)
    return None


def _news_of_own_seat(old: TableInfo, new: TableInfo, own_name: str, *, touch: bool) -> list[str]:
    lines = []
    if old.seat is not None and new.seat is None:
        if touch:
            remedy = tr("Get ready to have a seat again.")
        else:
            remedy = tr("Press Enter to get a seat again.")
        lines.append(tr("The others go on without you for now.") + " " + remedy)
    if dozes(new) and not dozes(old):
        lines.append(dozing_text(touch=touch))
    game_ended = old.playing and not new.playing
    if game_ended and own_name in old.queue and own_name in new.queue:
        lines.append(tr("You have no seat yet. You get one when you are ready and one is free."))
    return lines


def _news_of_owner(old: TableInfo, new: TableInfo, own_name: str) -> list[str]:
    """Return what changed about who owns the table, and about the owner's settings."""
    lines = []
    if new.match != old.match:
        lines.append(f"{match_text(new.match)}." if new.match else tr("The match is called off."))
    if new.owner != old.owner:
        if new.owner == own_name:
            lines.append(tr("You now own the table."))
        elif new.owner is not None:
            lines.append(tr("{name} now owns the table.", name=new.owner))
    if new.locked != old.locked:
        if new.locked:
            lines.append(tr("Only the owner can change the table now."))
        else:
            lines.append(tr("The table is unlocked."))
    if new.no_hints != old.no_hints:
        lines.append(tr(NO_HINTS) if new.no_hints else tr("Hints are on again."))
    for name in new.muted:
        if name not in old.muted:
            lines.append(tr("{name} is muted.", name=name))
    return lines


def dozing_text(*, touch: bool) -> str:
    if touch:
        return tr("A bot plays for you.")
    return tr("A bot plays for you. Press Enter to take over.")


def dozes(table: TableInfo) -> bool:
    """Return whether a bot plays the reader's seat, because they did not answer."""
    return table.seat is not None and table.players[table.seat].dozing


def table_list(tables: Sequence[TableSummary], style: Style) -> list[str]:
    """Return a line of headings, and then a line for each table."""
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
