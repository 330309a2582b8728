"""Running a search without holding up the client."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias, TypeVar

import trio

from nlk_client.i18n import tr
from nlk_net.bots.search import COMPILING, Search, installed_search

T = TypeVar("T")


class SearchFailed(Exception):
    """The process that searches has died or hung. The session can go on, and ask again."""

    def __str__(self) -> str:
        return tr("The search failed. Try again.")


@dataclass(frozen=True)
class SearchProgress:
    """How far a long search has come."""

    share: float = 0  # This share of the work is done, from 0 to 1.
    compiling: bool = False  # It is true while the search waits to be compiled.

    def __str__(self) -> str:
        if self.compiling:
            return tr(COMPILING)
        return tr("Reviewing: {share}", share=f"{self.share:.0%}")


OnProgress: TypeAlias = Callable[[SearchProgress], None]


class Searcher(Protocol):
    """Where a session's hints and reviews are worked out."""

    search: Search

    async def run(self, function: Callable[..., T], *arguments: object) -> T:
        """Return `function(*arguments)`. They may be pickled, to run in another process.

        Raises what the function raises, or `SearchFailed`.
        """

    async def run_hint(self, function: Callable[..., T], *arguments: object) -> T:
        """Do as `run` does, for a short search that must not wait behind a long one."""

    async def prepare_hints(self) -> None:
        """Load the search where hints are worked out, so that the first is as quick as any."""


@dataclass
class ThreadSearcher:
    """A searcher that uses a thread, which suits a process that serves one player."""

    search: Search = field(default_factory=installed_search)

    async def run(self, function: Callable[..., T], *arguments: object) -> T:
        return await trio.to_thread.run_sync(function, *arguments, abandon_on_cancel=True)

    async def run_hint(self, function: Callable[..., T], *arguments: object) -> T:
        return await self.run(function, *arguments)

    async def prepare_hints(self) -> None:
        # Compiling would slow the screen for many seconds, for a hint that nobody may ask for.
        with suppress(ImportError):
            await self.run(self.search.load_if_cached)
