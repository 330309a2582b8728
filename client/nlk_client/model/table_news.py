"""The notices that a `table` message gives rise to: on arrival, and at each change."""

from nlk_client.i18n import Phrase, Words, later, tr
from nlk_client.model.notices import Notice, Readiness, TableNews
from nlk_client.session.config import Reach
from nlk_client.state.game import known_rules
from nlk_client.text import tables
from nlk_client.text.names import named
from nlk_client.text.rules import house_rule
from nlk_client.text.standings import match_text, match_winners
from nlk_net.game.cards import MAX_PLAYERS
from nlk_net.game.rules import changed_options
from nlk_net.protocol.replies import SeatInfo, TableInfo
from nlk_net.protocol.requests import Join
from nlk_net.text import mark, says_bot

# Each of the owner's doings has a sentence for the others, and one for the owner.
_LOCKED = (mark("{owner} locked the table."), mark("You locked the table."))
_UNLOCKED = (mark("{owner} unlocked the table."), mark("You unlocked the table."))
_HINTS_OFF = (mark("{owner} turned hints off."), mark("You turned hints off."))
_HINTS_ON = (mark("{owner} turned hints on."), mark("You turned hints on."))
_MUTED = (mark("{owner} muted {name}."), mark("You muted {name}."))
_UNMUTED = (mark("{owner} unmuted {name}."), mark("You unmuted {name}."))
_MUTED_READER = (mark("{owner} muted you."), _MUTED[1])
_UNMUTED_READER = (mark("{owner} unmuted you."), _UNMUTED[1])


def introduction(
    table: TableInfo, join: Join, own_name: str, *, resumed: bool, first: bool
) -> list[Notice]:
    """Return what somebody should know who has just come to the table by that `join`.

    `first` says that it is their first table, and so the one that their flags asked for.
    """
    news = _house_rules(table)
    is_queued = own_name in table.queue and not table.ladder
    if resumed and is_queued:
        news.append(later("You are back, but have no seat. Get ready to have the next free one."))
    elif resumed:
        news.append(later("You are back where you were."))
    else:
        news += _wishes_not_met(table, join, first=first)
    if table.seeded:
        news.append(later("This host deals from a seed: whoever knows the seed knows the cards."))
    if table.ladder:
        news.append(later("This is the ladder. Whoever is ready plays others near their rating."))
    elif own_name in table.at_door:
        news.append(later("Wait until {name} lets you in.", name=table.owner))
    elif is_queued and not resumed:
        news += _wait_for_seat(table, own_name)
    return [TableNews(words) for words in news]


def invitation(reach: Reach, link: str, before: Reach | None) -> list[Notice]:
    """Return what the one who runs the host is told about how friends join, or about a change."""
    news: list[Words] = []
    if reach.tunnel == "opening":
        news.append(later("You are the host. A link for your friends is being opened."))
    elif reach.tunnel == "down":
        text = later("Friends elsewhere cannot join now. A new link is being opened for them.")
        news += [text, f"    {reach.trouble}", later("On this network, this link works:")]
        news.append(f"    {link}")
    elif reach.tunnel == "open" and before and before.tunnel != "opening":
        news += [later("The link has changed. Send your friends the new one."), f"    {link}"]
    elif reach.tunnel == "open":
        news += [later("Send your friends this link:"), f"    {link}"]
    else:
        if reach.commands:
            news.append(later("You are the host. Friends join with:"))
            news += [f"    {command}" for command in reach.commands]
        else:
            news.append(later("You are the host. Only this machine can join."))
        if link:
            news += [later("With a phone or a browser:"), f"    {link}"]
    return [TableNews(words) for words in news]


