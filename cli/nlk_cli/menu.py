"""What `nlk` alone and `nlk join` alone offer at a terminal."""

import os
import sys
from typing import TYPE_CHECKING, TypeVar

import click

from nlk_cli import options
from nlk_client.i18n import tr
from nlk_net.text import harmless

if TYPE_CHECKING:
    from nlk_client import Address

T = TypeVar("T")


def at_terminal() -> bool:
    has_keys = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    return has_keys and os.environ.get("TERM") != "dumb"


def choose_command() -> list[str]:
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


def offer_game() -> bool:
    return _choose(tr("What next?"), [(True, tr("Play against bots")), (False, tr("Stop"))])


def choose_host() -> "Address":
    from nlk_client.recent_hosts import recent_hosts

    hosts = [(host, host) for host in recent_hosts()]
    text = _choose(tr("Which host?"), [*hosts, ("", tr("Another address"))]) if hosts else ""
    while True:
        text = text or click.prompt(tr("The address that the host printed"))
        try:
            address: Address = options.ADDRESS(text)
            return address
        except click.BadParameter as error:
            click.echo(harmless(error.message), err=True)
            text = ""


def _choose(question: str, choices: list[tuple[T, str]]) -> T:
    from prompt_toolkit.shortcuts import choice  # slow to import

    from nlk_client.text.style import Style

    show = Style(sys.stdout.encoding).text
    try:
        return choice(show(question), options=[(value, show(label)) for value, label in choices])
    except (KeyboardInterrupt, EOFError):
        raise click.Abort from None
