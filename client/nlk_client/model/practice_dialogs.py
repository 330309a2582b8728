"""The dialogs on a visitor's finished games, and on their statistics."""

from nlk_client.coach.at_host import game_key, read_scores, stats_at_host
from nlk_client.coach.progress import FORMAT, Progress
from nlk_client.coach.stats import Group, company_text, practice_lines, trend_lines
from nlk_client.i18n import tr
from nlk_client.model.actions import button
from nlk_client.model.blocks import Block, Buttons, Item, Lines, Paragraph
from nlk_client.model.model import Model
from nlk_client.text import tables
from nlk_client.text.names import player_name
from nlk_client.text.style import listed, time_ago
from nlk_net.protocol.limits import MAX_GAMES_LISTED
from nlk_net.protocol.replies import Games, GameSummary, KeptProgress, TableInfo

_TREND_WIDTH = 30
_GAMES_FOR_INTERVAL = 10  # With fewer, it is so wide that it says nothing.


def my_games(model: Model, _table: TableInfo) -> list[Block]:
    assert model.dialog
    blocks: list[Block] = [Buttons([button(model, "puzzles"), button(model, "statistics")])]
    match model.dialog.lists:
        case [Games() as games, KeptProgress() as kept]:
            mistakes = (read_scores(kept) or Progress(FORMAT)).mistakes
        case _:
            return blocks
    for place, game in enumerate(games.games):
        note = _company(game)
        if game_key(game.game) in mistakes:
            note += ". " + tr("Mistakes: {n}", n=mistakes[game_key(game.game)])
        blocks.append(Item(_result(game), note, [button(model, "review_stored", str(place))]))
    return blocks + _what_is_missing(games)


def _result(game: GameSummary) -> str:
    if game.loser == game.seat:
        return tr("Lost, {when}", when=time_ago(game.seconds_ago))
    return tr("Survived, {when}", when=time_ago(game.seconds_ago))


def _company(game: GameSummary) -> str:
    return listed([player_name(name) for seat, name in enumerate(game.names) if seat != game.seat])


def _what_is_missing(games: Games) -> list[Block]:
    blocks: list[Block] = []
    if not games.games:
        blocks.append(Paragraph(tr("You have not finished a game here yet.")))
    if len(games.games) == MAX_GAMES_LISTED:
        blocks.append(Paragraph(tr("These are your latest {n} games.", n=MAX_GAMES_LISTED)))
    if games.unclaimed:
        text = tr(
            "An older version stored its games here without their players' accounts. Those belong "
            "to nobody, and are not counted."
        )
        blocks.append(Paragraph(text))
    return blocks


def statistics(model: Model, _table: TableInfo) -> list[Block]:
    assert model.dialog
    match model.dialog.lists:
        case [Games() as games, KeptProgress() as kept]:
            stats = stats_at_host(games, read_scores(kept) or Progress(FORMAT))
        case _:
            return []
    blocks: list[Block] = [_group(group) for group in stats.groups]
    blocks += _what_is_missing(games)
    if stats.games:
        heading, *chart = trend_lines(stats.trend, model.scene.style, _TREND_WIDTH)
        blocks += [Paragraph(heading), Lines(chart)] if chart else [Paragraph(heading)]
    blocks += [Paragraph(line) for line in practice_lines(stats)]
    # A level that the player has tried already would be no news.
    if stats.games and all(group.level != stats.next_level for group in stats.groups):
        level = tables.level(stats.next_level)
        blocks.append(Paragraph(tr("The level of bots to try next: {level}.", level=level)))
    return blocks


def _group(group: Group) -> Item:
    low, high = group.interval
    who = f"{tr('Against')}: {company_text(group.level)}. {tr('Players')}: {group.players}"
    figures = tr(
        "You lost {losses} of {games} ({rate}). An average player loses about {fair}.",
        losses=group.losses,
        games=group.games,
        rate=f"{group.rate:.0%}",
        fair=f"{group.fair:.0%}",
    )
    if group.games >= _GAMES_FOR_INTERVAL:
        figures += " " + tr(
            "In the long run, yours is likely to be from {low} to {high}.",
            low=f"{low:.0%}",
            high=f"{high:.0%}",
        )
    return Item(who, figures, [])
