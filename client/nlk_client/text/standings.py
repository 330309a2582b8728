"""Who has lost how much."""

from collections.abc import Sequence

from nlk_client.i18n import tr, trn
from nlk_client.text.style import Style
from nlk_net.protocol.replies import Standing, Standings, TableInfo


def match_text(games: int) -> str:
    return trn("A match to {n} loss", "A match to {n} losses", games)


def match_result(table: TableInfo) -> str:
    return tr("The match is over. {name} loses it.", name=table.match_loser)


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
    return [heading, *style.columns(rows(standings.players))]


def rows(players: Sequence[Standing]) -> list[tuple[str, ...]]:
    """Return a row of headings and a row for each player. With no ratings, that column is empty."""
    rated = any(player.rating is not None for player in players)
    rating_heading = tr("Rating") if rated else ""
    lines: list[tuple[str, ...]] = [(tr("Player"), tr("Games"), tr("Lost"), rating_heading)]
    for player in players:
        rating = f"{player.rating} ± {player.uncertainty}" if player.rating is not None else ""
        lines.append((player.name, str(player.games), str(player.losses), rating))
    return lines
