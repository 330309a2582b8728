"""What can be typed besides a move."""

from collections.abc import Sequence
from typing import NamedTuple

from nlk_client.i18n import tr
from nlk_client.state.client import ClientState
from nlk_client.text.decisions import refusal
from nlk_client.text.notation import as_latin_keys, read_move
from nlk_client.text.style import Style, listed
from nlk_net.bots.levels import LEVEL_NAMES
from nlk_net.game import BadRule, Move
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.game.rules import parse_option
from nlk_net.protocol.limits import MAX_CHAT, MAX_MATCH
from nlk_net.protocol.replies import Prompt
from nlk_net.protocol.requests import (
    AddBot,
    Chat,
    Configure,
    Hints,
    Kick,
    Lock,
    Mute,
    RemoveBot,
    Request,
    Start,
)
from nlk_net.text import MAX_NAME, harmless, mark, read_seconds

# Each works in English and in the player's language.
ANY_TIME = (
    mark("say"),
    mark("hint"),
    mark("pace"),
    mark("skip"),
    mark("table"),
    mark("rules"),
    mark("help"),
    mark("quit"),
    mark("standings"),
    mark("drill"),
    mark("aids"),
)
FOR_THE_OWNER = (
    mark("lock"),
    mark("unlock"),
    mark("kick"),
    mark("mute"),
    mark("unmute"),
    mark("hints"),
)
BETWEEN_GAMES = (
    mark("ready"),
    mark("unready"),
    mark("start"),
    mark("bot"),
    mark("unbot"),
    mark("size"),
    mark("rule"),
    mark("match"),
    mark("begin"),
    mark("review"),
)
_ALIASES = {"?": "help", ",": "help", "chat": "say", "exit": "quit", "leave": "quit"}


class BadInput(Exception):
    """The message says what to type instead."""


class Command(NamedTuple):
    name: str
    argument: str


def help_lines(style: Style) -> list[str]:
    levels = ", ".join(LEVEL_NAMES)
    rows = [
        (tr("2, beat 10h, 10h"), tr("play by number, by move, or just by card")),
        ("Enter", tr("the suggested move; between games, get ready")),
        (tr("hint"), tr("the hard bot's move, and why")),
        (tr("review"), tr("after a game: review your moves")),
        (tr("drill"), tr("alone: turn the memory drill on or off")),
        (tr("aids"), tr("alone: show the others' trumps and aces, all cards, or none")),
        (tr("start [LEVEL]"), tr("fill the table with bots, and get ready")),
        (tr("bot [LEVEL]"), tr("add one bot: {levels}", levels=levels)),
        (tr("unbot [NAME]"), tr("remove a bot")),
        (tr("unready"), tr("take back your readiness")),
        (tr("size N"), tr("make the table for 4 to 9 players, or any")),
        (tr("rule NAME=VALUE"), tr("change a house rule; with no NAME, list them")),
        (tr("match N"), tr("play until somebody has lost N games; 0 for no match")),
        (tr("standings"), tr("this table's, this evening's and of all time")),
        (tr("begin"), tr("the owner: deal now, without those who are not ready")),
        (f"{tr('lock')}, {tr('unlock')}", tr("the owner: keep others from changing the table")),
        (tr("hints on|off"), tr("the owner: allow hints at this table, or not")),
        (tr("kick NAME"), tr("the owner: remove somebody from the table")),
        (tr("[un]mute NAME"), tr("the owner: stop somebody's chat, or allow it")),
        (tr("say TEXT"), tr("chat")),
        (tr("pace SECONDS"), tr("change the pause between moves")),
        (tr("skip"), tr("skip ahead to your next decision")),
        (tr("table"), tr("show the table again")),
        (tr("rules"), tr("the rules in force")),
        (tr("quit"), tr("leave")),
    ]
    return style.columns(rows)


def read_command(text: str) -> Command | None:
    word, _, argument = text.strip().partition(" ")
    word = word.removeprefix("/").lower()
    names = ANY_TIME + BETWEEN_GAMES + FOR_THE_OWNER
    known = {tr(name): name for name in names} | {name: name for name in names} | _ALIASES
    name = known.get(word) or known.get(as_latin_keys(word))
    return Command(name, argument.strip()) if name else None


def move(text: str, prompt: Prompt, names: Sequence[str], style: Style) -> Move:
    """A legal one."""
    meant, count = read_move(text, prompt.legal, prompt.view, names), len(prompt.legal)
    if meant is None and prompt.view.phase == 1:
        raise BadInput(tr("Type a number from 1 to {n}, a name, or help.", n=count))
    if meant is None:
        raise BadInput(tr("Type a number from 1 to {n}, a card such as 10h, or help.", n=count))
    if meant not in prompt.legal:
        raise BadInput(refusal(meant, prompt, style))
    return meant


def chat(text: str) -> Chat:
    if not text:
        raise BadInput(tr("Type say and then your words, as in: say good luck"))
    if len(text) > MAX_CHAT:
        raise BadInput(tr("Not sent: a chat line has at most {n} characters.", n=MAX_CHAT))
    return Chat(harmless(text))


def pace(text: str) -> float:
    if (seconds := read_seconds(text, most=60)) is None:
        raise BadInput(tr("Type pace and a number of seconds, as in: pace 0.2"))
    return seconds


def lobby_requests(command: Command, state: ClientState, level: str) -> list[Request]:
    """What a command for between games asks of the host. `level` is for bots given none."""
    assert state.table
    argument = as_latin_keys(command.argument.lower())
    match command.name:
        case "ready":
            return [] if state.said_ready else [state.ready()]
        case "unready":
            return [state.unready()]
        case "start":
            return state.fill_and_ready(_add_bot(argument or level))
        case "bot":
            return [_add_bot(argument or level)]
        case "unbot":
            names = [player.name.lower() if player.level else "" for player in state.table.players]
            if argument and argument not in names:
                raise BadInput(tr("No house bot here has that name."))
            return [RemoveBot(names.index(argument) if argument else None)]
        case "begin":
            return state.start_now() if state.is_owner else [Start()]
        case "match":
            if argument not in map(str, range(MAX_MATCH + 1)):
                raise BadInput(tr("Type match and a number of losses, as in: match 3"))
            return [Configure(match=int(argument) or None, no_match=argument == "0")]
        case "size":
            if argument == "any":
                return [Configure(any_size=True)]
            if argument not in map(str, range(MIN_PLAYERS, MAX_PLAYERS + 1)):
                raise BadInput(tr("Type size and 4 to 9, or size any."))
            return [Configure(players=int(argument))]
        case _:
            try:
                return [Configure(rules=dict([parse_option(argument, tr)]))]
            except BadRule as error:
                raise BadInput(str(error)) from None


def owner_request(command: Command) -> Request:
    if command.name in ("lock", "unlock"):
        return Lock(command.name == "lock")
    if command.name == "hints":
        word = command.argument.lower()
        if word not in ("on", "off", tr("on"), tr("off")):
            raise BadInput(tr("Type hints on, or hints off."))
        return Hints(off=word in ("off", tr("off")))
    if not 0 < len(command.argument) <= MAX_NAME:
        raise BadInput(tr("Type a player's name after that."))
    name = harmless(command.argument)
    return Kick(name) if command.name == "kick" else Mute(name, command.name == "mute")


def _add_bot(level: str) -> AddBot:
    if level not in LEVEL_NAMES:
        raise BadInput(tr("The levels are {levels}.", levels=listed(LEVEL_NAMES)))
    return AddBot(level)
