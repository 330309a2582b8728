"""Printing, in whatever the standard output's encoding can show."""

import json
import sys
from collections.abc import Iterable

import click
import msgspec

from nlk_client.text.style import Style


def output_encoding() -> str:
    """Return the standard output's encoding, or ASCII if the process was started without one."""
    return sys.stdout.encoding if sys.stdout else "ascii"


def output_style() -> Style:
    """Return the style for the standard output, in the language that is in use."""
    return Style(output_encoding())


def show_lines(lines: Iterable[str]) -> None:
    """Print lines that may hold text from users, or letters that the encoding lacks."""
    click.echo("\n".join(map(output_style().text, lines)))


def warn(text: str) -> None:
    click.echo(output_style().text(text), err=True)


def show_result(result: object, lines: Iterable[str], *, as_json: bool) -> None:
    """Print a command's result as JSON, or else its lines, which must be safe to print."""
    if as_json:
        click.echo(json.dumps(msgspec.to_builtins(result)))
    else:
        click.echo("\n".join(lines))
