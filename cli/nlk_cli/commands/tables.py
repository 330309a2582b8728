"""`nlk tables`"""

import click

from nlk_cli import options
from nlk_cli.output import output_style
from nlk_cli.running import run_client
from nlk_client.connection.address import Address
from nlk_client.connection.handshake import fetch_pages
from nlk_client.text.tables import table_list
from nlk_net.protocol.replies import Tables
from nlk_net.protocol.requests import ListTables


@click.command()
@options.address
@options.password
@options.lang
def tables(address: Address, password: str | None) -> None:
    """List a host's tables."""

    async def show_tables(password: str | None) -> None:
        pages = await fetch_pages(address, ListTables, Tables, password)
        found = [table for page in pages for table in page.tables]
        click.echo("\n".join(table_list(found, output_style())))

    run_client(show_tables, password)
