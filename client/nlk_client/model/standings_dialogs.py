"""The standings and a match's podium, as blocks for the dialogs and for the page's table."""

from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from nlk_client.i18n import tr
from nlk_client.model.actions import button
from nlk_client.model.blocks import (
    Block,
    Buttons,
    Heading,
    Paragraph,
    Podium,
    PodiumStep,
    Rows,
)
from nlk_client.model.model import Model
from nlk_client.text import standings
from nlk_client.text.names import player_names
from nlk_net.protocol.replies import Standing, Standings, TableInfo

_PODIUM_STEPS = 3


def all_standings(model: Model, table: TableInfo) -> list[Block]:
    assert model.dialog
    parts: list[tuple[str, Sequence[Standing]]] = []
    if table.standings:
        parts.append((" ".join(standings.table_heading(table)), table.standings))
    for page in model.dialog.lists:
        if isinstance(page, Standings) and page.players:
            parts.append((standings.host_heading(page), page.players))
    if table.ladder:
        parts.reverse()  # The ladder's own standings came last, and matter most here.
    if not parts and not model.dialog.wanted:
        return [Paragraph(tr("No finished games yet."))]
    blocks: list[Block] = []
    for heading, players in parts:
        blocks += [Heading(heading), standings_rows(players)]
    if note := standings.rating_note([row for _, players in parts for row in players]):
        blocks.append(Paragraph(note))
    return blocks


def end_of_match(model: Model, _table: TableInfo) -> list[Block]:
    assert model.dialog
    table = model.dialog.table  # The table itself may have begun another match since.
    blocks: list[Block] = [
        Heading(standings.match_winners(table, model.state.name)),
        podium(table),
        Paragraph(" ".join(standings.table_heading(table))),
        standings_rows([player for _, player in standings.places(table.standings)]),
    ]
    return [*blocks, Buttons([button(model, "rematch")])]


def podium(table: TableInfo) -> Podium:
    """Return the three best places of a match that is over. Its loser has none of them."""
    steps = []
    for place, sharing in groupby(standings.places(table.standings), lambda placed: placed[0]):
        players = [player for _, player in sharing if player.name != table.match_loser]
        if players:
            names = player_names(player.name for player in players)
            steps.append(PodiumStep(place, names, tr("lost {n}", n=players[0].losses)))
    if steps and len(steps[0].names) <= _PODIUM_STEPS:  # A few winners each get a step.
        steps[:1] = [replace(steps[0], names=[name]) for name in steps[0].names]
    return Podium(steps[:_PODIUM_STEPS])


def standings_rows(players: Sequence[Standing]) -> Rows:
    headings, *rows = standings.rows(players)
    used = len([heading for heading in headings if heading])  # The last column may be empty.
    return Rows(list(headings[:used]), [list(row[:used]) for row in rows])
