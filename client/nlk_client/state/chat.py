"""Which lines of chat a client has heard, so that a return repeats none of them."""

from collections import deque

from nlk_net.protocol.limits import MAX_RECENT_CHAT
from nlk_net.protocol.replies import RecentChat, Said

# Far more ids are kept than a host brings back lines, since muting a flooder removes lines from
# between those.
_IDS_KEPT = 10 * MAX_RECENT_CHAT


class HeardChat:
    def __init__(self) -> None:
        self._ids: deque[str] = deque(maxlen=_IDS_KEPT)

    def add(self, said: Said) -> None:
        if said.id is not None:
            self._ids.append(said.id)

    def catch_up(self, recent: RecentChat) -> list[Said]:
        """Return the lines that we had not heard, and count them as heard."""
        missed = []
        for line in recent.lines[-MAX_RECENT_CHAT:]:
            if line.id not in self._ids:
                self._ids.append(line.id)
                missed.append(Said(line.name, line.text, id=line.id))
        return missed
