"""What an account can ask for to practise with: its finished games, and a text of its progress.

The ladder's games are public, so anybody may ask for one of those too.

The games are in the store, and the lobby never waits. So such a request only joins a queue here,
and the host answers it once a thread has read the store. The addresses take turns.
"""

from dataclasses import dataclass
from typing import TypeAlias

from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage
from nlk_net.protocol.framing import frame, wire_type
from nlk_net.protocol.replies import Games, KeptProgress, StoredGame
from nlk_net.sharing import FairQueue
from nlk_server.lobby.accounts import Accounts
from nlk_server.lobby.link import Link
from nlk_server.table.player import Player

NO_SUCH_GAME = "No stored game of yours, and none of the ladder, has that id."
_MOST_OPEN_LOOKUPS = 3  # A link may wait for this many answers at once.

Found: TypeAlias = Games | StoredGame | BadMessage


@dataclass(frozen=True, eq=False)
class Lookup:
    link: Link
    account: str | None  # It is None before `hello`.
    request: requests.ListGames | requests.GetGame

    def found_in_no_store(self) -> Found:
        return (
            Games(()) if isinstance(self.request, requests.ListGames) else BadMessage(NO_SUCH_GAME)
        )


class Practice:
    def __init__(self, accounts: Accounts) -> None:
        self.lookups: FairQueue[Lookup] = FairQueue()
        self._accounts = accounts

    def serve(
        self, link: Link, player: Player, request: requests.PracticeRequest, now: float
    ) -> None:
        """Raises `Refusal`."""
        if isinstance(request, requests.GetProgress):
            account = self._accounts.get(player.account)
            player.tell(KeptProgress(account.progress if account else ""))
        elif isinstance(request, requests.SetProgress):
            self._accounts.keep_progress(player, request.text, now)
        else:
            self.look_up(link, request)

    def look_up(self, link: Link, request: requests.ListGames | requests.GetGame) -> None:
        """Queue a request for the store. Raises `Refusal`."""
        if link.open_lookups >= _MOST_OPEN_LOOKUPS:
            raise BadMessage("Wait for the answers to your earlier requests for games.")
        link.open_lookups += 1
        account = link.player.account if link.player else None
        self.lookups.add(link.source, Lookup(link, account, request))

    def next_lookup(self) -> Lookup | None:
        while self.lookups:
            lookup = self.lookups.pop()
            if not lookup.link.closed:
                return lookup
        return None

    def answer(self, lookup: Lookup, found: Found) -> None:
        link = lookup.link
        link.open_lookups -= 1
        if link.closed:
            return
        if isinstance(found, BadMessage):
            link.refuse(found, wire_type(type(lookup.request)))
        else:
            link.send(frame(found))
