"""`nlk tables`"""

import sys

import click

import nlk_client
from nlk_cli import options


@click.command()
@options.address
@options.password
@options.lang
def tables(address: "nlk_client.Address", password: str | None) -> None:
    """List a host's tables."""
    from nlk_cli.running import run_client
    from nlk_client.connection.handshake import fetch_pages
    from nlk_client.text.style import Style
    from nlk_client.text.tables import table_list
    from nlk_net.protocol.replies import Tables
    from nlk_net.protocol.requests import ListTables

    async def show_tables(password: str | None) -> None:
        pages = await fetch_pages(address, lambda at: ListTables(at, password), Tables, password)
        found = [table for page in pages for table in page.tables]
        click.echo("\n".join(table_list(found, Style(sys.stdout.encoding))))

    run_client(show_tables, password)
