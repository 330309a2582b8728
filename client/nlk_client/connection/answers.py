"""The host's answers in a first exchange, where a refusal ends the attempt."""

from typing import TypeVar

from nlk_client.connection.wire import Wire
from nlk_client.errors import (
    AwaitingOperator,
    ClientError,
    LinkNeeded,
    NameHeld,
    PasswordNeeded,
    Unreachable,
)
from nlk_client.i18n import tr
from nlk_client.text.host_errors import error_text
from nlk_net.protocol.errors import FATAL, Code, Needs
from nlk_net.protocol.replies import Asked, Error, Reply

# After these errors the host hangs up, but connecting again may work.
TEMPORARY = frozenset(
    {Code.HOST_STOPPING, Code.SILENT, Code.TOO_MANY_CONNECTIONS, Code.TOO_MANY_MESSAGES}
)
R = TypeVar("R", bound=Reply)


def no_password() -> PasswordNeeded:
    """Return the error for a host that asks for a password when we have none."""
    return PasswordNeeded.say("This host needs a password. Give --password or set NLK_PASSWORD.")


async def wait_for(kind: type[R], wire: Wire) -> R:
    """Return the next message of one kind, and drop those before it."""
    while True:
        reply = await receive_answer(wire)
        if isinstance(reply, kind):
            return reply


async def receive_answer(wire: Wire) -> Reply:
    """Return the next message, but raise `ClientError` if it refuses us or our request."""
    reply = await wire.receive()
    match reply:
        case Error(Code.WRONG_PASSWORD, needs=str(needs)):
            raise _not_invited(takes_password=needs == Needs.LINK_OR_PASSWORD)
        case Error(Code.NAME_HELD | Code.WRONG_CODE | Code.SIGN_IN_REFUSED):
            raise NameHeld(error_text(reply)).with_code(reply.code)
        case Asked(number):
            waiting = AwaitingOperator.say(
                "Tell whoever runs the host the number {number}. They see it too, and then let "
                "you in.",
                number=number,
            )
            waiting.number = number
            raise waiting
        case Error(Code.WRONG_PASSWORD):
            raise PasswordNeeded(error_text(reply)).with_code(reply.code)
        case Error(Code.TABLE_FULL):
            raise ClientError.say(
                "That table is full. Open another with --table NAME, or watch with "
                "`nlk join --watch`."
            ).with_code(reply.code)
        case Error(code) if code in TEMPORARY:
            error = Unreachable(error_text(reply)).with_code(code)
            error.refused_request = reply.re
            raise error
        case Error(code, re=refused_request) if refused_request or code in FATAL:
            raise ClientError(error_text(reply)).with_code(code)
    return reply


def _not_invited(*, takes_password: bool) -> LinkNeeded:
    text = tr(
        "This game is by invitation, and your link is incomplete or has been replaced. Ask for "
        "the whole link."
    )
    if takes_password:
        text += " " + tr("The host's password works too.")
    error = LinkNeeded(text).with_code(Code.WRONG_PASSWORD)
    error.takes_password = takes_password
    return error
