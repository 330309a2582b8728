"""The table of all that a player can do.

Each row gives an action its name, its label, its keys, its typed word, who may use it and when,
the places in which it has a button, and its effect. The screen's keys and key help, the line
client's commands and their help, and every button and menu of the page come from this table. The
rows stand in the order in which buttons and help are shown.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cache
from typing import TypeAlias

from nlk_client.i18n import tr
from nlk_client.model import effects
from nlk_client.model.conditions import When, Who, between_games, refusal
from nlk_client.model.controls import Button, ButtonKind, Command, Refused
from nlk_client.model.effects import Effect, opens, sends, sends_for_player
from nlk_client.model.model import Model
from nlk_client.state.client import empty_seats
from nlk_client.state.game import Aids
from nlk_net.game.cards import MAX_PLAYERS
from nlk_net.protocol import requests
from nlk_net.protocol.replies import TableInfo
from nlk_net.text import mark


class Place(StrEnum):
    """Where an action can have a button.

    Between games, both the screen and the page show the buttons of `TABLE`. The screen has room
    for those of `WIDE_TABLE` too. The page shows those of `NARROW_TABLE` instead, which open
    dialogs that hold the rest. `CALL` is beside the page's words that say whose move it is, and
    `KEY_LINE` is the screen's bottom line.
    """

    TABLE = auto()
    WIDE_TABLE = auto()
    NARROW_TABLE = auto()
    CALL = auto()
    KEY_LINE = auto()
    MENU = auto()
    BOTS_DIALOG = auto()
    OWNER_DIALOG = auto()


# A condition says whether a button is of use now. It is asked only if the action is allowed.
Condition: TypeAlias = Callable[[Model, TableInfo], bool]


@dataclass(frozen=True, kw_only=True)
class Action:
    """One thing that a player can do. Its texts are in English, and are translated when shown."""

    name: str
    effect: Effect
    label: str | Callable[[Model], str] = ""
    kind: ButtonKind = ""
    help: str = ""
    keys: tuple[str, ...] = ()  # A Latin letter stands for its key in any keyboard layout.
    key_in_dialog: str = ""
    word: str = ""  # The line client takes this word, in English or in the player's language.
    other_words: tuple[str, ...] = ()  # These words work too, but the help does not list them.
    argument: str = ""  # The help shows this text for what follows the word.
    who: Who = Who.ANYBODY
    when: When = When.ANY_TIME
    with_coach: bool = False  # While the coach is in front, only such actions can be reached.
    closes_dialog: bool = False
    places: Mapping[Place, Condition] = field(default_factory=dict)

    def usage(self) -> str:
        """Return how the action is typed, such as "kick NAME", in the player's language."""
        return f"{tr(self.word)} {tr(self.argument)}" if self.argument else tr(self.word)


def _always(_model: Model, _table: TableInfo) -> bool:
    return True


def _others_can_come(model: Model, table: TableInfo) -> bool:
    return not model.session.config.alone and not table.solo


def _others_are_moving(model: Model, _table: TableInfo) -> bool:
    scene = model.scene
    return scene.running is not None and scene.prompt is None


def _can_skip(model: Model, table: TableInfo) -> bool:
    return _others_are_moving(model, table) and model.session.playback.pace > 0


def _somebody_else_is_unready(model: Model, table: TableInfo) -> bool:
    return any(not player.ready for player in table.players if player.name != model.state.name)


def _has_room(_model: Model, table: TableInfo) -> bool:
    return len(table.players) < (table.size or MAX_PLAYERS)


def _has_choice(model: Model, _table: TableInfo) -> bool:
    return model.scene.forced_after is None


def _is_not_learning(model: Model, _table: TableInfo) -> bool:
    return model.learning is None


def _is_against_bots(model: Model, table: TableInfo) -> bool:
    return table.solo and model.learning is None


def _can_invite(model: Model, table: TableInfo) -> bool:
    reach = model.session.reach
    return bool(reach.page or reach.address) and not table.solo


def _needs_link(model: Model, table: TableInfo) -> bool:
    """Return whether nobody can come without being sent the link."""
    return _can_invite(model, table) and bool(table.key or model.session.reach.key)


def _invites_before_first_game(model: Model, table: TableInfo) -> bool:
    return _can_invite(model, table) and table.seat is not None and not table.standings


