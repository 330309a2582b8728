"""Errors for a bot's author. Unlike the others they take several lines."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from nlk_client.bots.failure import BadBot, BotFailure, whole_story


@contextmanager
def telling_the_author() -> Iterator[None]:
    try:
        yield
    except BadBot as error:
        click.echo(f"Error: {error}", err=True)
        raise click.exceptions.Exit(1) from None
    except BotFailure as failure:
        click.echo(whole_story(failure), err=True)
        raise click.exceptions.Exit(1) from None
