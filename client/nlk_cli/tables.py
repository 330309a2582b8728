"""`nlk tables`"""

import sys
from typing import TYPE_CHECKING

import click

from nlk_cli import options

if TYPE_CHECKING:
    from nlk_client import Address


@click.command()
@options.address
def tables(address: "Address") -> None:
    """List a host's tables."""
    from nlk_cli.running import run_client
    from nlk_client.client import list_tables
    from nlk_client.line.lobby import table_list
    from nlk_client.style import Style

    async def show_tables() -> None:
        click.echo("\n".join(table_list(await list_tables(address), Style(sys.stdout.encoding))))

    run_client(show_tables)