def changes(old: TableInfo, new: TableInfo, own_name: str, *, was_away: bool) -> list[Notice]:
    """Return a notice for each thing that has changed between two `table` messages.

    `was_away` says that the player's connection was lost between the two.
    """
    if new.ladder and old.table != new.table:
        return []  # Each game of the ladder has a new table, which is no news.
    news: list[Words] = []
    if new.changes != old.changes and new.changed_by not in (None, own_name):
        news.append(later("{name} changes the table.", name=new.changed_by))
    news += _removals(old, new, own_name)
    news += _comings_and_goings(old, new, own_name)
    news += _own_seat(old, new, own_name, was_away=was_away)
    news += _settings(old, new)
    news += _ownership(old, new, own_name)
    news += _owners_settings(old, new, own_name)
    if old.playing and not new.playing and new.match_loser is not None:
        news.append(Phrase(match_winners, new, own_name))
    notices: list[Notice] = [TableNews(words) for words in news]
    return notices + _readiness(old, new, own_name)


def _house_rules(table: TableInfo) -> list[Words]:
    options = changed_options(known_rules(table.rules).options())
    return [Phrase(house_rule, option) for option in options]


def _wishes_not_met(table: TableInfo, join: Join, *, first: bool) -> list[Words]:
    wanted_rules = join.rules or {}
    other_rules = any(table.rules.get(name) != value for name, value in wanted_rules.items())
    if other_rules or join.players not in (None, table.size):
        if first:
            return [later("This table already existed, so --players and --rule did not apply.")]
        return [later("This table already existed, so it keeps its size and rules.")]
    if first and join.match not in (None, table.match):
        return [later("This table keeps its own settings, so --match did not apply.")]
    return []


def _wait_for_seat(table: TableInfo, own_name: str) -> list[Words]:
    if own_name not in table.queue:
        return []
    news: list[Words] = [Phrase(tables.place_in_queue, table, own_name)]
    if table.playing and not any(seat.connected and not seat.level for seat in table.players):
        news.append(later("It is paused. If its players stay away ten minutes, you get the table."))
    return news


def _removals(old: TableInfo, new: TableInfo, own_name: str) -> list[Words]:
    """Return whom somebody has removed, and who waits to be let in because of that."""
    news: list[Words] = []
    for kicked in new.kicked:
        if kicked in old.kicked:
            continue
        if kicked.by is None:
            news.append(later("The host's operator removed {name}.", name=kicked.name))
        elif kicked.by == own_name:
            news.append(later("You removed {name}.", name=kicked.name))
        else:
            news.append(later("{owner} removed {name}.", owner=kicked.by, name=kicked.name))
    for kicked in old.kicked:
        if kicked.name not in [still.name for still in new.kicked]:
            news.append(later("{name} may come back.", name=kicked.name))
    if own_name in old.at_door and own_name not in new.at_door:
        news += [later("You have been let in."), *_wait_for_seat(new, own_name)]
    return news


def _comings_and_goings(old: TableInfo, new: TableInfo, own_name: str) -> list[Words]:
    before = {player.name: player for player in old.players}
    news: list[Words] = []
    for player in new.players:
        change = _change_of_player(before.get(player.name), player, new)
        is_removed = any(kicked.name == player.name for kicked in new.kicked)
        if change and player.name != own_name and not is_removed:
            news.append(change)
    still_here = {player.name for player in new.players} | {own_name, *new.queue}
    removed = {kicked.name for kicked in new.kicked}
    for player in old.players:
        if player.connected and player.name not in still_here | removed:
            news.append(later("{name} leaves.", name=named(player.name)))
    for name in new.queue:
        if name not in old.queue and name != own_name:
            news.append(later("{name} waits for a seat.", name=name))
    if new.watchers > old.watchers:
        news.append(later("A watcher arrives."))
    return news


