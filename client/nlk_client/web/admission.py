"""Whom the gateway has room for.

There is a limit on visitors, in all and from one address. A newcomer past it is told so. But a
player who has a seat must be able to return, although newcomers may have filled the gateway while
they were away, or just after it was restarted. So past each limit lies a reserve of the same size,
which only they may use. The gateway remembers nobody, so it is the host that says who has a seat.

A visitor whose visit is still running needs no room, since their new visit takes its place.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import trio

from nlk_client.errors import ClientError, Unreachable
from nlk_net.protocol.errors import Code
from nlk_net.sharing import LOOPBACK, RateLimits

MAX_VISITS = 500  # With so many playing on one core, a tap's p99 was measured under 100 ms.
MAX_VISITS_PER_ADDRESS = 64
WITH_RESERVE = 2  # With its reserve, a limit is this many times as large.


class Admission:
    """It counts the visits, and the attempts to enter."""

    def __init__(self) -> None:
        self.visits = 0
        self._by_source: Counter[str] = Counter()
        self._entries_by_visitor = RateLimits(burst=30, per_second=2)
        self._entries_by_source = RateLimits(burst=120, per_second=10)

    def count_entry(self, secret: str, source: str, *, returning: bool) -> None:
        """Count an attempt to enter. Raises `Unreachable` if they come too often.

        Those who return are counted apart, so that a flood of newcomers does not keep them out.
        """
        now = trio.current_time()
        if not self._entries_by_visitor[secret].spend(1, now):
            raise too_often()
        if source != LOOPBACK and not self._entries_by_source[source, returning].spend(1, now):
            raise too_often()

    def refusal_of_newcomer(self, source: str) -> ClientError | None:
        """Return what to tell a newcomer from this source, or None if there is room for them."""
        if self.visits >= MAX_VISITS:
            return ClientError.say("This site is full. Try again in a few minutes.")
        if source != LOOPBACK and self._by_source[source] >= MAX_VISITS_PER_ADDRESS:
            return ClientError.say(
                "Too many people are here from your network. Try again in a few minutes."
            )
        return None

    def check_reserve(self, source: str, *, replacing: bool) -> None:
        """Raise `Unreachable` if even the reserve is full. The page then keeps on trying."""
        is_full = not replacing and self.visits >= WITH_RESERVE * MAX_VISITS
        most_from_source = WITH_RESERVE * MAX_VISITS_PER_ADDRESS
        if is_full or (source != LOOPBACK and self._by_source[source] >= most_from_source):
            error = Unreachable.say("This site is full. Try again in a few minutes.")
            raise error.with_code(Code.TOO_MANY_CONNECTIONS)

    @contextmanager
    def counting_visit(self, source: str) -> Iterator[None]:
        self.visits += 1
        self._by_source[source] += 1
        try:
            yield
        finally:
            self.visits -= 1
            self._by_source[source] -= 1
            if self._by_source[source] == 0:
                del self._by_source[source]


def too_often() -> Unreachable:
    return Unreachable.say("You sent too many messages.").with_code(Code.TOO_MANY_MESSAGES)
