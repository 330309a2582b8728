"""`nlk join`"""

import click
from click.core import ParameterSource

from nlk_cli import options
from nlk_cli.menu import at_terminal, choose_host
from nlk_cli.presenting import Presentation
from nlk_client.connection.address import Address
from nlk_client.connection.saved_identity import connect_with_saved_token
from nlk_client.folders import games_folder
from nlk_client.i18n import Translator, current_language
from nlk_client.recent_hosts import RecentHost, recent_hosts, remember_host
from nlk_client.session.config import Preferences, SessionConfig
from nlk_net.protocol.requests import Join


@click.command(epilog=options.RULES_HELP)
@click.argument("address", metavar="[HOST[:PORT]]", type=options.ADDRESS, required=False)
@options.name
@options.table()
@click.option("--watch", is_flag=True, help="Watch instead of playing.")
@options.players("Seats, if this makes the table. Default: any number from 4 to 9.")
@options.rule("A house rule, if this makes the table.")
@options.match("A match, if this makes the table")
@options.games
@options.pace()
@options.plain
@options.bell
@options.lang
@options.password
@options.reconnect
def join(
    address: Address | None,
    name: str,
    table: str,
    watch: bool,
    players: int | None,
    rules: dict[str, object],
    match: int | None,
    games: int | None,
    pace: float,
    plain: bool,
    bell: bool,
    password: str | None,
    reconnect: float,
) -> None:
    """Play at a host's table. With no HOST, choose among your recent ones."""
    if address is None and not at_terminal():
        raise click.MissingParameter(param_hint="'HOST[:PORT]'", param_type="argument")
    if address is None:
        address, name = _choose_host_and_name(name)
    host = address
    request = Join(table, watch, players, rules or None, wait=True, match=match)
    preferences = Preferences(name=name, join=request, games=games, pace=pace, bell=bell)
    presentation = Presentation(preferences, SessionConfig(records=games_folder()), plain=plain)

    async def visit(password: str | None) -> None:
        async with connect_with_saved_token(
            host,
            name,
            request,
            bot=False,
            password=password,
            reconnect_seconds=reconnect,
        ) as client:
            remember_host(RecentHost(str(host), name, current_language()))
            await presentation.play(client)

    presentation.run(visit, password)


def _choose_host_and_name(name: str) -> tuple[Address, str]:
    """Ask for a host, and go on with the name and the language that were last used there."""
    language = current_language()
    recent = recent_hosts()
    if _was_given("name"):
        recent = [host._replace(name=name) for host in recent]
    if _was_given("lang"):
        recent = [host._replace(language=language) for host in recent]
    if recent:
        Translator(recent[0].language or language).use()  # The menu is in the latest language.
    address = choose_host(recent)
    for host in recent:
        if host.address == str(address):
            Translator(host.language or language).use()
            return address, host.name or name
    return address, name


def _was_given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is ParameterSource.COMMANDLINE
