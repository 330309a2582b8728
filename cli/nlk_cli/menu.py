"""The choices that `nlk` and `nlk join` offer at a terminal."""

import os
import sys
from typing import TYPE_CHECKING, TypeVar

import click

from nlk_cli.output import output_style, warn
from nlk_client.errors import ClientError
from nlk_client.i18n import tr
from nlk_client.recent_hosts import RecentHost
from nlk_net.protocol.errors import Code
from nlk_net.text import harmless

# These need trio, which is slow to import, and the first menu does without.
if TYPE_CHECKING:
    from nlk_client.connection.invitation import Invitation
    from nlk_client.connection.sign_in import Claim

T = TypeVar("T")
_LONGEST_CODE = 32


def at_terminal() -> bool:
    """Return whether the user can be shown a menu, and can answer it."""
    is_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    return is_terminal and os.environ.get("TERM") != "dumb"


def choose_command() -> list[str]:
    """Ask what the user wants to do, and return the arguments of that command."""
    commands = [
        (["learn"], tr("Learn the game, in about three minutes")),
        (["play"], tr("Play against bots")),
        (["host", "--web", "--play"], tr("Host a game for friends")),
        (["join"], tr("Join a friend's game")),
        (["puzzle"], tr("Solve endgame puzzles")),
        (["stats"], tr("Your statistics")),
        (["history"], tr("Your history of games")),
    ]
    return _choose(
        tr("NLK, a card game for 4 to 9 players. `nlk --help` lists every command."), commands
    )


def choose_host(recent: list[RecentHost]) -> "Invitation":
    """Let the user pick a recent host or type an address, and ask again until it is valid."""
    from nlk_client.connection.invitation import Invitation

    text = ""
    if recent:
        choices = [(host.address, _host_label(host)) for host in recent]
        question = tr("Which host? To play as somebody else, use `nlk join --name NAME`.")
        text = _choose(question, [*choices, ("", tr("Another address"))])
    while True:
        if not text:
            text = click.prompt(tr("The link or the address that you were sent"))
        try:
            return Invitation.parse(text)
        except ValueError as error:
            warn(str(error))
            text = ""


def choose_claim(name: str, refusal: ClientError) -> "Claim":
    """Ask whether the player is the one whose account has their name, and how they will show it."""
    from nlk_client.connection.sign_in import NO_CLAIM, Claim

    if refusal.code != Code.NAME_HELD:
        warn(str(refusal))
    ways = [
        ("ask", tr("That is me: ask the host")),
        ("code", tr("That is me: I have a code from another device")),
        ("new", tr("I am somebody else")),
    ]
    way = _choose(tr("Somebody has played here as {name}.", name=name), ways)
    if way == "ask":
        return Claim(ask_operator=True)
    if way == "new":
        return NO_CLAIM
    while True:
        try:
            return Claim(code=read_code(click.prompt(tr("Code"))))
        except ValueError as error:
            warn(str(error))


def read_code(text: str) -> str:
    if not text.strip() or len(text) > _LONGEST_CODE:
        raise ValueError(tr("A code has eight letters and digits, as in 7KQ2-M9XD."))
    return harmless(text)


def _host_label(host: RecentHost) -> str:
    address = host.address.partition("#")[0]  # Others may be looking at the screen.
    if host.name is None:
        return address
    return tr("{address}, as {name}", address=address, name=host.name)


def _choose(question: str, choices: list[tuple[T, str]]) -> T:
    """Show the choices' labels, and return the value of the one that the user picks."""
    # It is slow to import, and most who ask `at_terminal` show no menu.
    from prompt_toolkit.shortcuts import choice

    style = output_style()
    options = [(value, style.text(label)) for value, label in choices]
    try:
        return choice(style.text(question), options=options)
    except (KeyboardInterrupt, EOFError):
        raise click.Abort from None
