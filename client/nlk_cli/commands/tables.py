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
    from nlk_client.connection.handshake import list_tables
    from nlk_client.text.style import Style
    from nlk_client.text.tables import table_list

    async def show_tables(password: str | None) -> None:
        found = await list_tables(address, password)
        click.echo("\n".join(table_list(found, Style(sys.stdout.encoding))))

    run_client(show_tables, password)
