"""One player's games, out of a folder that several may share.

A game belongs to the name that the player asked for, since a host may add a number to it. Unless
a name is given, the player is the person who played last, as that is whose game `nlk review` is
usually wanted for. A bot's games are chosen only by its name, or if no person has any.
"""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nlk_client.errors import ClientError
from nlk_client.saved_games import SavedGame, cannot_read, read_folder, same_game
from nlk_net.game.events import Dealt
from nlk_net.game.record import Record


@dataclass(frozen=True)
class History:
    name: str  # The name is empty if nobody has played.
    played: list[SavedGame]  # Both lists have the newest game first.
    watched: list[SavedGame]
    others: list[str]  # These players have games in the folder too.
    problems: list[str]  # There is a sentence for each file that cannot be used.


class _Player(NamedTuple):
    bot: bool
    folded_name: str


def history_of(folder: Path, name: str | None = None) -> History:
    """Return the games of the named player, or else of the last one. Raises `ClientError`."""
    try:
        games, problems = read_folder(folder)
    except OSError as error:
        raise ClientError(cannot_read(folder, error)) from None
    by_player, names = _by_player([each for each in games if each.record.header.seat is not None])
    player = _last_player(by_player) if name is None else _named_player(name, names)
    played = by_player[player] if player else []
    own_by_deal = {saved.record.dealt: saved.record for saved in played}
    watched = []
    for saved in games:
        if saved.record.header.seat is None:
            own = own_by_deal.get(saved.record.dealt)
            if not (own and own.finished and same_game(own, saved.record)):
                watched.append(saved)
    others = [names[other] for other in names if other != player]
    return History(names[player] if player else "", played, watched, others, problems)


def _by_player(games: list[SavedGame]) -> tuple[dict[_Player, list[SavedGame]], dict[_Player, str]]:
    """Return each player's games and their name. Whoever played last comes first."""
    seats_by_name: dict[tuple[Dealt, str], set[int | None]] = defaultdict(set)
    for saved in games:
        record = saved.record
        seats_by_name[record.dealt, _asked_name(record).casefold()].add(record.header.seat)
    by_player: dict[_Player, list[SavedGame]] = defaultdict(list)
    names: dict[_Player, str] = {}
    for saved in games:
        record = saved.record
        name = _asked_name(record)
        if len(seats_by_name[record.dealt, name.casefold()]) > 1:
            # Two at one table asked for the same name, so only the host's names tell them apart.
            name = _name_at_table(record)
        player = _Player(_is_bot(record), name.casefold())
        by_player[player].append(saved)
        names.setdefault(player, name)
    return by_player, names


def _asked_name(record: Record) -> str:
    return record.header.player or _name_at_table(record)


def _name_at_table(record: Record) -> str:
    assert record.header.seat is not None
    return record.dealt.names[record.header.seat]


def _is_bot(record: Record) -> bool:
    seat, levels = record.header.seat, record.header.levels
    return seat is not None and seat < len(levels) and levels[seat] == "bot"


def _last_player(by_player: dict[_Player, list[SavedGame]]) -> _Player | None:
    players = [player for player in by_player if not player.bot]
    if not players:
        players = list(by_player)
    if not players:
        return None
    # If several sat at the last game, it must not matter which of them saved it last.
    last_deal = by_player[players[0]][0].record.dealt
    at_last_game = [each for each in players if by_player[each][0].record.dealt == last_deal]
    return min(at_last_game, key=lambda player: (-len(by_player[player]), player))


def _named_player(name: str, names: dict[_Player, str]) -> _Player | None:
    for bot in (False, True):
        player = _Player(bot, name.casefold())
        if player in names:
            return player
    if not names:
        return None
    raise ClientError.say(
        "{name} has no saved games. These players have: {names}.",
        name=name,
        names=", ".join(names.values()),
    )
