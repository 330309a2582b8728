"""`nlk rules`"""

import click

from nlk_cli import options
from nlk_cli.help import Command
from nlk_cli.output import show_lines
from nlk_client.text.rules import one_screen


@click.command(cls=Command, examples=["nlk rules --lang uk"])
@options.lang
def rules() -> None:
    """Read the rules in one screen."""
    show_lines(one_screen())