def _ready_label(model: Model) -> str:
    table, game = model.state.table, model.state.game
    assert table
    if table.match_loser is not None:
        return tr("Rematch")
    if game and game.seat is not None and not table.playing:
        return tr("Next game") if table.match else tr("Rematch")
    return tr("Deal") if table.solo else tr("Ready")


def _aids_label(model: Model) -> str:
    if model.aids is Aids.NONE:
        return tr("Show trumps and aces")
    return tr("Show all") if model.aids is Aids.TRUMPS else tr("Hide")


def _add_bot_of_level(level: str, label: str, key: str) -> Action:
    def is_not_the_usual_level(model: Model, table: TableInfo) -> bool:
        return _has_room(model, table) and level != model.session.preferences.level

    return Action(
        name=f"add_{level}_bot",
        label=label,
        keys=(key,),
        who=Who.TABLE_CHANGER,
        when=When.BETWEEN_GAMES,
        places={Place.WIDE_TABLE: is_not_the_usual_level, Place.BOTS_DIALOG: _has_room},
        effect=sends(requests.AddBot(level)),
    )


_IN_A_GAME = (
    Action(name="move", with_coach=True, effect=effects.respond),
    Action(name="why_not", with_coach=True, effect=effects.respond),
    Action(
        name="decline",
        help=mark("take, or pass"),
        keys=("space", "t", "p"),
        with_coach=True,
        effect=effects.respond,
    ),
    Action(
        name="hint",
        label=mark("hint"),
        help=mark("a good move, and why"),
        keys=("h",),
        word=mark("hint"),
        who=Who.HINTED,
        when=When.OWN_MOVE,
        with_coach=True,
        places={Place.CALL: _has_choice, Place.KEY_LINE: _always},
        effect=effects.hint,
    ),
    Action(
        name="skip",
        label=mark("fast-forward"),
        help=mark("skip ahead to your next decision"),
        keys=("s",),
        word=mark("skip"),
        places={Place.CALL: _can_skip, Place.KEY_LINE: _others_are_moving},
        effect=effects.skip,
    ),
    Action(
        name="table",
        help=mark("show the table again"),
        word=mark("table"),
        effect=effects.show_position,
    ),
    Action(name="present", effect=effects.nothing),
    Action(name="read_lesson", label=mark("Got it"), effect=effects.read_lesson),
)

_WITH_THE_COACH = (
    Action(name="answer", when=When.WITH_COACH, with_coach=True, effect=effects.respond),
    Action(
        name="back",
        label=mark("back"),
        keys=("q",),
        word=mark("quit"),
        other_words=("exit", "leave"),
        when=When.WITH_COACH,
        with_coach=True,
        effect=effects.respond,
    ),
)

