"""`nlk rules`"""

import sys

import click

from nlk_cli import options


@click.command()
@options.lang
def rules() -> None:
    """Read the rules in one screen."""
    from nlk_client.text.rules import one_screen
    from nlk_client.text.style import Style

    click.echo("\n".join(map(Style(sys.stdout.encoding).text, one_screen())))
