"""What a running host says of itself, and how that travels as the rows of a `listing`."""

from collections.abc import Iterable, Sequence

import msgspec


class HostReport(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A host's report. A newer command may ask this host, so add only fields with defaults."""

    version: str
    pid: int
    uptime_seconds: int
    players: int  # So many are connected, including bots and watchers.
    players_away: int
    tables: int
    running_games: int

    store_bytes: int
    checkpoint_date: float  # It is in Unix time.
    finished_games: int
    dropped_games: int
    store_trouble: str | None = None

    web: bool  # The host was started with --web. Without it, the fields below mean nothing.
    gateway_pid: int | None = None  # It is None while no gateway serves.
    gateway_silent_seconds: int = 0
    gateway_restarts: int = 0
    gateway_trouble: str | None = None

    shared: bool = False
    tunnel_address: str | None = None  # It is None while no tunnel is open.
    tunnel_trouble: str | None = None


def to_rows(report: HostReport) -> list[tuple[str, str]]:
    return [(name, str(value)) for name, value in msgspec.to_builtins(report).items()]


def from_rows(rows: Iterable[Sequence[str]]) -> HostReport:
    """Return the report in these rows, skipping unknown names. Raises `ValidationError`."""
    fields = {row[0]: row[1] for row in rows if len(row) == 2}
    return msgspec.convert(fields, HostReport, strict=False)