_BETWEEN_GAMES = (
    Action(
        name="ready",
        label=_ready_label,
        kind="primary",
        keys=("enter",),
        word=mark("ready"),
        who=Who.PLAYER,
        when=When.BETWEEN_GAMES,
        with_coach=True,  # A player must be able to keep their seat from within a review.
        places={Place.TABLE: lambda model, _: not model.state.said_ready},
        effect=effects.ready,
    ),
    Action(
        name="rematch",
        label=mark("Rematch"),
        kind="primary",
        key_in_dialog="enter",
        who=Who.PLAYER,
        when=When.BETWEEN_GAMES,
        closes_dialog=True,
        effect=effects.ready,
    ),
    Action(
        name="unready",
        label=mark("Not ready"),
        help=mark("take back your readiness"),
        keys=("u",),
        word=mark("unready"),
        who=Who.PLAYER,
        when=When.BETWEEN_GAMES,
        places={Place.TABLE: lambda model, _: model.state.said_ready},
        effect=effects.unready,
    ),
    Action(
        name="sit",
        label=mark("Take a seat"),
        help=mark("a watcher: take a seat"),
        keys=("w",),
        word=mark("sit"),
        when=When.BETWEEN_GAMES,
        places={Place.TABLE: lambda model, _: model.state.watching},
        effect=effects.sit,
    ),
    Action(
        name="review",
        label=mark("Review"),
        help=mark("after a game: review your moves"),
        keys=("v",),
        word=mark("review"),
        when=When.AFTER_OWN_GAME,
        places={Place.TABLE: _always, Place.KEY_LINE: _others_are_moving},
        effect=effects.review,
    ),
    Action(
        name="deal_now",
        label=mark("Deal now"),
        help=mark("the owner: deal now, without those who are not ready"),
        keys=("g",),
        word=mark("begin"),
        who=Who.OWNER,
        when=When.BETWEEN_GAMES,
        places={Place.TABLE: _somebody_else_is_unready},
        effect=effects.deal_now,
    ),
    Action(
        name="fill",
        label=mark("Fill with bots and start"),
        help=mark("fill the table with bots, and get ready"),
        keys=("f",),
        word=mark("start"),
        argument=mark("[LEVEL]"),
        who=Who.PLAYER,
        when=When.BETWEEN_GAMES,
        places={
            Place.TABLE: lambda model, table: (
                model.state.may_change_table and empty_seats(table) > 0
            )
        },
        effect=effects.fill,
    ),
    Action(
        name="add_bot",
        label=mark("Add a bot"),
        help=mark("add one bot: easy, normal, hard or expert"),
        keys=("a",),
        word=mark("bot"),
        argument=mark("[LEVEL]"),
        who=Who.TABLE_CHANGER,
        when=When.BETWEEN_GAMES,
        places={Place.WIDE_TABLE: _has_room},
        effect=effects.add_bot,
    ),
    _add_bot_of_level("easy", mark("Add an easy bot"), "e"),
    _add_bot_of_level("normal", mark("Add a normal bot"), "n"),
    _add_bot_of_level("hard", mark("Add a hard bot"), "d"),
    _add_bot_of_level("expert", mark("Add an expert bot"), "y"),
    Action(
        name="remove_bot",
        label=mark("Remove a bot"),
        help=mark("remove a bot"),
        keys=("x",),
        word=mark("unbot"),
        argument=mark("[NAME]"),
        who=Who.TABLE_CHANGER,
        when=When.BETWEEN_GAMES,
        places={Place.WIDE_TABLE: lambda _, table: any(seat.level for seat in table.players)},
        effect=effects.remove_bot,
    ),
    Action(
        name="bots",
        label=mark("Bots"),
        who=Who.TABLE_CHANGER,
        when=When.BETWEEN_GAMES,
        places={Place.NARROW_TABLE: _always},
        effect=opens("bots"),
    ),
    Action(
        name="size_and_rules",
        label=mark("Size and rules"),
        help=mark("the table's size, match and house rules"),
        keys=("r",),
        word=mark("rule"),
        places={Place.TABLE: lambda model, _: model.state.may_change_table},
        effect=opens("size_and_rules"),
    ),
    Action(
        name="configure",
        label=mark("OK"),
        kind="primary",
        help=mark("change one of those"),
        word=mark("rule"),
        argument=mark("NAME=VALUE"),
        who=Who.TABLE_CHANGER,
        when=When.BETWEEN_GAMES,
        closes_dialog=True,
        effect=effects.configure,
    ),
    Action(
        name="size",
        help=mark("make the table for 4 to 9 players, or any"),
        word=mark("size"),
        argument="N",
        who=Who.TABLE_CHANGER,
        when=When.BETWEEN_GAMES,
        effect=effects.sets("players"),
    ),
    Action(
        name="match",
        help=mark("play until somebody has lost N games; 0 for no match"),
        word=mark("match"),
        argument="N",
        who=Who.TABLE_CHANGER,
        when=When.BETWEEN_GAMES,
        effect=effects.sets("match"),
    ),
)

