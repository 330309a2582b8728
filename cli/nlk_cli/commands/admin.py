"""`nlk admin`"""

import sys
from pathlib import Path

import click

from nlk_net.protocol.limits import DEFAULT_PORT

_HEADINGS = {
    "players": ("Name", "Kind", "Address", "Table", "State"),
    "tables": ("Table", "State", "Game", "Owner", "House rules", "Players"),
    "bans": ("Address",),
}
_TARGETS = {
    "kick": "NAME",
    "ban": "ADDRESS",
    "unban": "ADDRESS",
    "close": "TABLE",
    "release": "NAME",
    "export": "FOLDER",
}


@click.command()
@click.argument(
    "action", type=click.Choice([*_HEADINGS, *_TARGETS, "gateway-key"]), metavar="ACTION"
)
@click.argument("target", required=False)
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="PORT",
    default=DEFAULT_PORT,
    help="The host's --port.",
)
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The host's --data.",
)
def admin(action: str, target: str | None, port: int, data: Path | None) -> None:
    """Manage a host that you run on this machine.

    \b
    players, tables, bans   List them.
    kick NAME               Remove a player from their table.
    ban ADDRESS             Disconnect and refuse an address, or a player's by NAME.
    unban ADDRESS           Let it in again.
    close TABLE             End a table. Its game counts for nobody.
    release NAME            Free a name. Its account keeps its results.
    export FOLDER           Write the finished games as records. The host need not run.
    gateway-key             Print the key for `nlk web --key`.
    """
    if bool(target) != (action in _TARGETS) or len(target or "") > (
        4096 if action == "export" else 128
    ):
        raise click.UsageError(
            f"Write: nlk admin {action} {_TARGETS.get(action, '')}".strip() + "."
        )

    from nlk_cli.admin_file import read_admin_file, store_folder
    from nlk_cli.gateway_secret import stored_key
    from nlk_cli.running import run_client
    from nlk_client import Address
    from nlk_client.connection.handshake import fetch_pages
    from nlk_client.text.style import Style
    from nlk_net.io.files import FileProblem, Missing
    from nlk_net.protocol.replies import Listing
    from nlk_net.protocol.requests import Admin
    from nlk_net.text import harmless

    folder, style = store_folder(data, port), Style(sys.stdout.encoding)
    if action == "export":
        _export(folder, Path(target or ""))
        return
    if action == "gateway-key":
        try:
            click.echo(stored_key(folder))
        except Missing:
            raise click.ClickException(
                f"No host has left a key in {folder}. Start it once, and give its --port or --data."
            ) from None
        except FileProblem as problem:
            raise click.ClickException(str(problem)) from None
        return
    host = read_admin_file(folder)

    async def ask(_password: str | None) -> None:
        def request(offset: int) -> Admin:
            return Admin(host.token, action, harmless(target or ""), offset)

        pages = await fetch_pages(Address.parse(host.address), request, Listing, None)
        rows = [row for page in pages for row in page.rows]
        click.echo(
            "\n".join(
                style.columns([_HEADINGS[action], *rows] if action in _HEADINGS else rows, "")
            )
        )

    run_client(ask, None)


def _export(store: Path, folder: Path) -> None:
    from nlk_server.store.export import finished_games
    from nlk_server.store.store import STORE_FILE, StoreError

    if not (store / STORE_FILE).exists():
        raise click.ClickException(
            f"There is no store in {store}. Give the host's --port or its --data."
        )
    folder.mkdir(parents=True, exist_ok=True)
    games = 0
    try:
        for name, record in finished_games(store):
            (folder / name).write_bytes(record)
            games += 1
    except StoreError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Wrote {games} game{'s' * (games != 1)} to {folder}. `nlk replay FILE` shows one.")
