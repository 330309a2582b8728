"""How much a table has been used. A full host closes the table that would be missed least."""

from dataclasses import dataclass

from nlk_server.table.records import TableRecord


@dataclass(slots=True)
class Usage:
    source: str  # The table was made from this address.
    ever_joined: bool = False
    seconds: float = 0  # It adds up the time that clients have spent connected at the table.
    connected: int = 0
    since: float = 0  # `connected` last changed at this time.

    def count(self, connected: int, now: float) -> None:
        """Note how many clients are connected from now on."""
        if connected != self.connected:
            self.seconds += self.connected * (now - self.since)
            self.connected = connected
            self.since = now

    def put_off(self, seconds: float, now: float) -> None:
        """Leave a pause out of the time for which the table has been empty."""
        if not self.connected:
            self.since = min(now, self.since + seconds)

    def restore(self, record: TableRecord, now: float) -> None:
        self.ever_joined = True
        self.seconds = record.seconds_used
        self.since = now
