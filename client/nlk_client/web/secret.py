"""The secret with which a gateway encrypts its visitors' cookies."""

from pathlib import Path

from nlk_client.web.serving import CannotServe
from nlk_net.io.files import FileProblem
from nlk_net.io.secret_file import GATEWAY_FILE, load_secret


def gateway_secret(folder: Path) -> bytes:
    """Return the secret that is kept in a folder, making it on first use. Raises `CannotServe`."""
    try:
        return load_secret(folder / GATEWAY_FILE)
    except FileProblem as problem:
        raise CannotServe(
            f"{problem} If you delete it, a new one is made, "
            "and the page's visitors become new players."
        ) from None
