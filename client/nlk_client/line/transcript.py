"""A saved game in lines, with all hands open between its bouts."""

from collections.abc import Iterator

from nlk_client.i18n import tr
from nlk_client.line.board import board, told
from nlk_client.records.record import Record
from nlk_client.words.style import Style
from nlk_client.words.teaching import house_rules
from nlk_net.game.events import Led


def transcript(record: Record, style: Style) -> Iterator[str]:
    header, game = record.header, record.after(1)
    yield tr("Table {table}, {date}", table=header.table, date=f"{header.ended_at:%Y-%m-%d %H:%M}")
    yield from house_rules(game.rules)
    yield from told(game.dealt, game, style)
    for event in record.events[1:]:
        if isinstance(event, Led):
            yield from ["", *board(game, style, open_hands=True)]
        game.apply(event)
        yield from told(event, game, style)
