"""`nlk admin`"""

from pathlib import Path

import click
import msgspec

from nlk_cli.help import Command
from nlk_cli.output import output_style
from nlk_cli.running import run
from nlk_cli.status.report import HostReport, from_rows
from nlk_client.connection.address import Address
from nlk_client.connection.fetching import fetch_pages
from nlk_client.errors import ClientError, Garbled, PasswordNeeded
from nlk_client.folders import host_folder
from nlk_net.io.files import FileProblem, Missing, Unreadable
from nlk_net.io.secret_file import stored_gateway_key
from nlk_net.protocol.errors import Code
from nlk_net.protocol.limits import DEFAULT_PORT
from nlk_net.protocol.replies import Listing
from nlk_net.protocol.requests import Admin
from nlk_net.text import counted, harmless
from nlk_server.admin_file import AdminFile, read_admin_file

_LONGEST_NAME = 128
_LONGEST_PATH = 4096

# The actions that list something, with the headings of their columns.
_HEADINGS = {
    "players": ("Name", "Kind", "Address", "Table", "State"),
    "tables": ("Table", "State", "Game", "Owner", "House rules", "Players"),
    "bans": ("Address",),
    "requests": ("Number", "Name", "Address"),
}
# The actions that need a target, with what it is.
_TARGETS = {
    "kick": "NAME",
    "ban": "ADDRESS",
    "unban": "ADDRESS",
    "close": "TABLE",
    "release": "NAME",
    "sign-in": "NAME",
    "approve": "NUMBER",
    "deny": "NUMBER",
    "export": "FOLDER",
    "backup": "FILE",
    "restore": "FILE",
}


