"""A gateway's secret, as the commands need it."""

from pathlib import Path

import click

from nlk_net.io.files import FileProblem
from nlk_net.io.secret_file import GATEWAY_FILE, gateway_key, load_secret, read_secret


def gateway_secret(folder: Path) -> bytes:
    """Return the secret that is kept in a folder, making it on first use."""
    try:
        return load_secret(folder / GATEWAY_FILE)
    except FileProblem as problem:
        raise click.ClickException(
            f"{problem} If you delete it, a new one is made, "
            "and the page's visitors become new players."
        ) from None


def stored_key(folder: Path) -> str:
    """Return the gateway key of the host whose store is in a folder. Raises `FileProblem`."""
    return gateway_key(read_secret(folder / GATEWAY_FILE))
