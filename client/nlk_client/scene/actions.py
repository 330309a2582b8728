"""What a key or a click can ask for. Each key is declared here, with its words."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple, TypeAlias

from nlk_client.i18n import tr
from nlk_net.game import Card, Move
from nlk_net.text import mark


class Key(NamedTuple):
    names: str  # with spaces between; a Latin letter stands for its key in any layout
    label: str = ""  # on its button, or in the bottom line
    help: str = ""
    shown: str = ""  # by default, the first name


class Command(Enum):
    PREVIOUS = Key("left up shift+tab", "", mark("select a card or a button"), "← → ↑ ↓")
    NEXT = Key("right down tab")
    PRESS = Key(
        "enter",
        mark("play"),
        mark("play what is selected; the suggested move starts selected"),
        "Enter",
    )
    DECLINE = Key("space t p", "", mark("take, or pass"), mark("Space"))
    HINT = Key("h", mark("hint"), mark("the hard bot's move, and why"))
    SKIP = Key("s", mark("skip"), mark("skip ahead to your next decision"))
    FASTER = Key("+ =", mark("faster"), mark("faster"))
    SLOWER = Key("-", mark("slower"), mark("slower"))
    BELL = Key("b", "", mark("ring the bell at your move, or stop that"))
    CHAT = Key("c", mark("chat"), mark("chat"))
    DRILL = Key("m", "", mark("alone: turn the memory drill on or off"))
    AIDS = Key("k", "", mark("alone: show the others' trumps and aces, all cards, or none"))
    REVIEW = Key("v", mark("Review"), mark("after a game: review your moves"))
    STANDINGS = Key("i", mark("Standings"), mark("the standings"))
    OWNER = Key(
        "o", mark("Owner"), mark("the owner: kick, mute, lock the table, or turn hints off")
    )
    QUIT = Key("q", mark("quit"), mark("leave; Ctrl-C leaves at once"))
    HELP = Key("? , f1", mark("help"))  # on a Ukrainian layout, the key marked ? types a comma

    READY = Key("", mark("Ready"), shown="Enter")
    REMATCH = Key("", mark("Rematch"), shown="Enter")
    NEW_MATCH = Key("", mark("New match"), shown="Enter")
    IS_READY = Key("", mark("You are ready"))
    IS_WATCHING = Key("", mark("You are watching"))
    UNREADY = Key("u", mark("Not ready"))
    SIT = Key("w", mark("Take a seat"))
    FILL = Key("f", mark("Fill with bots and start"))
    ADD_BOT = Key("a", mark("Add a bot"))
    ADD_NORMAL_BOT = Key("n", mark("Add a normal bot"))
    ADD_EASY_BOT = Key("e", mark("Add an easy bot"))
    ADD_HARD_BOT = Key("d", mark("Add a hard bot"))
    ADD_EXPERT_BOT = Key("y", mark("Add an expert bot"))
    REMOVE_BOT = Key("x", mark("Remove a bot"))
    START = Key("g", mark("Deal now"))
    CONFIGURE = Key("r", mark("Size and rules"))
    TABLES = Key("l", mark("Tables"))


class Step(Enum):
    """In a replay."""

    BACK = Key("left backspace", mark("back"), shown="←")
    FORWARD = Key("right enter space", mark("forward"), shown="→")
    FAR_BACK = Key("up pageup")
    FAR_FORWARD = Key("down pagedown", mark("by ten"), shown="↑↓")
    START = Key("home", mark("deal"), shown="Home")
    PHASE_TWO = Key("2", mark("phase two"))
    END = Key("end", mark("end"), shown="End")
    QUIT = Key("q escape", mark("quit"))


@dataclass(frozen=True)
class Play:
    move: Move


@dataclass(frozen=True)
class PickCard:
    card: Card


@dataclass(frozen=True)
class Digit:
    digit: int


@dataclass(frozen=True)
class Answer:
    """To the coach's question."""

    number: int


Action: TypeAlias = Command | Step | Play | PickCard | Digit | Answer

GAME_KEYS: dict[str, Action] = {name: key for key in Command for name in key.value.names.split()}
GAME_KEYS |= {str(digit): Digit(digit) for digit in range(10)}
REPLAY_KEYS: dict[str, Action] = {name: key for key in Step for name in key.value.names.split()}


class Choice(NamedTuple):
    """A move, a button, or a key in the bottom line."""

    action: Action
    label: str
    key: str = ""


def choice_for(key: Command | Step) -> Choice:
    names, label, _, shown = key.value
    return Choice(key, label and tr(label), tr(shown) if shown else names.partition(" ")[0])
