"""The file behind a host's gateway key, and behind the cookies of a gateway's visitors."""

import hmac
import os
from pathlib import Path

import click

from nlk_client.connection.account import load_secret

FILE = "gateway.json"


def gateway_secret(folder: Path) -> bytes:
    if secret := load_secret(folder / FILE):
        return secret
    raise click.ClickException(
        f"Cannot use {folder / FILE}. Make it readable, or delete it to have a new one made; "
        "the page's visitors then become new players."
    )


def gateway_key(secret: bytes) -> str:
    return hmac.digest(secret, b"gateway key", "sha256").hex()[:32]


def stored_key(folder: Path) -> str | None:
    """That of the host whose store is there."""
    secret = load_secret(folder / FILE) if os.path.isfile(folder / FILE) else None
    return gateway_key(secret) if secret else None
