"""`nlk schema`"""

import json

import click

from nlk_net.protocol.schema import json_schema


@click.command()
def schema() -> None:
    """Print the JSON Schema of every message."""
    click.echo(json.dumps(json_schema(), indent=2))
