"""`nlk join`"""

from collections.abc import Awaitable, Callable

import click
import trio
from msgspec.structs import replace

from nlk_cli import options
from nlk_cli.help import Command
from nlk_cli.menu import at_terminal, choose_claim, choose_host, read_code
from nlk_cli.output import show_lines
from nlk_cli.presenting import Presentation
from nlk_client.connection.invitation import Invitation
from nlk_client.connection.saved_identity import connect_with_saved_token
from nlk_client.connection.sign_in import Claim
from nlk_client.errors import AwaitingOperator, NameHeld
from nlk_client.folders import games_folder
from nlk_client.i18n import Translator, current_language
from nlk_client.recent_hosts import RecentHost, recent_hosts, remember_host
from nlk_client.session.config import Preferences, Reach, SessionConfig

_SECONDS_BETWEEN_ASKS = 2


@click.command(
    cls=Command,
    examples=["nlk join host:7000", 'nlk join "https://cards.example.org/" --name Anna'],
    groups={
        "Who you are": "--name --code --password",
        "The table": "--table --watch --games",
        "If you make the table": "--players --rule --match",
        "Your terminal": "--lang --pace --plain --bell --reconnect",
    },
    epilog=options.RULES_HELP,
)
@click.argument("invitation", metavar="[HOST[:PORT]|LINK]", type=options.INVITATION, required=False)
@options.name
@click.option(
    "--code",
    type=options.Parsed("code", read_code),
    help="Become the account that has --name, by a code from another of its devices.",
)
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
    invitation: Invitation | None,
    name: str,
    code: str | None,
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
    """Play at a host's table, by its address or its link. With neither, choose a recent one."""
    if invitation is None and not at_terminal():
        raise click.MissingParameter(param_hint="'HOST[:PORT]|LINK'", param_type="argument")
    if invitation is None:
        invitation, name = _choose_host_and_name(name)
    elif invitation.host_key and not options.was_given("name"):
        name = _name_last_used(invitation.host_key) or name
    request = replace(
        options.table_for(invitation, table),
        watch=watch or invitation.watch,
        players=players,
        rules=rules or None,
        wait=True,
        match=match,
    )
    preferences = Preferences(name=name, join=request, games=games, pace=pace, bell=bell)
    presentation = Presentation(preferences, SessionConfig(records=games_folder()), plain=plain)
    claim = Claim(check=at_terminal(), code=code or "")
    password = options.password_for(invitation, password)
    keeps_seat = options.keeps_seat(invitation)

    async def play() -> None:
        async with connect_with_saved_token(
            invitation.endpoint,
            name,
            request,
            bot=False,
            password=password,
            reconnect_seconds=reconnect,
            claim=claim,
            keeps_seat=keeps_seat,
        ) as client:
            remember_host(RecentHost(invitation.text, name, current_language()))
            key = invitation.host_key if password == invitation.host_key else ""
            await presentation.play(client, Reach(address=str(invitation.endpoint), key=key))

    async def visit(offered: str | None) -> None:
        nonlocal password
        password = offered  # One that was typed at a prompt is not asked for again.
        await _once_approved(play)

    while True:
        try:
            presentation.run(visit, password)
            return
        except click.ClickException as error:
            if not (isinstance(error.__cause__, NameHeld) and at_terminal()):
                raise
            claim = choose_claim(name, error.__cause__)


async def _once_approved(play: Callable[[], Awaitable[None]]) -> None:
    """Play, but first wait for as long as the host's operator has not answered a request."""
    number = None
    while True:
        try:
            await play()
            return
        except AwaitingOperator as waiting:
            if waiting.number != number:
                number = waiting.number
                show_lines([str(waiting)])
        await trio.sleep(_SECONDS_BETWEEN_ASKS)


def _name_last_used(host_key: str) -> str | None:
    """Return the player's name at a shared host, whose address changes and whose key does not."""
    for host in recent_hosts():
        if f"#{host_key}" in host.address:
            return host.name
    return None


def _choose_host_and_name(name: str) -> tuple[Invitation, str]:
    """Ask for a host, and go on with the name and the language that were last used there."""
    language = current_language()
    recent = recent_hosts()
    if options.was_given("name"):
        recent = [host._replace(name=name) for host in recent]
    if options.was_given("lang"):
        recent = [host._replace(language=language) for host in recent]
    if recent:
        Translator(recent[0].language or language).use()  # The menu is in the latest language.
    invitation = choose_host(recent)
    for host in recent:
        if host.address == invitation.text:
            Translator(host.language or language).use()
            return invitation, host.name or name
    return invitation, name
