"""Every message between the page and its gateway.

The page posts an `Entry` to `/start`, `/enter` and `/forget`. Once it has been let in, it opens a
WebSocket and sends a `Tap` for all that the visitor does. The gateway sends the whole `View` first,
and from then on only the parts that have changed. Its last message may be `Taken` or `Ended`.

The gateway serves the page itself, so these messages are private and may change in any release.
`static/types.js` is generated from them: run `python -m tests.support.page_types` after a change.
"""

from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta
from msgspec.structs import astuple

from nlk_client import i18n
from nlk_client.model.blocks import Dialog, Podium, QrCode, Rows
from nlk_client.model.captions import Role
from nlk_client.model.controls import Button
from nlk_client.model.effects import PACES
from nlk_client.model.moments import MomentKind
from nlk_client.model.notices import Tone
from nlk_client.model.scene import BannerKind
from nlk_client.state.game import Aids
from nlk_net.game import Card, Move

MAX_BYTES = 4096  # The page may send no longer message.

Text: TypeAlias = Annotated[str, Meta(max_length=512)]


class Struct(msgspec.Struct, rename="camel"):
    """A message or a part of one. The page sees a field such as `max_name` as `maxName`."""


# The page sends the messages below.


class PageSettings(Struct):
    """The visitor's choices, which the page stores for the next visit."""

    language: Text = ""  # It is empty until the visitor chooses one.
    pace: Annotated[float, Meta(ge=0, le=PACES[-1])] = 0.5
    bell: bool = True
    aids: Aids = Aids.NONE
    drill: bool = False
    lessons: bool = False
    lessons_given: Annotated[tuple[Text, ...], Meta(max_length=32)] = ()


class Entry(Struct):
    """A request to come in. With no `name`, it asks to come back under the last name used."""

    name: Text | None = None
    password: Text | None = None
    table: Text | None = None
    private: bool = False  # The link says that its table is a private one.
    fragment: Text = ""  # The link's keys are in it.
    watch: bool = False
    solo: bool = False  # The visitor is at their own table, and `table` is that of their friends.
    # One of these actions is performed there. The argument of `learn` is the step to go on from.
    action: Literal["", "learn", "play_bots", "my_games"] = ""
    argument: Text = ""
    abandon: bool = False  # The visitor agrees to leave a game that they play under another name.
    # If an account has the name, the visitor is asked, is a new player, or asks the operator.
    claim: Literal["", "new", "ask"] = ""
    code: Annotated[str, Meta(max_length=32)] = ""  # With it, they become that account.
    no_socket: bool = False  # The page has been let in several times, but could open no socket.
    version: Text = ""  # A proxy might drop a header, so the page gives its version here.
    languages: tuple[Text, ...] = ()  # The browser lists its favourite first.
    settings: PageSettings = msgspec.field(default_factory=PageSettings)

    @property
    def language(self) -> str:
        """Return the chosen language, or else the browser's first that we have, or else English."""
        known = i18n.languages()
        for tag in (self.settings.language, *self.languages):
            code = tag.partition("-")[0].lower()
            if code in known:
                return code
        return "en"


class Tap(Struct):
    """Something that the visitor did. But for "alive", it names one of the model's actions."""

    action: Text
    argument: Text = ""  # It names a move, card, player or table, or is a line of chat.
    turn: int = 0  # A move counts only in the turn for which it was offered.
    values: dict[Text, Text] = {}  # The values come from a form.
    number: int = 0  # The page counts its taps, and `View.last_tap` says how far they are served.


# A view is made of the parts below.


class MoveOffer(Struct):
    """A legal move. The page sends `move` and `turn` back as a `Tap`."""

    move: Move
    turn: int
    label: str
    suggested: bool


class Line(Struct):
    text: str
    tone: Tone


class Bar(Struct):
    title: str
    notes: list[str]
    progress: float | None = None  # It goes from 0 to 1 in the tutorial.
    button: Button | None = None


class Callout(Struct):
    """A banner or a lesson."""

    kind: Literal[BannerKind, "lesson"]
    text: str
    button: Button | None
    timer: str = ""  # The timer changes each second, so a screen reader must not say each change.
    other_button: Button | None = None


class LobbySeat(Struct, tag=True):
    """A seat between games. An empty seat has no name."""

    name: str
    own: bool
    bot: bool
    notes: list[str]
    role: Literal["ready", "unready", "away", "empty"]
    status: str


class GameSeat(Struct, tag=True):
    name: str
    own: bool
    notes: list[str]
    role: Role | None
    status: str
    place: str  # A `Flight` calls the seat by this name.
    count: int
    count_text: str
    top: Card | None  # In phase one, the top card of a stack lies face up.
    cards: list[Card] | None  # They are sent only where hands are open, as in a review.
    waiting: bool  # The game is waiting for this player.
    move: MoveOffer | None  # It puts a card on this player's stack.


class Talon(Struct, tag=True):
    """The centre of the table in phase one."""

    count: int
    count_text: str
    drawn: Card | None
    move: MoveOffer | None = None


class Bout(Struct, tag=True):
    """The centre of the table in phase two. Each attack is followed by the card that beat it."""

    cards: list[Card]
    trump: str


class Interval(Struct, tag=True):
    """The centre of the table between games."""

    lines: list[Line]
    losers_cards: list[Card]
    podium: Podium | None


class HeldCard(Struct):
    card: Card
    trump: bool
    unplayable: bool  # The player is to move, but not with this card.
    move: MoveOffer | None


