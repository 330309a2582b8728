"""Who has lost how much."""

from collections.abc import Sequence

from nlk_client.i18n import tr, trn
from nlk_client.text.names import player_name
from nlk_client.text.style import WIDTH, Style, listed, wrap
from nlk_net.protocol.replies import LadderGame, Standing, Standings, TableInfo

_GAMES_TO_SETTLE = 20
_MOST_WINNERS_NAMED = 3
_GAMES_PER_LINE = 3


def match_text(games: int) -> str:
    return trn("A match to {n} loss", "A match to {n} losses", games)


def match_result(table: TableInfo) -> str:
    return tr("The match is over. {name} loses it.", name=player_name(table.match_loser or ""))


def table_heading(table: TableInfo) -> list[str]:
    if table.match_loser is not None:
        return [match_result(table), tr("Final standings:")]
    if table.match:
        return [f"{match_text(table.match)}:"]
    return [tr("Standings at this table:")]


def table_standings(table: TableInfo, style: Style) -> list[str]:
    if not table.standings:
        return []
    return [*table_heading(table), *style.columns(rows(table.standings))]


def host_heading(standings: Standings) -> str:
    if standings.ladder:
        return tr("The ladder:")
    return tr("All time:") if standings.all_time else tr("This evening:")


def host_standings(standings: Standings, style: Style) -> list[str]:
    heading = host_heading(standings)
    if not standings.players:
        return [heading, "  " + tr("No finished games yet.")]
    note = wrap(rating_note(standings.players), WIDTH)
    return [heading, *style.columns(rows(standings.players)), *note, *_latest(standings, style)]


def _latest(standings: Standings, style: Style) -> list[str]:
    """Return the lines that name each entrant's latest games, which only the ladder has."""
    table = []
    for player in standings.players:
        games = [_marked(game) for game in player.latest]
        for start in range(0, len(games), _GAMES_PER_LINE):
            name = "" if start else player_name(player.name)
            table.append([name, *games[start : start + _GAMES_PER_LINE]])
    if not table:
        return []
    note = tr(
        "A * marks a loss, and a ! a time-out: the player was too slow or away, so the host moved "
        "for them. `nlk replay ID@HOST` shows a game."
    )
    return ["", tr("Latest games, the newest first:"), *style.columns(table), *wrap(note, WIDTH)]


def _marked(game: LadderGame) -> str:
    marks = ("*" if game.lost else "") + ("!" if game.timed_out else "")
    return f"{game.game} {marks}".rstrip()


def rows(players: Sequence[Standing]) -> list[tuple[str, ...]]:
    """Return a row of headings and a row for each player. With no ratings, that column is empty."""
    rating_heading = tr("Rating") if _has_ratings(players) else ""
    lines: list[tuple[str, ...]] = [(tr("Player"), tr("Games"), tr("Lost"), rating_heading)]
    for player in players:
        name = player_name(player.name)
        lines.append((name, str(player.games), str(player.losses), _rating(player)))
    if any(player.timeouts is not None for player in players):
        column = [tr("Time-outs"), *(str(player.timeouts or 0) for player in players)]
        return [(*line, cell) for line, cell in zip(lines, column, strict=True)]
    return lines


def rating_note(players: Sequence[Standing]) -> str:
    """Return what the ratings in these rows mean, or "" if there are none."""
    if not _has_ratings(players):
        return ""
    return tr(
        "A rating rises when you get rid of your cards, and falls when you lose. "
        "With a ? it rests on under {n} games.",
        n=_GAMES_TO_SETTLE,
    )


def _has_ratings(players: Sequence[Standing]) -> bool:
    return any(player.rating is not None for player in players)


def _rating(player: Standing) -> str:
    if player.rating is None:
        return ""
    return f"{player.rating}?" if player.games < _GAMES_TO_SETTLE else str(player.rating)


def places(players: Sequence[Standing]) -> list[tuple[int, Standing]]:
    """Return the players of a match with their places, the best first. Equal losses share one.

    Whoever missed some of its games could not lose them, and so comes after those who missed fewer.
    """

    def score(player: Standing) -> tuple[int, int]:
        return player.losses - player.games, player.losses

    scores = sorted(map(score, players))
    return [(scores.index(score(player)) + 1, player) for player in sorted(players, key=score)]


def match_winners(table: TableInfo, own_name: str) -> str:
    """Return who has won the table's match, which must be over."""
    winners = [player.name for place, player in places(table.standings) if place == 1]
    if winners == [own_name]:
        return tr("You win the match!")
    if len(winners) == 1:
        return tr("{name} wins the match!", name=player_name(winners[0]))
    if len(winners) > _MOST_WINNERS_NAMED:
        return tr("The first place is shared!")
    names = [player_name(name) for name in winners if name != own_name]
    if own_name in winners:
        names.append(tr("you"))
    return tr("{names} share the first place!", names=listed(names))
