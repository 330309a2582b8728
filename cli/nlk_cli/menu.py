"""The choices that `nlk` and `nlk join` offer at a terminal."""

import os
import sys
from typing import TypeVar

import click

import nlk_client  # It imports `Address`, and with that trio, only on first use.
from nlk_cli.output import output_style, warn
from nlk_client.i18n import tr
from nlk_client.recent_hosts import RecentHost

T = TypeVar("T")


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


def choose_host(recent: list[RecentHost]) -> "nlk_client.Address":
    """Let the user pick a recent host or type an address, and ask again until it is valid."""
    text = ""
    if recent:
        choices = [(host.address, _host_label(host)) for host in recent]
        question = tr("Which host? To play as somebody else, use `nlk join --name NAME`.")
        text = _choose(question, [*choices, ("", tr("Another address"))])
    while True:
        if not text:
            text = click.prompt(tr("The address that the host printed"))
        try:
            return nlk_client.Address.parse(text)
        except ValueError as error:
            warn(str(error))
            text = ""


def _host_label(host: RecentHost) -> str:
    if host.name is None:
        return host.address
    return tr("{address}, as {name}", address=host.address, name=host.name)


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
