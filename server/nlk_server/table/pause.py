"""The owner's pause.

While a table is paused, its own time stands still at the moment when the pause began. Its clocks
are read and started by that time. When the pause ends, each of them is put off by as long as the
pause has lasted, so everybody has the time that they had before.
"""

import math

from nlk_server.table.records import PauseRecord


class Pause:
    __slots__ = ("_began_at", "by", "ends_at", "is_on")

    def __init__(self) -> None:
        self.is_on = False
        self.by: str | None = None  # Whoever paused is named here. It is None with no pause.
        self.ends_at = math.inf
        self._began_at = math.inf

    def table_time(self, now: float) -> float:
        """Return the time that the table's clocks show."""
        return min(now, self._began_at)

    def begin(self, by: str, seconds: float, now: float) -> None:
        """Begin a pause, or give the one that is on a new end."""
        self.is_on = True
        self.by = by
        self.ends_at = now + seconds
        self._began_at = self.table_time(now)

    def end(self, now: float) -> float:
        """End the pause, and return how many seconds it has lasted."""
        seconds = now - self.table_time(now)
        self.is_on = False
        self.by = None
        self.ends_at = math.inf
        self._began_at = math.inf
        return seconds

    def to_record(self, offset: float) -> PauseRecord | None:
        if self.by is None:
            return None
        return PauseRecord(self.by, self.ends_at + offset)

    def restore(self, record: PauseRecord | None, now: float, offset: float) -> None:
        """Restore a stored pause.

        It ends when it was meant to, so the host's downtime is part of it.
        """
        if record:
            self.begin(record.by, record.ends_at - offset - now, now)
