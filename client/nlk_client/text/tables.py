"""Who is at the table, and what it is waiting for."""

from collections.abc import Sequence

from nlk_client.i18n import tr, trn
from nlk_client.state.client import empty_seats, name_to_join
from nlk_client.text.names import BOTS_BY_LEVEL, player_name, player_names, table_name
from nlk_client.text.notation import as_latin_keys
from nlk_client.text.rules import typed_option
from nlk_client.text.standings import match_text
from nlk_client.text.style import Style, listed
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.game.rules import changed_options
from nlk_net.protocol.replies import SeatInfo, TableInfo, TableSummary
from nlk_net.text import mark

PASTE_CUT = mark("Only {n} characters fit, so the rest was left out.")
NO_HINTS = mark("The table's owner has turned hints off.")
_LEVEL_WORDS = {
    "easy": mark("easy"),
    "normal": mark("normal"),
    "hard": mark("hard"),
    "expert": mark("expert"),
}


def level(name: str) -> str:
    """Return the word for a bot's level. One that only a newer host knows keeps its name."""
    return tr(_LEVEL_WORDS[name]) if name in _LEVEL_WORDS else name


def read_level(typed: str) -> str | None:
    """Return the level whose word, in English or in the player's language, was typed."""
    word = typed.lower()
    for english in _LEVEL_WORDS:
        if word == level(english) or as_latin_keys(word) == english:
            return english
    return None


def level_list() -> str:
    return listed([level(english) for english in _LEVEL_WORDS])


def shown_name(table: TableInfo) -> str:
    """Return what a table is called. The host's own names for some mean nothing to a player."""
    if table.key:
        return table.table
    return tr("Against bots") if table.solo else table_name(name_to_join(table))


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
    if player.level in BOTS_BY_LEVEL:
        return tr(BOTS_BY_LEVEL[player.level])
    return tr("bot")


def status(player: SeatInfo, table: TableInfo) -> str:
    if not player.connected or player.dozing:
        return tr("away")
    if table.playing:
        return ""
    return tr("ready") if player.ready else tr("not ready")


def title(table: TableInfo) -> str:
    if table.solo:
        return tr("Your own table, against bots")
    return tr(
        "Table {table}, for {size} players", table=shown_name(table), size=size_text(table.size)
    )


def settings(table: TableInfo) -> list[str]:
    """Return a few words for each of the owner's settings that is on."""
    words = []
    if table.key:
        words.append(tr("Private"))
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


def people(table: TableInfo) -> list[str]:
    """Return all who are here and are no house bots. Of watchers, the host names those who chat."""
    seated = [player.name for player in table.players if not player.level]
    removed = {kicked.name for kicked in table.kicked}  # A game keeps their seats to its end.
    names = dict.fromkeys([*seated, *table.queue, *table.speakers, *table.muted])
    return [name for name in names if name not in removed]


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
            own(player.name) if seat == table.seat else player_name(player.name),
            kind(player),
            status(player, table),
            tr("lost {n}", n=player.losses) if show_losses else "",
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


def waiting_for(table: TableInfo, own_name: str) -> str:
    """Return a sentence on what must happen before the next game starts."""
    if table.starts_in is not None:
        return countdown(table.starts_in)
    if away := [name for name in table.awaited if name not in table.queue]:
        return tr("The match waits for {names} to come back.", names=listed(away))
    # Those in the queue who only need to get ready will take the empty seats.
    missing = max(0, empty_seats(table) - len(table.awaited))
    unready = listed(_names_of_unready(table, own_name))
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
    if table.paused_by is not None:
        return tr("Everybody is ready. The deal comes when the pause ends.")
    return tr("Everybody is ready.")


def _names_of_unready(table: TableInfo, own_name: str) -> list[str]:
    """The reader comes last, as "you"."""
    unready = [player.name for player in table.players if not player.ready]
    unready += table.awaited
    names = [name for name in unready if name != own_name]
    if own_name in unready:
        names.append(tr("you"))
    return names


def place_in_queue(table: TableInfo, own_name: str) -> str:
    """Return the reader's place in the queue and what they wait for, or "" if they are in none."""
    if own_name not in table.queue or table.ladder:
        return ""
    place = table.queue.index(own_name) + 1
    # House bots and absent players give up their seats, so only the rest are in the way.
    present = [player for player in table.players if player.connected and not player.level]
    if len(present) + place > (table.size or MAX_PLAYERS):
        return tr("You are no. {n} in the queue. You get a seat when somebody leaves.", n=place)
    if table.playing:
        return tr("You are no. {n} in the queue. You get a seat when this game ends.", n=place)
    return tr("You are no. {n} in the queue. You get a seat when you are ready.", n=place)


def cost_of_leaving(table: TableInfo) -> str:
    """Return what becomes of a game that the reader leaves while they hold cards."""
    if table.solo:
        return tr("Your game against the bots ends here.")
    return tr("A bot finishes your game, and a loss counts for you.")


def cost_of_moving(table: TableInfo) -> str:
    """A link may lead away too, so the reader does not always know why they are being asked."""
    return f"{tr('You are about to go to another table.')} {cost_of_leaving(table)}"


def dozes(table: TableInfo) -> bool:
    """Return whether a bot plays the reader's seat, because they did not answer."""
    return table.playing and table.seat is not None and table.players[table.seat].dozing


def table_list(tables: Sequence[TableSummary], style: Style) -> list[str]:
    """Return a line of headings, and then a line for each table."""
    rows = [(tr("Table"), tr("Size"), tr("Free"), tr("State"), tr("House rules"), tr("Players"))]
    rows += [
        (
            table_name(table.table),
            size_text(table.size),
            str(table.free),
            tr("playing") if table.playing else tr("waiting"),
            " ".join(map(typed_option, changed_options(table.rules))) or "-",
            ", ".join(player_names(table.names)) or "-",
        )
        for table in tables
    ]
    return style.columns(rows, indent="")


def losses_at(player: SeatInfo, table: TableInfo) -> int:
    """Return the losses that a seat shows."""
    for standing in table.standings:
        if standing.name == player.name:
            return standing.losses
    return 0 if table.match else player.losses  # A match counts from its own start.
