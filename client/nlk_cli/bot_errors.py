"""Errors for a bot's author. Unlike the others they take several lines."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from nlk_client.bots.failure import BadBot, BotFailure, failure_report


@contextmanager
def reporting_bot_errors() -> Iterator[None]:
    try:
        yield
    except BadBot as error:
        click.echo(f"Error: {error}", err=True)
        raise click.exceptions.Exit(1) from None
    except BotFailure as failure:
        click.echo(failure_report(failure), err=True)
        raise click.exceptions.Exit(1) from None
