"""`nlk rules`"""

import click


@click.command()
def rules() -> None:
    """Learn the game in one screen."""
    from nlk_client.teaching import ONE_SCREEN

    click.echo(ONE_SCREEN)
