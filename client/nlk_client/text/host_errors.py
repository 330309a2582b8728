"""The host's errors in the player's language. The host itself speaks only English."""

from nlk_client.i18n import Phrase, current_language, later, tr
from nlk_net.protocol.errors import Code
from nlk_net.protocol.limits import REVISION
from nlk_net.protocol.replies import Error, Welcome
from nlk_net.text import mark

OLDER_HOST = mark(
    "This host's nlk is older than yours, so some things may not work. "
    "Ask whoever runs it to upgrade."
)
NO_PRIVATE_TABLES = mark("This host's nlk is too old for private tables.")
_BY_CODE: dict[str, str] = {
    Code.WRONG_PASSWORD: mark("That is not this host's password."),
    Code.BAD_NAME: mark("The host does not accept that name."),
    Code.REPLACED: mark("You have joined again from somewhere else."),
    Code.TLS_REQUIRED: mark("This host uses TLS. Join with the whole address that it printed."),
    Code.TOO_MANY_CONNECTIONS: mark("The host has too many connections. Try again later."),
    Code.TOO_MANY_GUESSES: mark("Too many wrong passwords. Wait a minute."),
    Code.TOO_MANY_MESSAGES: mark("You sent too many messages."),
    Code.SILENT: mark("The host heard nothing from you for too long."),
    Code.HOST_STOPPING: mark("The host was shut down."),
    Code.HOST_ERROR: mark("The host failed on your request."),
    Code.BAD_PROOF: mark(
        "The host did not accept your account. Something may stand between you and it."
    ),
    Code.BAD_KEY: mark("That is not this host's gateway key."),
    Code.BANNED: mark("Your address is banned from this host."),
    Code.NAME_HELD: mark("Somebody has played here under that name."),
    Code.WRONG_CODE: mark(
        "That code is wrong, is for another name, or has ended. Check it, or get a new one."
    ),
    Code.SIGN_IN_REFUSED: mark(
        "You were not let in. The answer was no, or no absent player has that name. A code from "
        "whoever runs the host works at any time."
    ),
    Code.NOT_OWNER: mark("Only the table's owner can do that."),
    Code.KICKED: mark("You were removed from this table. Join another, or try later."),
    Code.MUTED: mark("Not sent: the table's owner has muted you."),
    Code.NO_EXPERT: mark(
        'This host has no expert. Whoever runs it can add one with: pip install ".[fast]"'
    ),
    Code.TABLE_FULL: mark("All the seats are taken."),
    Code.TOO_MANY_TABLES: mark("The host can make no more tables. Join one, or try later."),
    Code.TOO_MANY_WATCHERS: mark("That table takes no more watchers."),
    Code.TOO_MUCH_CHAT: mark("Not sent: wait a second between lines."),
    Code.TIMEOUT: mark("Your time ran out, so the host has moved for you."),
}
# Where the code says too little, the type of the request tells what went wrong.
_BY_REFUSED_REQUEST = {
    "kick": mark("Nobody else at this table has that name."),
    "admit": mark("Nobody with that name waits or was removed by the owner."),
    "mute": mark("Nobody else at this table has that name."),
    "admin": mark("No request has that number."),
    "start": mark("A game is on, and that works only between games."),
    "add_bot": mark("Only a seated player can add a bot, between games."),
    "remove_bot": mark("Only a seated player can remove a bot, between games, if there is one."),
    "configure": mark(
        "Only a seated player can change the table, between games, and all who sit must still fit."
    ),
}


def advice_on_host(welcome: Welcome) -> Phrase | None:
    """Return the advice to upgrade a host that is older than this client, or else None."""
    return later(OLDER_HOST) if welcome.revision < REVISION else None


def error_text(error: Error) -> str:
    """Return an error in the player's language, or the host's words if we have none for it."""
    if current_language() == "en":
        return error.message  # The host's own words are the most exact.
    if error.code in _BY_CODE:
        return tr(_BY_CODE[error.code])
    if error.re in _BY_REFUSED_REQUEST:
        return tr(_BY_REFUSED_REQUEST[error.re])
    return error.message
