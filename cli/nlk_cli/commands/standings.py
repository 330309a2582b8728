"""`nlk standings`"""

import json

import click
from msgspec.structs import asdict

from nlk_cli import options
from nlk_cli.help import Command
from nlk_cli.output import output_style
from nlk_cli.running import run_client
from nlk_client.connection.fetching import fetch_pages
from nlk_client.connection.invitation import Invitation
from nlk_client.text.standings import host_standings
from nlk_net.protocol.replies import Standing, Standings
from nlk_net.protocol.requests import GetStandings


@click.command(cls=Command, examples=["nlk standings host:7000 --all-time"])
@options.invitation
@click.option("--all-time", is_flag=True, help="Every account, by rating, instead of this evening.")
@click.option("--ladder", is_flag=True, help="The ladder's ratings, time-outs and latest games.")
@options.as_json
@options.password
@options.lang
def standings(
    invitation: Invitation, all_time: bool, ladder: bool, as_json: bool, password: str | None
) -> None:
    """Show a host's standings: games, losses and ratings."""

    async def show(password: str | None) -> None:
        def request(offset: int) -> GetStandings:
            return GetStandings(all_time, offset, ladder=ladder)

        pages = await fetch_pages(invitation.endpoint, request, Standings, password)
        players = tuple(player for page in pages for player in page.players)
        if as_json:
            click.echo(json.dumps({"players": [_fields(player) for player in players]}))
        else:
            whole = Standings(players, len(players), all_time, ladder)
            click.echo("\n".join(host_standings(whole, output_style())))

    run_client(show, options.password_for(invitation, password))


def _fields(player: Standing) -> dict[str, object]:
    return {**asdict(player), "latest": [asdict(game) for game in player.latest]}
