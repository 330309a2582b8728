"""`nlk tables`"""

from functools import partial

import click

from nlk_cli import options
from nlk_cli.help import Command
from nlk_cli.output import output_style
from nlk_cli.running import run_client
from nlk_client.connection.fetching import fetch_pages
from nlk_client.connection.invitation import Invitation
from nlk_client.text.tables import table_list
from nlk_net.protocol.replies import Tables
from nlk_net.protocol.requests import ListTables


@click.command(cls=Command, examples=["nlk tables host:7000"])
@options.invitation
@options.password
@options.lang
def tables(invitation: Invitation, password: str | None) -> None:
    """List a host's tables. A private one is listed only by its own link."""

    async def show_tables(password: str | None) -> None:
        pages = await fetch_pages(invitation.endpoint, ListTables, Tables, password)
        if invitation.table_key:
            own = partial(ListTables, key=invitation.table_key)
            pages = await fetch_pages(invitation.endpoint, own, Tables, password) + pages
        found = [table for page in pages for table in page.tables]
        click.echo("\n".join(table_list(found, output_style())))

    run_client(show_tables, options.password_for(invitation, password))
