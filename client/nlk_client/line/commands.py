"""What can be typed besides a move."""

from typing import NamedTuple

from nlk_client.line.lobby import empty_seats
from nlk_client.notation import as_latin_keys
from nlk_client.state import ClientState
from nlk_net.bots import LEVELS
from nlk_net.game import BadRule
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.game.rules import parse_option
from nlk_net.protocol.limits import MAX_CHAT
from nlk_net.protocol.requests import AddBot, Chat, Configure, RemoveBot, Request
from nlk_net.text import harmless

HELP = f"""\
On your move
  2, beat 10h, 10h   a move's number, the move, or just the card (10h, H10, qs)
  Enter              the suggested move
Between games
  Enter, unready     get ready, or take that back
  start [LEVEL]      fill the table with bots, and get ready
  bot [LEVEL]        add one bot: {" or ".join(LEVELS)}
  unbot [NAME]       remove a bot
  size N             make the table for {MIN_PLAYERS} to {MAX_PLAYERS} players, or any
  rule NAME=VALUE    change a house rule; rule alone lists them
At any time
  say TEXT           chat
  table              show the table again
  rules, help, quit"""

ANY_TIME = ("say", "table", "rules", "help", "quit")
BETWEEN_GAMES = ("ready", "unready", "start", "bot", "unbot", "size", "rule")
_ALIASES = {"?": "help", "chat": "say", "exit": "quit", "leave": "quit", "players": "size"}


class BadCommand(Exception):
    """The message says what to type instead."""


class Command(NamedTuple):
    name: str
    argument: str


def read_command(text: str) -> Command | None:
    word, _, argument = text.strip().partition(" ")
    word = as_latin_keys(word.removeprefix("/").lower())
    name = _ALIASES.get(word, word)
    return Command(name, argument.strip()) if name in ANY_TIME + BETWEEN_GAMES else None


def chat(text: str) -> Chat:
    if not text:
        raise BadCommand("Type say and then your words, as in: say good luck")
    if len(text) > MAX_CHAT:
        raise BadCommand(f"Not sent: a chat line has at most {MAX_CHAT} characters.")
    return Chat(harmless(text))


def lobby_requests(command: Command, state: ClientState) -> list[Request]:
    """What one of the commands for between games asks of the host."""
    assert state.table
    argument = as_latin_keys(command.argument.lower())
    match command.name:
        case "ready":
            return [] if state.said_ready else [state.ready()]
        case "unready":
            return [state.unready()]
        case "start":
            bots: list[Request] = [_add_bot(argument)] * empty_seats(state.table)
            return bots if state.said_ready else [*bots, state.ready()]
        case "bot":
            return [_add_bot(argument)]
        case "unbot":
            names = [player.name.lower() if player.level else "" for player in state.table.players]
            if argument and argument not in names:
                raise BadCommand("No house bot here has that name. Type unbot to remove the last.")
            return [RemoveBot(names.index(argument) if argument else None)]
        case "size":
            if argument == "any":
                return [Configure(any_size=True)]
            if argument not in map(str, range(MIN_PLAYERS, MAX_PLAYERS + 1)):
                raise BadCommand(f"Type size and {MIN_PLAYERS} to {MAX_PLAYERS}, or size any.")
            return [Configure(players=int(argument))]
        case _:
            try:
                return [Configure(rules=dict([parse_option(argument)]))]
            except BadRule as error:
                raise BadCommand(str(error)) from None


def _add_bot(level: str) -> AddBot:
    if level and level not in LEVELS:
        raise BadCommand(f"A bot's level is {' or '.join(LEVELS)}.")
    return AddBot(level) if level else AddBot()
