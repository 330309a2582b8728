"""Turning a scene into the `View` that the page draws.

The page has no rule and no text of its own, so the view says everything: each word, each legal move
and each card that travels. In a game it holds only the cards that the player may see. What all
at a table share comes from `public_view.py`, and the rest from `own_view.py`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from nlk_client.i18n import current_language
from nlk_client.model import captions, dialogs
from nlk_client.model.actions import Place, button, table_buttons
from nlk_client.model.model import Model
from nlk_client.model.scene import Scene
from nlk_client.text import tables
from nlk_client.text.links import link_tail
from nlk_client.web.board_view import with_coach, with_tutorial
from nlk_client.web.messages import (
    Callout,
    Clock,
    HeldCard,
    PageSettings,
    View,
    Words,
)
from nlk_client.web.notice_feed import NoticeFeed
from nlk_client.web.own_view import (
    call_at_table,
    hand_inputs,
    interval,
    move_clock,
    own_centre,
    own_hand,
    own_seats,
    seen_from,
    travel,
)
from nlk_client.web.preview_feed import PreviewFeed
from nlk_client.web.public_view import PublicView, public_view
from nlk_client.web.words import page_words
from nlk_net.protocol.limits import REACTIONS
from nlk_net.protocol.replies import TableInfo

_MOVES_SHOWN = 8  # The log shows no more, since remembering the moves is part of the game.
_CHAT_LINES_SHOWN = 60

T = TypeVar("T")


class ViewBuilder:
    """It builds the views for one page, and keeps the parts that seldom change."""

    def __init__(self) -> None:
        self._log = NoticeFeed(_MOVES_SHOWN)
        self._chat = NoticeFeed(_CHAT_LINES_SHOWN)
        self._previews = PreviewFeed()
        self._around = _Kept[_AroundTable]()
        self._hand = _Kept[list[HeldCard] | None]()
        self._clock = _Kept[Clock | None]()

    def build(self, model: Model) -> View:
        """Return the view of the table, or of the review if one is open."""
        scene, watching = model.scene, model.state.watching
        scene.now = model.now()
        table, game = scene.table, scene.running
        assert table
        around = self._around.get(
            (table, watching, current_language()), lambda: _around_table(model, table)
        )
        if game:
            public = around.public.game(scene, game)
            bar, seats = public.bar, own_seats(scene, game, public.seats)
            centre = interval(scene) if game.ended else own_centre(scene, game, public.centre)
        else:
            bar, seats = around.public.lobby_bar, seen_from(table.seat, around.public.lobby_seats)
            centre = interval(scene)
        has_clock = bool(
            game and not game.ended and not model.board and captions.shows_clock(scene)
        )
        clock_inputs = (has_clock, scene.deadline, scene.paused_at, current_language())
        view = View(
            mode="watch" if watching else "play",
            bar=bar,
            banner=_banner(scene),
            seats=seats,
            centre=centre,
            hand=self._hand.get(hand_inputs(scene, game), lambda: own_hand(scene, game)),
            call=call_at_table(model, game),
            clock=self._clock.get(clock_inputs, lambda: move_clock(scene) if has_clock else None),
            note=tables.place_in_queue(table, scene.own_name),
            buttons=table_buttons(model, Place.NARROW_TABLE),
            reactions=() if table.solo or scene.own_name in table.at_door else REACTIONS,
            score=around.public.score if watching else None,
            log=self._log.update(model.shown.notices, scene.style),
            chat=self._chat.update(scene.chat_lines, scene.style),
            lesson=_lesson(model),
            travel=travel(scene, game),
            panel=None,
            dialog=dialogs.build(model),
            previews=self._previews.update(model),
            # A watcher's page may be on a television, where others can scan the code.
            invitation=dialogs.invitation(model) if watching else None,
            query=around.query,
            settings=_settings(model),
            words=around.words,
        )
        if model.learning:
            return with_tutorial(view, model)
        return with_coach(view, model, model.board) if model.board else view


class _Kept(Generic[T]):
    """A part of a view, which is built again only when what it is built from has changed."""

    _part: T

    def __init__(self) -> None:
        self._inputs: tuple[object, ...] | None = None

    def get(self, inputs: tuple[object, ...], build: Callable[[], T]) -> T:
        if inputs != self._inputs:
            self._part, self._inputs = build(), inputs
        return self._part


# These functions describe what is around the table.


@dataclass(frozen=True)
class _AroundTable:
    """What no move changes."""

    public: PublicView
    query: str
    words: Words


def _around_table(model: Model, table: TableInfo) -> _AroundTable:
    flags = {}
    if table.solo:
        flags["solo"] = 1
    if model.state.watching:
        flags["watch"] = 1
    query = link_tail(model.mover.friends_table, model.session.reach.key, **flags)
    return _AroundTable(public_view(table), query, page_words())


def _settings(model: Model) -> PageSettings:
    return PageSettings(
        language=model.chosen_language,
        pace=model.session.playback.pace,
        bell=model.bell,
        aids=model.aids,
        drill=model.drill,
        lessons=model.lessons is not None,
        lessons_given=model.lessons.given if model.lessons else (),
    )


def _banner(scene: Scene) -> Callout | None:
    banner = scene.banner
    if banner is None:
        return None
    timer = banner.time_left(scene.now)
    return Callout(banner.kind, banner.text, banner.button, timer, banner.other_button)


def _lesson(model: Model) -> Callout | None:
    words = model.scene.warning or model.scene.lesson
    if words is None:
        return None
    return Callout("lesson", str(words), button(model, "read_lesson"))
