"""What goes wrong between a client and its host."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from nlk_client.i18n import tr


class ClientError(Exception):
    """Play cannot go on. The message is one line that says why, and what to do."""

    code = ""  # If the host sent an `error` message, its code is kept here.
    refused_request: str | None = None  # The message may also name the request that it answers.

    def with_code(self, code: str) -> Self:
        self.code = code
        return self

    @classmethod
    def say(cls, text: str, /, **values: object) -> Self:
        """Return an error whose message is `text`, translated and filled in."""
        return cls(tr(text, **values))


class Unreachable(ClientError):
    """The host cannot be reached now, but trying again later may work."""


class LinkLost(Unreachable):
    """The connection closed, broke or fell silent."""


class Garbled(ClientError):
    """The peer sent something that protocol.md does not allow."""


class PasswordNeeded(ClientError):
    """The host has a password, and it was not given."""

    takes_password = True


class LinkNeeded(PasswordNeeded):
    """The host is shared, and was not given the key from its link."""

    takes_password = False  # It is true if the host has a password too.


class NameHeld(ClientError):
    """An account has the name that was asked for, and this device is not one of its devices yet."""


class AwaitingOperator(ClientError):
    """The host's operator has been asked for an account. Signing in again shows their answer."""

    number = 0  # The operator sees it too.


def garbled(detail: str) -> Garbled:
    """Return the error for a broken protocol. `detail` is in English, for the host's author."""
    return Garbled.say("The host broke the protocol: {detail}", detail=detail)


@contextmanager
def ungrouped() -> Iterator[None]:
    """Raise a nursery's exception by itself, so that a plain `except` can catch it.

    Several tasks may fail at once. A `ClientError` then gives way to any other exception, which is
    either its cause or a bug. Of several exceptions of one class the first is raised, as when each
    copy of a bot fails in the same way. Exceptions of different classes stay in their group. One
    that is not raised is named in a note, which a traceback shows.
    """
    try:
        yield
    except BaseExceptionGroup as group:
        errors = list(_leaves(group))
        others = [error for error in errors if not isinstance(error, ClientError)]
        if len({type(error) for error in others}) > 1:
            raise
        chosen = others[0] if others else errors[0]
        for error in errors:
            if error is not chosen:
                chosen.add_note(f"At the same time, another task raised {error!r}")
        raise chosen from chosen.__cause__


def _leaves(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from _leaves(member)
    else:
        yield error
