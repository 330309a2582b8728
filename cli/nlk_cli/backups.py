"""`nlk admin backup` and `nlk admin restore`, and what they tell the operator."""

import signal
import sys
import time
from pathlib import Path

import click

from nlk_cli.running import terminate_on_hang_up
from nlk_cli.times import date_and_time, duration
from nlk_net.io.certificate import OWN_FILE
from nlk_net.io.secret_file import GATEWAY_FILE
from nlk_net.text import counted
from nlk_server.backup.archive import Manifest
from nlk_server.backup.checking import BackupError
from nlk_server.backup.making import make_backup
from nlk_server.backup.restoring import restore_backup
from nlk_server.store.copies import Contents

_NOT_HELD = (
    "It does not hold the host's options, its password, the files of --tls-cert and --tls-key, "
    "or the gateway.json of a separate `nlk web`."
)


def back_up(folder: Path, file: Path) -> None:
    _clean_up_on_signals()
    try:
        manifest, contents, older_kept_as = make_backup(folder, file)
    except BackupError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Wrote {file} from the store in {folder}, and checked it.")
    click.echo(_what_it_holds(manifest, contents))
    click.echo(_NOT_HELD)
    if older_kept_as:
        note = f"The older backup may have what this store lacks. It is now {older_kept_as}"
        click.echo(note, err=True)


def restore(file: Path, folder: Path) -> None:
    _clean_up_on_signals()
    try:
        restored = restore_backup(file, folder)
    except BackupError as error:
        raise click.ClickException(str(error)) from None
    manifest = restored.manifest
    age = duration(time.time() - manifest.date)
    click.echo(f"Restored {file} into {folder}.")
    click.echo(
        f"It goes back to {date_and_time(manifest.date)}, which is {age} ago. "
        "Any later games, accounts and bans are not in it."
    )
    click.echo(_what_it_holds(manifest, restored.contents))
    click.echo(_NOT_HELD)
    click.echo("If you have replaced the link's key or removed a device since, do that again.")
    click.echo("The coming deals have new secrets.")
    if restored.games_called_off:
        games = counted(restored.games_called_off, "game")
        click.echo(f"Called off {games} in phase one, since players may have seen the talon.")
    click.echo("Start the host on that folder, with the options that it had before.")


def _what_it_holds(manifest: Manifest, contents: Contents) -> str:
    parts = [
        counted(contents.accounts, "account"),
        counted(contents.finished_games, "finished game"),
        counted(contents.bans, "ban"),
        "the players and their tables",
    ]
    if GATEWAY_FILE in manifest.files:
        parts.append("the gateway's secret")
    if OWN_FILE in manifest.files:
        parts.append("the certificate of --tls")
    return f"It holds {', '.join(parts[:-1])}, and {parts[-1]}."


def _clean_up_on_signals() -> None:
    """Have SIGTERM end the command as Ctrl-C does, so that its temporary files are removed."""

    def end(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # `timeout` sends a second one at once.
        sys.exit(128 + number)

    signal.signal(signal.SIGTERM, end)
    terminate_on_hang_up()