class Call(Struct):
    """What the player is asked to do, or whom they are waiting for."""

    kind: Literal["move", "throw", "wait"]
    text: str
    moves: list[MoveOffer]  # These moves are made with no card or seat.
    buttons: list[Button]
    forced_after: float | None = None  # The only move is made after this many seconds.


class Clock(Struct):
    """The time for a move, which the page counts down from when this comes."""

    text: str  # The page puts the seconds in place of "{n}".
    milliseconds: int
    running: bool
    deadline: float  # It makes two equal times in a row differ, so that both are sent.


class NumberedLine(Struct, omit_defaults=True):
    """A notice in words. Only a line of chat has a speaker."""

    number: int
    text: str
    tone: Tone
    speaker: str = ""
    reaction: bool = False


class NewLines(Struct):
    """What to add to a log. The page keeps the earlier lines itself."""

    lines: list[NumberedLine]
    replace: bool  # The earlier lines are to go.
    keep: int  # The log shows at most this many.


class Splash(Struct):
    """A moment of the game, which the page shows over the table for a few seconds."""

    kind: MomentKind
    title: str
    text: str
    card: Card | None


class Announcements(Struct):
    """What the page shows for a while. Each is sent once, however often the page is loaded."""

    news: list[str]
    remarks: list[str]  # Most of these answer a tap.
    splash: Splash | None
    number: int = 0  # It makes two equal announcements in a row differ, so that both are sent.


class Flight(Struct):
    """A card that moves. A place is "talon", "drawn", "bout", "discard", "hand" or a seat's."""

    card: Card
    source: str
    target: str


class Travel(Struct):
    """The cards that the latest events moved."""

    step: int  # It makes two equal moves in a row differ, so that both are sent.
    seconds: float
    flights: list[Flight]


class ReviewPanel(Struct):
    """A page of a review: a chart of the chance of losing, which may be empty, and words."""

    title: str
    values: list[float]
    marks: list[int]  # These indexes into `values` are numbered on the chart.
    current: int | None  # The page is about this mark.
    lines: list[str]


class Words(Struct):
    """The texts and limits that the page needs for what it draws by itself."""

    language: str
    languages: dict[str, str]
    about: str
    name: str
    password: str
    table: str
    join: str
    watch: str
    learn: str
    learn_note: str
    play_bots: str
    my_games: str
    name_missing: str
    learners_name: str
    abandon: str
    back_to_game: str
    television: str
    television_name: str
    played_before: str
    who_are_you: str
    code: str
    code_missing: str
    use_code: str
    ask_operator: str
    somebody_else: str
    cancel: str
    share: str
    copy: str
    copied: str
    not_copied: str
    link_may_change: str
    no_socket: str
    not_sent: str
    score: str
    reactions: str
    offline: str
    unreachable: str
    incomplete: str
    taken: str
    here: str
    menu: str
    close: str
    moves: str
    chat: str
    say: str
    send: str
    hand: str
    ranks: dict[str, str]
    suits: dict[str, str]
    max_name: int
    max_chat: int


# The gateway sends the messages below.


class View(Struct):
    """All that the page shows at a table. Each field is a part, which is sent when it changes."""

    mode: Literal["play", "watch", "learn", "review"]
    bar: Bar
    banner: Callout | None
    seats: list[LobbySeat | GameSeat]  # They go clockwise from the one at the bottom.
    centre: Talon | Bout | Interval
    hand: list[HeldCard] | None
    call: Call | None
    clock: Clock | None
    note: str  # It says what somebody without a seat is waiting for.
    buttons: list[Button]
    reactions: tuple[str, ...]  # The visitor can send these.
    score: Rows | None  # Only a watcher gets it, since their page may be on a television.
    log: NewLines
    chat: NewLines
    lesson: Callout | None
    travel: Travel | None
    panel: ReviewPanel | None
    dialog: Dialog | None
    previews: dict[str, Dialog]  # The page adds them to those that it has, by their actions.
    invitation: QrCode | None
    query: str  # The page ends its address in this, so that a reload leads to the same table.
    settings: PageSettings
    words: Words
    announcements: Announcements | None = None
    last_tap: int = 0  # The view shows the effect of the page's taps up to this number.


class Failure(Struct):
    """Why the visitor cannot come in, or why the visit is over."""

    text: str
    retry: bool  # The page should try again by itself.
    ask_password: bool = False
    ask_table: bool = False
    ask_abandon: bool = False
    ask_who: bool = False  # An account has the name, and may be the visitor's.
    number: int = 0  # The operator has been asked, and sees this number.


class Greeting(Struct):
    """The answer to `/start`."""

    words: Words
    name: str  # The visitor used it last time.
    returning: bool  # The page should come back in without asking for a name.


class Outcome(Struct, omit_defaults=True):
    """The answer to `/enter` and `/forget`."""

    failure: Failure | None = None


class Taken(Struct):
    """Another tab of the same browser shows the visit now."""

    taken: bool = True


class Ended(Struct):
    ending: Failure


FROM_PAGE = (Entry, Tap)
TO_PAGE = (Greeting, Outcome, View, Taken, Ended)


def changed_parts(shown: View | None, view: View | None) -> dict[str, object]:
    """Return the parts of `view` that differ from those of `shown`, by their names on the page."""
    if view is None:
        return {}
    names, parts = View.__struct_encode_fields__, astuple(view)
    if shown is None:
        return dict(zip(names, parts, strict=True))
    with_old = zip(names, parts, astuple(shown), strict=True)
    return {name: part for name, part, old in with_old if part != old}