_AROUND_THE_TABLE = (
    Action(
        name="rules",
        label=mark("How to play"),
        help=mark("the rules in force"),
        word=mark("rules"),
        places={Place.MENU: _always},
        with_coach=True,
        effect=opens("rules"),
    ),
    Action(
        name="history",
        label=mark("What has happened"),
        help=mark("what has happened at this table"),
        keys=("j",),
        word=mark("history"),
        places={Place.MENU: _is_not_learning},
        effect=opens("history"),
    ),
    Action(
        name="standings",
        label=mark("Standings"),
        help=mark("this table's, this evening's and all-time standings"),
        keys=("i",),
        word=mark("standings"),
        places={
            Place.TABLE: lambda _, table: bool(table.standings),
            Place.WIDE_TABLE: _others_can_come,
            Place.MENU: _is_not_learning,
        },
        effect=opens(
            "standings",
            requests.GetStandings(),
            requests.GetStandings(all_time=True),
            requests.GetStandings(ladder=True),
        ),
    ),
    Action(
        name="invite",
        label=mark("Invite"),
        help=mark("the link that leads to this table"),
        keys=("f2",),
        word=mark("invite"),
        who=Who.AMONG_OTHERS,
        places={
            Place.NARROW_TABLE: _invites_before_first_game,
            Place.WIDE_TABLE: _needs_link,
            Place.MENU: _can_invite,
        },
        effect=opens("invite"),
    ),
    Action(
        name="tables",
        label=mark("Tables"),
        help=mark("list the host's tables"),
        keys=("l",),
        word=mark("tables"),
        who=Who.AMONG_OTHERS,
        when=When.CONNECTED,
        places={Place.WIDE_TABLE: _always, Place.MENU: _is_not_learning},
        effect=opens("tables", requests.ListTables()),
    ),
    Action(
        name="watch",
        label=mark("Watch"),
        help=mark("watch that table"),
        key_in_dialog="w",
        word=mark("watch"),
        argument=mark("TABLE"),
        who=Who.AMONG_OTHERS,
        when=When.LEAVING,
        closes_dialog=True,
        effect=effects.watch,
    ),
    Action(
        name="join",
        label=mark("Join"),
        help=mark("play at that table, which is made if need be"),
        key_in_dialog="enter",
        word=mark("join"),
        argument=mark("TABLE"),
        who=Who.AMONG_OTHERS,
        when=When.LEAVING,
        closes_dialog=True,
        effect=effects.join,
    ),
    Action(
        name="new_table",
        label=mark("New table"),
        key_in_dialog="n",
        who=Who.AMONG_OTHERS,
        effect=opens("new_table"),
    ),
    Action(
        name="create_table",
        label=mark("OK"),
        kind="primary",
        who=Who.AMONG_OTHERS,
        when=When.LEAVING,
        closes_dialog=True,
        effect=effects.create_table,
    ),
    Action(
        name="create_private_table",
        help=mark("make a table that only its link leads to"),
        word=mark("private"),
        argument=mark("TABLE"),
        who=Who.AMONG_OTHERS,
        when=When.LEAVING,
        effect=effects.create_private_table,
    ),
    Action(
        name="join_friends",
        label=mark("Join your friends"),
        when=When.LEAVING,
        closes_dialog=True,
        places={Place.NARROW_TABLE: _is_against_bots, Place.MENU: _is_against_bots},
        effect=effects.join_friends,
    ),
    Action(
        name="learn",
        label=mark("Learn"),
        when=When.LEAVING,
        closes_dialog=True,
        places={Place.MENU: _is_not_learning},
        effect=effects.learn,
    ),
    Action(
        name="play_bots",
        label=mark("Play against bots"),
        when=When.LEAVING,
        closes_dialog=True,
        places={Place.MENU: lambda _, table: not table.solo},
        effect=effects.play_bots,
    ),
)

_PRACTICE = (
    Action(
        name="my_games",
        label=mark("My games"),
        who=Who.VISITOR,
        when=When.CONNECTED,
        places={Place.NARROW_TABLE: _is_against_bots, Place.MENU: _is_not_learning},
        effect=opens("my_games", requests.ListGames(), requests.GetProgress()),
    ),
    Action(
        name="review_stored",
        label=mark("Review"),
        who=Who.VISITOR,
        when=When.AT_LEISURE,
        closes_dialog=True,
        effect=effects.review_stored,
    ),
    Action(
        name="puzzles",
        label=mark("Puzzles"),
        who=Who.VISITOR,
        when=When.AT_LEISURE,
        closes_dialog=True,
        places={Place.NARROW_TABLE: _is_against_bots, Place.MENU: _always},
        effect=effects.puzzles,
    ),
    Action(
        name="statistics",
        label=mark("Statistics"),
        who=Who.VISITOR,
        when=When.CONNECTED,
        places={Place.MENU: _is_not_learning},
        effect=opens("statistics", requests.ListGames(), requests.GetProgress()),
    ),
)

