"""Who has lost how much."""

from collections.abc import Sequence

from nlk_client.i18n import tr, trn
from nlk_client.text.style import Style
from nlk_net.protocol.replies import Standing, Standings, TableInfo


def match_text(games: int) -> str:
    return trn("A match to {n} loss", "A match to {n} losses", games)


def match_result(table: TableInfo) -> str:
    return tr("The match is over. {name} loses it.", name=table.match_loser)


def table_standings(table: TableInfo, style: Style) -> list[str]:
    if not table.standings:
        return []
    if table.match_loser is not None:
        return [match_result(table), tr("Final standings:"), *_rows(table.standings, style)]
    heading = f"{match_text(table.match)}:" if table.match else tr("Standings at this table:")
    return [heading, *_rows(table.standings, style)]


def host_standings(standings: Standings, style: Style) -> list[str]:
    heading = tr("All time:") if standings.all_time else tr("This evening:")
    if not standings.players:
        return [heading, "  " + tr("No finished games yet.")]
    return [heading, *_rows(standings.players, style)]


def _rows(players: Sequence[Standing], style: Style) -> list[str]:
    rated = any(player.rating is not None for player in players)
    rows = [(tr("Player"), tr("Games"), tr("Lost"), tr("Rating") * rated)]
    for player in players:
        rating = f"{player.rating} ± {player.uncertainty}" if player.rating is not None else ""
        rows.append((player.name, str(player.games), str(player.losses), rating))
    return style.columns(rows)
