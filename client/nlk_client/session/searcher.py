"""Running a search without holding up the client."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias, TypeVar

import trio

from nlk_client.i18n import tr
from nlk_net.bots.search import COMPILING, Search, installed_search

T = TypeVar("T")


@dataclass(frozen=True)
class SearchProgress:
    """How far a long search has come."""

    share: float = 0  # of the work that is done, from 0 to 1
    compiling: bool = False  # whether it is waiting for the search to be compiled

    def __str__(self) -> str:
        if self.compiling:
            return tr(COMPILING)
        return tr("Reviewing: {share}", share=f"{self.share:.0%}")


OnProgress: TypeAlias = Callable[[SearchProgress], None]


class Searcher(Protocol):
    """Where a session's hints and reviews are worked out."""

    search: Search

    async def run(self, function: Callable[..., T], *arguments: object) -> T:
        """Return `function(*arguments)`. They may be pickled, to run in another process."""


@dataclass
class ThreadSearcher:
    """Searches in a thread, which suits a process that serves one player."""

    search: Search = field(default_factory=installed_search)

    async def run(self, function: Callable[..., T], *arguments: object) -> T:
        return await trio.to_thread.run_sync(function, *arguments, abandon_on_cancel=True)


@dataclass
class ProcessSearcher:
    """Searches in another process, since a thread would slow down the other sessions here."""

    search: Search = field(default_factory=installed_search)

    async def run(self, function: Callable[..., T], *arguments: object) -> T:
        import anyio.to_process

        anyio.to_process.current_default_process_limiter().total_tokens = 1
        return await anyio.to_process.run_sync(function, *arguments)
