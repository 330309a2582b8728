"""The parts of a view that all at a table share, if they read the same language.

Each visitor follows the table through a session of their own, so their states are equal and not the
same objects. A `PublicView` is therefore found by the content of the `table` message. It builds
what follows from that message once, and what follows from a move once for each move. It lasts for
as long as a page shows it.

Nothing here may depend on who is looking. `own_view.py` has the visitor's seat, hand and moves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from weakref import WeakValueDictionary

import msgspec

from nlk_client.i18n import current_language, tr
from nlk_client.model import captions
from nlk_client.model.blocks import Rows
from nlk_client.model.scene import Scene
from nlk_client.model.standings_dialogs import standings_rows
from nlk_client.state.game import GameState, known_rules
from nlk_client.text import tables
from nlk_client.text.names import player_name
from nlk_client.text.rules import in_short
from nlk_client.text.standings import places
from nlk_client.text.style import card_count
from nlk_client.web.messages import Bar, Bout, GameSeat, LobbySeat, Talon
from nlk_net.game import Rules
from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.protocol.replies import SeatInfo, Standing, TableInfo


@dataclass(frozen=True)
class PublicGame:
    """A game as it stands after a move. The seats are in the host's order."""

    bar: Bar
    seats: list[GameSeat]
    centre: Talon | Bout


class PublicView:
    def __init__(self, table: TableInfo) -> None:
        self._table = table
        self._rules = known_rules(table.rules)
        self._player_notes = [_player_notes(player, table) for player in table.players]
        self.lobby_bar = Bar(f"NLK · {tables.shown_name(table)}", _table_notes(table, self._rules))
        self.lobby_seats = _lobby_seats(table)
        self.score = _score(table)
        self._game: PublicGame | None = None
        self._game_built_from: tuple[object, ...] = ()

    def game(self, scene: Scene, game: GameState) -> PublicGame:
        """Return the game, which is built only if it was last asked for at another move."""
        # After a power cut at the host, a game may have other events under the same numbers.
        source = (game.dealt.game, len(game.events), game.events[-1:], scene.waiting)
        if self._game is None or source != self._game_built_from:
            seats = game_seats(scene, game, self._table.players, self._player_notes)
            self._game = PublicGame(self._bar(scene, game), seats, game_centre(game))
            self._game_built_from = source
        return self._game

    def _bar(self, scene: Scene, game: GameState) -> Bar:
        notes = self.lobby_bar.notes
        if game.rules != self._rules:
            notes = _table_notes(self._table, game.rules)
        if game.ended:
            return Bar(self.lobby_bar.title, notes)
        trumps, talon, direction = captions.game_facts(scene, game)
        return Bar(trumps if game.trump else talon, [direction, *notes])


_in_use: WeakValueDictionary[tuple[str, bytes], PublicView] = WeakValueDictionary()


def public_view(table: TableInfo) -> PublicView:
    """Return the view that all share who were sent this table, and read the current language."""
    table = msgspec.structs.replace(table, seat=None)
    key = (current_language(), msgspec.json.encode(table))
    view = _in_use.get(key)
    if view is None:
        view = _in_use[key] = PublicView(table)
    return view


def game_seats(
    scene: Scene, game: GameState, players: Sequence[SeatInfo], notes: Sequence[list[str]]
) -> list[GameSeat]:
    """Return the seats as a watcher sees them. A review has no `players` or `notes`."""
    seats = []
    for seat, hand in enumerate(game.hands):
        has_player = seat < len(players)
        roles = captions.roles(game, seat, players[seat] if has_player else None)
        role = next(iter(roles), None)  # There is room only for the most important one.
        seats.append(
            GameSeat(
                name=player_name(game.names[seat]),
                own=False,
                notes=notes[seat] if has_player else [],
                role=role,
                status=roles[role] if role else "",
                place=seat_place(seat),
                count=len(hand),
                count_text=card_count(len(hand)),
                top=hand[-1] if hand and game.trump is None else None,
                cards=None,
                waiting=seat == scene.waiting and not game.ended,
                move=None,
            )
        )
    return seats


def game_centre(game: GameState) -> Talon | Bout:
    if game.trump:
        return Bout(list(game.table), game.trump)
    return Talon(game.talon, tr("Talon: {cards}.", cards=card_count(game.talon)), game.drawn)


def seat_place(seat: int) -> str:
    return f"seat {seat}"


def _table_notes(table: TableInfo, rules: Rules) -> list[str]:
    notes = list(tables.settings(table))
    if house_rules := in_short(rules):
        notes.append(house_rules)
    return notes + tables.bystanders(table)


def _score(table: TableInfo) -> Rows:
    """Return the table's standings, in which everybody is level until a game has ended."""
    standings = table.standings or [Standing(player.name, 0, 0) for player in table.players]
    return standings_rows([player for _, player in places(standings)])


def _lobby_seats(table: TableInfo) -> list[LobbySeat]:
    seats = [_lobby_seat(table, player) for player in table.players]
    while len(seats) < (table.size or MIN_PLAYERS):
        seats.append(
            LobbySeat(
                name="", own=False, bot=False, notes=[], role="empty", status=tr("empty seat")
            )
        )
    return seats


def _lobby_seat(table: TableInfo, player: SeatInfo) -> LobbySeat:
    role: Literal["ready", "unready", "away"]
    if player.ready:
        role = "ready"
    elif player.connected:
        role = "unready"
    else:
        role = "away"
    return LobbySeat(
        name=player_name(player.name),
        own=False,
        bot=player.bot,
        notes=[*_player_notes(player, table), *tables.marks(player.name, table)],
        role=role,
        status=tables.status(player, table),
    )


def _player_notes(player: SeatInfo, table: TableInfo) -> list[str]:
    notes = []
    kind = tables.kind(player)
    if kind:
        notes.append(kind)
    if losses := tables.losses_at(player, table):
        notes.append(tr("lost {n}", n=losses))
    return notes