_ACCOUNTS = (
    Action(
        name="devices",
        label=mark("Your devices"),
        help=mark("the devices on which you are signed in"),
        keys=("f3",),
        word=mark("devices"),
        who=Who.ACCOUNT,
        when=When.CONNECTED,
        places={Place.MENU: _is_not_learning},
        effect=opens("devices", requests.ListDevices()),
    ),
    Action(
        name="add_device",
        label=mark("Add a device"),
        kind="primary",
        help=mark("get a code that signs you in on another device"),
        key_in_dialog="a",
        word=mark("code"),
        who=Who.ACCOUNT,
        when=When.CONNECTED,
        effect=opens("device_code", requests.GetDeviceCode()),
    ),
    Action(
        name="remove_device",
        label=mark("Remove"),
        kind="danger",
        key_in_dialog="r",
        word=mark("forget"),
        argument="N",
        who=Who.ACCOUNT,
        when=When.CONNECTED,
        effect=effects.ask_to_remove_device,
    ),
    # A request is approved only by typing its number, so that no key of the game can do it.
    Action(
        name="sign_in_requests",
        word=mark("requests"),
        who=Who.OPERATOR,
        with_coach=True,
        effect=opens("sign_in_requests"),
    ),
    Action(
        name="approve",
        label=mark("Approve"),
        kind="primary",
        word=mark("approve"),
        argument=mark("NUMBER"),
        who=Who.OPERATOR,
        with_coach=True,
        closes_dialog=True,
        effect=effects.answers_request("approve"),
    ),
    Action(
        name="deny",
        label=mark("Deny"),
        word=mark("deny"),
        argument=mark("NUMBER"),
        who=Who.OPERATOR,
        with_coach=True,
        closes_dialog=True,
        effect=effects.answers_request("deny"),
    ),
)

_FOR_THE_OWNER = (
    Action(
        name="owner",
        label=mark("Owner"),
        help=mark("the owner: kick, mute, lock the table, or turn hints off"),
        keys=("o",),
        who=Who.OWNER,
        places={Place.WIDE_TABLE: _others_can_come, Place.MENU: _others_can_come},
        effect=opens("owner"),
    ),
    Action(
        name="ask_to_pause",
        label=mark("Pause"),
        help=mark("the owner: pause the table"),
        keys=("z",),
        who=Who.OWNER,
        when=When.CONNECTED,
        places={
            Place.MENU: _others_can_come,
            Place.KEY_LINE: _others_can_come,
            Place.OWNER_DIALOG: _always,
        },
        effect=opens("pause"),
    ),
    Action(
        name="pause",
        help=mark("the owner: pause for 5 minutes, or up to 30"),
        word=mark("pause"),
        argument=mark("[MINUTES]"),
        who=Who.OWNER,
        when=When.CONNECTED,
        closes_dialog=True,
        effect=effects.pause,
    ),
    Action(
        name="unpause",
        label=mark("Resume"),
        help=mark("the owner: end the pause"),
        key_in_dialog="r",
        word=mark("resume"),
        who=Who.OWNER,
        when=When.CONNECTED,
        with_coach=True,
        closes_dialog=True,
        effect=effects.unpause,
    ),
    Action(
        name="lock",
        label=mark("Lock the table"),
        help=mark("the owner: keep others from changing the table"),
        key_in_dialog="l",
        word=mark("lock"),
        who=Who.OWNER,
        when=When.CONNECTED,
        places={Place.OWNER_DIALOG: lambda _, table: not table.locked},
        effect=sends(requests.Lock(True)),
    ),
    Action(
        name="unlock",
        label=mark("Unlock the table"),
        help=mark("the owner: let others change it again"),
        key_in_dialog="l",
        word=mark("unlock"),
        who=Who.OWNER,
        when=When.CONNECTED,
        places={Place.OWNER_DIALOG: lambda _, table: table.locked},
        effect=sends(requests.Lock(False)),
    ),
    Action(
        name="hints_off",
        label=mark("Hints off"),
        key_in_dialog="h",
        who=Who.OWNER,
        when=When.CONNECTED,
        places={Place.OWNER_DIALOG: lambda _, table: not table.no_hints},
        effect=sends(requests.Hints(off=True)),
    ),
    Action(
        name="hints_on",
        label=mark("Hints on"),
        key_in_dialog="h",
        who=Who.OWNER,
        when=When.CONNECTED,
        places={Place.OWNER_DIALOG: lambda _, table: table.no_hints},
        effect=sends(requests.Hints(off=False)),
    ),
    Action(
        name="hints",
        help=mark("the owner: allow hints at this table, or not"),
        word=mark("hints"),
        argument=mark("on|off"),
        who=Who.OWNER,
        when=When.CONNECTED,
        effect=effects.set_hints,
    ),
    Action(
        name="mute",
        label=mark("Mute"),
        help=mark("the owner: stop somebody's chat"),
        key_in_dialog="m",
        word=mark("mute"),
        argument=mark("NAME"),
        who=Who.OWNER,
        when=When.CONNECTED,
        effect=sends_for_player(lambda name: requests.Mute(name, True)),
    ),
    Action(
        name="unmute",
        label=mark("Unmute"),
        help=mark("the owner: allow their chat again"),
        key_in_dialog="m",
        word=mark("unmute"),
        argument=mark("NAME"),
        who=Who.OWNER,
        when=When.CONNECTED,
        effect=sends_for_player(lambda name: requests.Mute(name, False)),
    ),
    Action(
        name="kick",
        help=mark("the owner: remove somebody from the table"),
        word=mark("kick"),
        argument=mark("NAME"),
        who=Who.OWNER,
        when=When.CONNECTED,
        effect=sends_for_player(requests.Kick),
    ),
    Action(
        name="ask_to_kick",
        label=mark("Kick"),
        kind="danger",
        key_in_dialog="k",
        who=Who.OWNER,
        when=When.CONNECTED,
        effect=effects.ask_to_kick,
    ),
    Action(
        name="admit",
        label=mark("Let in"),
        help=mark("the owner: undo a kick, or let in somebody who waits"),
        key_in_dialog="a",
        word=mark("admit"),
        argument=mark("NAME"),
        who=Who.OWNER,
        when=When.CONNECTED,
        with_coach=True,
        effect=effects.admit,
    ),
)

