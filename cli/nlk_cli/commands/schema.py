"""`nlk schema`"""

import click


@click.command()
def schema() -> None:
    """Print the JSON Schema of every message."""
    import json

    from nlk_net.protocol.schema import json_schema

    click.echo(json.dumps(json_schema(), indent=2))
