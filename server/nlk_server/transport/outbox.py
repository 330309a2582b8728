"""Commit, then send. Every message that tells of a change goes out this way.

A client must never hear of something that a crash could undo. So the code that serves a request
sends nothing. It only queues bytes on the connections, and notes its changes in the journal.

`flush` runs after all the requests that were ready. It commits what they changed, all or nothing,
and only then gives each connection one send for all that they caused. The busier the host is, the
more moves share one write to the disk and one send.

A send is the dearest part of a move. Where bots play faster than anybody can follow, the seats that
only listen are therefore *held*. They are sent several moves at once, with their next prompt or at
the next `release`.
"""

from collections.abc import Callable
from typing import Protocol


class Queued(Protocol):
    """A connection with bytes that wait for the commit."""

    def flush(self) -> None: ...

    def discard(self) -> None: ...


class Outbox:
    """The connections that have bytes queued.

    `wake` is called when there is something to flush, and `on_hold` when there is something to
    release.
    """

    def __init__(
        self, commit: Callable[[], None], wake: Callable[[], None], on_hold: Callable[[], None]
    ) -> None:
        self._commit = commit
        self._wake = wake
        self._on_hold = on_hold
        # These two are dictionaries because a set would not keep the order.
        self._waiting: dict[Queued, None] = {}
        self._held: dict[Queued, None] = {}

    def add(self, connection: Queued) -> None:
        if not self._waiting:
            self._wake()
        self._waiting[connection] = None

    def hold(self, connection: Queued) -> None:
        if not self._held:
            self._on_hold()
        self._held[connection] = None

    def release(self) -> None:
        """Have the next `flush` send all that is held."""
        self._waiting.update(self._held)
        self._held.clear()

    def flush(self) -> None:
        """Commit, and then send what was queued. If the commit raises, that is never sent."""
        waiting, self._waiting = self._waiting, {}
        try:
            self._commit()
        except BaseException:
            for connection in (*waiting, *self._held):
                connection.discard()
            raise
        for connection in waiting:
            self._held.pop(connection, None)
            connection.flush()
