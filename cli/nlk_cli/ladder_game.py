"""A game of a host's ladder, fetched for a command that otherwise reads a saved game."""

import os
from datetime import datetime, timedelta

import click

from nlk_cli.running import run_client
from nlk_client.connection.fetching import fetch_ladder_game
from nlk_client.connection.invitation import Invitation
from nlk_client.errors import LinkNeeded, PasswordNeeded, garbled
from nlk_net.game.record import new_record
from nlk_net.protocol.limits import LADDER_TABLE, MAX_INTEGER


def download(game: str, host: str) -> bytes:
    """Return the game as the bytes of a watcher's record. `host` is an address or a link."""
    try:
        invitation = Invitation.parse(host)
    except ValueError as error:
        raise click.ClickException(str(error)) from None
    data = b""

    async def fetch(password: str | None) -> None:
        nonlocal data
        try:
            stored = await fetch_ladder_game(invitation.endpoint, game, password)
        except PasswordNeeded as error:
            if password is None and not isinstance(error, LinkNeeded):
                # The usual advice names an option that these commands do not have.
                raise PasswordNeeded.say("This host needs a password. Set NLK_PASSWORD.") from None
            raise
        if not stored.events:
            raise garbled("its game has no events")
        age = timedelta(seconds=min(max(0, stored.seconds_ago), MAX_INTEGER))
        ended_at = datetime.now().astimezone() - age
        data = new_record(stored.events, ended_at, LADDER_TABLE, stored.rules, seat=None).encode()

    run_client(fetch, invitation.host_key or os.environ.get("NLK_PASSWORD") or None)
    return data