_SETTINGS = (
    Action(
        name="faster",
        label=mark("faster"),
        help=mark("faster"),
        keys=("+", "="),
        places={Place.KEY_LINE: _others_are_moving},
        effect=effects.faster,
    ),
    Action(
        name="slower",
        label=mark("slower"),
        help=mark("slower"),
        keys=("-",),
        places={Place.KEY_LINE: _others_are_moving},
        effect=effects.slower,
    ),
    Action(
        name="pace",
        help=mark("change the pause between moves"),
        word=mark("pace"),
        argument=mark("SECONDS"),
        with_coach=True,
        effect=effects.set_pace,
    ),
    Action(
        name="bell",
        label=lambda model: tr("Turn off") if model.bell else tr("Turn on"),
        help=mark("ring the bell at your move, or stop that"),
        keys=("b",),
        word=mark("bell"),
        with_coach=True,
        effect=effects.switch_bell,
    ),
    Action(
        name="drill",
        label=lambda model: tr("Turn off") if model.drill else tr("Turn on"),
        help=mark("alone: turn the memory drill on or off"),
        keys=("m",),
        word=mark("drill"),
        who=Who.AMONG_HOUSE_BOTS,
        with_coach=True,
        effect=effects.switch_drill,
    ),
    Action(
        name="aids",
        label=_aids_label,
        help=mark("alone: show the others' trumps and aces, all cards, or none"),
        keys=("k",),
        word=mark("aids"),
        who=Who.AMONG_HOUSE_BOTS,
        with_coach=True,
        effect=effects.switch_aids,
    ),
    Action(
        name="lessons",
        label=lambda model: tr("Turn off") if model.lessons else tr("Turn on"),
        effect=effects.switch_lessons,
    ),
    Action(name="language", effect=effects.set_language),
)

