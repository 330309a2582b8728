"""How much a table has been used. A full host closes the table that would be missed least."""

from dataclasses import dataclass

from nlk_net.sharing import LOOPBACK


@dataclass(slots=True)
class Usage:
    source: str = LOOPBACK  # the address of whoever made the table
    seconds: float = 0  # that clients have spent connected at it, added up
    connected: int = 0
    since: float = 0  # when `connected` last changed

    def count(self, connected: int, now: float) -> None:
        if connected != self.connected:
            self.seconds += self.connected * (now - self.since)
            self.connected, self.since = connected, now
