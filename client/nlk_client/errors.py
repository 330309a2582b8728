"""What goes wrong between a client and its host."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from nlk_client.i18n import tr


class ClientError(Exception):
    """Play cannot go on. The message is one line that says why, and what to do."""

    code = ""  # that of the host's `error`, if it sent one

    def with_code(self, code: str) -> Self:
        self.code = code
        return self

    @classmethod
    def say(cls, text: str, /, **values: object) -> Self:
        return cls(tr(text, **values))


class Unreachable(ClientError):
    """Trying again later may work."""


class LinkLost(Unreachable):
    """The connection closed, broke or fell silent."""


class Garbled(ClientError):
    """The peer sent something that protocol.md does not allow."""


class PasswordNeeded(ClientError):
    """The host has a password, and it was not given."""


def garbled(detail: str) -> Garbled:
    """`detail` is for whoever wrote that host, and stays in English."""
    return Garbled.say("The host broke the protocol: {detail}", detail=detail)


@contextmanager
def ungrouped() -> Iterator[None]:
    """The first of a nursery's group of exceptions is raised alone."""
    try:
        yield
    except BaseExceptionGroup as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        raise error from error.__cause__