_AT_ANY_TIME = (
    Action(
        name="say",
        label=mark("chat"),
        help=mark("chat"),
        keys=("c",),
        word=mark("say"),
        other_words=("chat",),
        argument=mark("TEXT"),
        when=When.CONNECTED,
        places={Place.KEY_LINE: _others_can_come},
        with_coach=True,
        effect=effects.say,
    ),
    Action(name="react", when=When.CONNECTED, effect=effects.react),
    Action(
        name="key_help",
        label=mark("help"),
        keys=("?", ",", "f1"),  # On a Ukrainian layout, the key marked ? types a comma.
        places={Place.KEY_LINE: _always},
        with_coach=True,
        effect=opens("key_help"),
    ),
    Action(
        name="word_help",
        word=mark("help"),
        other_words=("?", ","),
        with_coach=True,
        effect=opens("word_help"),
    ),
    Action(
        name="confirm",
        kind="danger",
        key_in_dialog="y",
        word=mark("yes"),
        when=When.CONNECTED,
        closes_dialog=True,
        effect=effects.confirm,
    ),
    Action(name="menu", effect=opens("menu")),
    Action(name="close_dialog", label=mark("Cancel"), closes_dialog=True, effect=effects.nothing),
    Action(
        name="ask_to_leave", label=mark("Leave the table"), kind="danger", effect=opens("leave")
    ),
    Action(
        name="quit",
        label=mark("quit"),
        help=mark("leave"),
        keys=("q",),
        word=mark("quit"),
        other_words=("exit", "leave"),
        places={Place.KEY_LINE: _always},
        effect=effects.quit_session,
    ),
)

ACTIONS: dict[str, Action] = {
    action.name: action
    for group in (
        _IN_A_GAME,
        _WITH_THE_COACH,
        _BETWEEN_GAMES,
        _AROUND_THE_TABLE,
        _PRACTICE,
        _ACCOUNTS,
        _FOR_THE_OWNER,
        _SETTINGS,
        _AT_ANY_TIME,
    )
    for action in group
}


def perform(model: Model, command: Command) -> None:
    """Run a command, or tell the player why not. One that names no action only shows presence."""
    model.show_presence()
    action = ACTIONS.get(command.action)
    if action and model.state.table:
        dialog = model.dialog
        if action.name not in ("confirm", "present"):
            model.confirmation = None
        try:
            if reason := refusal(model, action.who, action.when):
                raise Refused(reason)
            action.effect(model, command)
        except Refused as refused:
            if dialog:
                dialog.problem = refused.words
            else:
                model.say(refused.words)
        else:
            if action.closes_dialog and model.dialog is dialog:  # It may have opened another.
                model.dialog = None
            elif dialog:
                dialog.problem = ""
        model.scene.warning = None
    model.last_action = command.action
    model.refresh()


def reachable(*, with_coach: bool) -> list[Action]:
    """Return the actions whose keys and words work, with the coach in front or without."""
    if with_coach:
        return [action for action in ACTIONS.values() if action.with_coach]
    return [action for action in ACTIONS.values() if action.when is not When.WITH_COACH]


def button(model: Model, name: str, argument: str = "", label: str = "") -> Button:
    """Return a button for that action, with the key that it has in a dialog."""
    action = ACTIONS[name]
    return Button(label or _label(model, action), name, argument, action.key_in_dialog, action.kind)


def buttons(model: Model, *places: Place) -> list[Button]:
    """Return a button for each action that is allowed now, and of use in any of those places."""
    table = model.state.table
    if table is None:
        return []
    offered = []
    for action, is_of_use in _with_button_in(places):
        if refusal(model, action.who, action.when):
            continue
        if any(condition(model, table) for condition in is_of_use):
            key = action.keys[0] if action.keys else action.key_in_dialog
            offered.append(Button(_label(model, action), action.name, "", key, action.kind))
    return offered


@cache
def _with_button_in(places: tuple[Place, ...]) -> list[tuple[Action, list[Condition]]]:
    """Return the actions that can have a button in those places, each with its conditions there."""
    found = []
    for action in ACTIONS.values():
        conditions = [action.places[place] for place in places if place in action.places]
        if conditions:
            found.append((action, conditions))
    return found


def table_buttons(model: Model, room: Place) -> list[Button]:
    """Return the buttons for between games. The first is harmless, since Enter presses it."""
    if not between_games(model):
        return []
    offered = buttons(model, Place.TABLE, room)
    if model.state.watching:
        return [Button(tr("You are watching"), "present", kind="state"), *offered]
    if model.state.said_ready:
        return [Button(tr("You are ready"), "present", kind="state"), *offered]
    return offered


def _label(model: Model, action: Action) -> str:
    return action.label(model) if callable(action.label) else tr(action.label)