@click.command(cls=Command, examples=["nlk admin status", "nlk admin backup club.zip"])
@click.argument(
    "action",
    type=click.Choice(["status", *_HEADINGS, *_TARGETS, "link", "new-link", "gateway-key"]),
    metavar="ACTION",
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
@click.option("--json", "as_json", is_flag=True, help="Print the status as JSON.")
def admin(action: str, target: str | None, port: int, data: Path | None, as_json: bool) -> None:
    """Manage a host that you run on this machine.

    \b
    status                  Show how the host is. It is an error if it is down or unwell.
    players, tables, bans   List them.
    kick NAME               Remove a player from their table.
    ban ADDRESS             Disconnect and refuse an address, or a player's by NAME.
    unban ADDRESS           Let it in again.
    close TABLE             End a table. Its game counts for nobody.
    release NAME            Free a name. Its account keeps its results.
    link                    Print the links for friends, the best first.
    new-link                Replace the key of --share. Those who are inside can still return.
    sign-in NAME            Print a code that signs a player in on a new device.
    requests                List who asks for their account.
    approve, deny NUMBER    Answer such a request.
    export FOLDER           Write the finished games as records. The host need not run.
    backup FILE             Write all that players need to one file. The host need not run.
    restore FILE            Put a backup into an empty --data folder.
    gateway-key             Print the key for `nlk web --key`.
    """
    target = target or ""
    _check_target(action, target)
    if as_json and action != "status":
        raise click.UsageError("--json is only for `nlk admin status`.")
    folder = data or host_folder(port)
    if action == "status":
        _status(folder, as_json=as_json)
    elif action == "export":
        _export(folder, Path(target))
    elif action in ("backup", "restore"):
        _back_up_or_restore(action, folder, Path(target))
    elif action == "gateway-key":
        click.echo(_gateway_key(folder))
    else:
        rows = _ask_host(folder, action, harmless(target))
        if action in _HEADINGS:
            rows.insert(0, _HEADINGS[action])
        click.echo("\n".join(output_style().columns(rows, indent="")))


def _check_target(action: str, target: str) -> None:
    if action not in _TARGETS:
        if target:
            raise click.UsageError(f"Write: nlk admin {action}.")
        return
    longest = _LONGEST_PATH if _TARGETS[action] in ("FILE", "FOLDER") else _LONGEST_NAME
    if not 0 < len(target) <= longest:
        raise click.UsageError(f"Write: nlk admin {action} {_TARGETS[action]}.")


def _gateway_key(folder: Path) -> str:
    try:
        return stored_gateway_key(folder)
    except Missing:
        advice = (
            f"No host has left a key in {folder}. Start it once, and give its --port or --data."
        )
    except FileProblem as problem:
        advice = str(problem)
    raise click.ClickException(advice)


def _running_host(folder: Path) -> AdminFile:
    try:
        return read_admin_file(folder)
    except Missing:
        advice = (
            f"No host is running on the store in {folder}. Give the host's --data if it was "
            "started with one, or else its --port."
        )
    except Unreadable:
        advice = f"Only the owner of {folder} can manage its host. Run this as that user."
    except FileProblem as problem:
        advice = str(problem)
    raise click.ClickException(advice)


def _ask_host(folder: Path, action: str, target: str = "") -> list[tuple[str, ...]]:
    """Return the rows with which the host on this folder answers."""
    host = _running_host(folder)
    try:
        address = Address.parse(host.address)
    except ValueError as error:
        raise click.ClickException(f"The host's admin.json is damaged: {error}") from None
    rows: list[tuple[str, ...]] = []

    def request(offset: int) -> Admin:
        return Admin(host.token, action, target, offset)

    async def ask() -> None:
        for page in await fetch_pages(address, request, Listing, None):
            rows.extend(page.rows)

    try:
        run(ask)
    except ClientError as error:
        raise click.ClickException(_explain(error, action, folder, address)) from None
    return rows


def _explain(error: ClientError, action: str, folder: Path, address: Address) -> str:
    if error.code == Code.BAD_MESSAGE and action == "status":
        return "The host runs an older nlk, which has no status. Restart it with this one."
    if isinstance(error, Garbled):
        return str(error)
    # A host that was killed leaves its admin.json, and another host may have taken its port since.
    if not error.code or isinstance(error, PasswordNeeded):
        return (
            f"The host of {folder} does not answer at {address}. It has died or hangs: "
            "look at its log, and start it again."
        )
    return str(error)


def _status(folder: Path, *, as_json: bool) -> None:
    from nlk_cli.status import showing  # It imports psutil, which is slow.

    try:
        report = _hosts_report(folder)
    except click.ClickException as error:
        if as_json:
            showing.show_no_answer(error.message)
        raise
    showing.show_status(report, as_json=as_json)


def _hosts_report(folder: Path) -> HostReport:
    try:
        return from_rows(_ask_host(folder, "status"))
    except msgspec.ValidationError as error:
        raise click.ClickException(f"The host's status cannot be read: {error}.") from None


def _back_up_or_restore(action: str, folder: Path, file: Path) -> None:
    from nlk_cli import backups  # It imports the store, which is slow.

    if action == "backup":
        backups.back_up(folder, file)
    else:
        backups.restore(file, folder)


def _export(store: Path, folder: Path) -> None:
    # The store needs most of the host, which is slow to import and of no use to the other actions.
    from nlk_server.store.errors import StoreError
    from nlk_server.store.export import Incomplete, finished_games
    from nlk_server.store.folder import store_files

    if not store_files(store):
        raise click.ClickException(
            f"There is no store in {store}. Give the host's --port or its --data."
        )
    folder.mkdir(parents=True, exist_ok=True)
    written = 0
    damage = None
    try:
        for name, record in finished_games(store):
            (folder / name).write_bytes(record)
            written += 1
    except Incomplete as error:
        damage = str(error)
    except StoreError as error:
        raise click.ClickException(str(error)) from None
    games = counted(written, "game")
    click.echo(f"Wrote {games} to {folder}. `nlk replay FILE` shows one.")
    if damage:
        raise click.ClickException(damage)