def _change_of_player(was: SeatInfo | None, now: SeatInfo, table: TableInfo) -> Phrase | None:
    """Return the most important change to a seated player, or None if there is none."""
    name = named(now.name)
    if was is None:
        if now.bot and not says_bot(now.name):
            return later("{name} (a bot) sits down.", name=name)
        return later("{name} sits down.", name=name)
    if was.connected and not now.connected:
        if table.playing and table.paused_by is None:
            return later("{name} has gone. A bot plays that seat if they stay away.", name=name)
        return later("{name} has gone.", name=name)
    if now.dozing and not was.dozing:
        return later("{name} is not answering, so a bot plays that seat.", name=name)
    reconnected = now.connected and not was.connected
    took_seat_back = table.playing and was.dozing and not now.dozing
    if reconnected or took_seat_back:
        return later("{name} is back.", name=name)
    return None


def _readiness(old: TableInfo, new: TableInfo, own_name: str) -> list[Notice]:
    if old.playing or new.playing:
        return []  # The start and the end of a game change everybody's readiness.
    was_ready = {player.name: player.ready for player in old.players}
    notices: list[Notice] = []
    for player in new.players:
        changed = player.name in was_ready and player.ready != was_ready[player.name]
        if changed and player.connected and player.name != own_name:
            if player.ready:
                notices.append(Readiness(later("{name} is ready.", name=player.name)))
            else:
                notices.append(Readiness(later("{name} is not ready.", name=player.name)))
    return notices


def _own_seat(old: TableInfo, new: TableInfo, own_name: str, *, was_away: bool) -> list[Words]:
    news: list[Words] = []
    if old.seat is not None and new.seat is None:
        if (new.size or MAX_PLAYERS) < len(old.players):
            news.append(later("You have lost your seat, because the table is smaller now."))
        elif was_away:
            news.append(later("You lost your seat while you were away."))
        else:
            news.append(later("You have lost your seat, because you were not ready."))
        news.append(later("The others go on without you for now. Get ready to have a seat again."))
    game_ended = old.playing and not new.playing
    if game_ended and own_name in old.queue and own_name in new.queue:
        news.append(later("You have no seat yet. You get one when you are ready and one is free."))
    return news


def _settings(old: TableInfo, new: TableInfo) -> list[Words]:
    news: list[Words] = []
    if new.size != old.size:
        size = Phrase(tables.size_text, new.size)
        news.append(later("The table is now for {size} players.", size=size))
    if new.match != old.match:
        news.append(Phrase(_match_sentence, new.match))
    if new.rules != old.rules:
        news += _house_rules(new) or [later("The rules are now the standard ones.")]
    return news


def _match_sentence(match: int | None) -> str:
    return f"{match_text(match)}." if match else tr("The match is called off.")


def _ownership(old: TableInfo, new: TableInfo, own_name: str) -> list[Words]:
    """Return what has changed about who owns the table, and about its pause."""
    news: list[Words] = []
    if new.owner != old.owner:
        if new.owner == own_name:
            news.append(later("You now own the table."))
        elif old.owner == own_name and new.owner is not None:
            news.append(later("You no longer own the table. {name} does.", name=new.owner))
        elif new.owner is not None:
            news.append(later("{name} now owns the table.", name=new.owner))
    if old.paused_by is not None and new.paused_by is None:
        news.append(later("The pause is over."))
    return news


def _owners_settings(old: TableInfo, new: TableInfo, own_name: str) -> list[Words]:
    """Return what the owner has switched. With no owner, only the lock can change."""
    owner = new.owner
    if owner is None:
        return [later("The table is unlocked.")] if old.locked and not new.locked else []
    sentences = []
    if new.locked != old.locked:
        sentences.append((_LOCKED if new.locked else _UNLOCKED, ""))
    if new.no_hints != old.no_hints:
        sentences.append((_HINTS_OFF if new.no_hints else _HINTS_ON, ""))
    for name in new.muted:
        if name not in old.muted:
            sentences.append((_MUTED_READER if name == own_name else _MUTED, name))
    for name in old.muted:
        if name not in new.muted and name in tables.people(new):
            sentences.append((_UNMUTED_READER if name == own_name else _UNMUTED, name))
    return [
        later(by_reader if owner == own_name else by_another, owner=owner, name=name)
        for (by_another, by_reader), name in sentences
    ]
