"""`nlk schema`"""

import json

import click

from nlk_cli.help import Command
from nlk_net.protocol.schema import json_schema


@click.command(cls=Command, examples=["nlk schema"])
def schema() -> None:
    """Print the JSON Schema of every message."""
    click.echo(json.dumps(json_schema(), indent=2))
