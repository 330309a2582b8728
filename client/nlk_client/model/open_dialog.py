"""What the model remembers about the dialog that is open."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from nlk_client.i18n import Words
from nlk_net.protocol import requests
from nlk_net.protocol.framing import wire_type
from nlk_net.protocol.replies import (
    DeviceCode,
    Devices,
    Games,
    KeptProgress,
    Standings,
    TableInfo,
    Tables,
)
from nlk_net.protocol.requests import Request

_MOST_TABLES_LISTED = 500

Answer: TypeAlias = Tables | Standings | Devices | DeviceCode | Games | KeptProgress
# A dialog may wait for the answer to each of these requests, which has that type.
_ANSWERS: dict[type[Request], type[Answer]] = {
    requests.ListTables: Tables,
    requests.GetStandings: Standings,
    requests.ListDevices: Devices,
    requests.RemoveDevice: Devices,
    requests.GetDeviceCode: DeviceCode,
    requests.ListGames: Games,
    requests.GetProgress: KeptProgress,
}
LIST_REQUESTS = frozenset(map(wire_type, _ANSWERS))


@dataclass
class OpenDialog:
    """Which dialog is open, and what has come for it. `dialogs.build` makes its blocks."""

    name: str
    table: TableInfo  # The table stood so when the dialog was opened.
    asked_for: bool = True  # The result of a match opens by itself.
    problem: Words = ""
    lists: list[Answer] = field(default_factory=list)
    # These requests ask for the lists that have not come yet. Only the first has been sent.
    wanted: deque[Request] = field(default_factory=deque)

    def take(self, page: Answer) -> bool:
        """Keep a list that has come, and return whether it is the one that was asked for."""
        if not self.wanted or not _answers(page, self.wanted[0]):
            return False  # It was for a dialog that has been closed since.
        request = self.wanted.popleft()
        self.lists.append(page)
        if isinstance(page, Tables) and isinstance(request, requests.ListTables) and page.tables:
            listed = request.offset + len(page.tables)
            if listed < min(page.total, _MOST_TABLES_LISTED):
                self.wanted.append(requests.ListTables(listed))
        return True


@dataclass(frozen=True)
class Confirmation:
    """Something that cannot be undone, and so waits for the player's yes."""

    warning: Words
    label: Words  # It says what a yes does.
    proceed: Callable[[], None]


def _answers(page: Answer, request: Request) -> bool:
    """Return whether the page is the list that the request asked for."""
    if isinstance(request, requests.GetStandings):
        asked = (request.all_time, request.ladder)
        return isinstance(page, Standings) and (page.all_time, page.ladder) == asked
    return isinstance(page, _ANSWERS[type(request)])
