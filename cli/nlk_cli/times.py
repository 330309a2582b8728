"""Dates and lengths of time in English, for the host's operator."""

from datetime import UTC, datetime

from nlk_server.store.wording import count_of


def duration(seconds: float) -> str:
    """Return a length of time in its two largest units, as in "3 days 4 hours"."""
    minutes, seconds = divmod(max(0, int(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{count_of(days, 'day')} {count_of(hours, 'hour')}"
    if hours:
        return f"{count_of(hours, 'hour')} {count_of(minutes, 'minute')}"
    if minutes:
        return f"{count_of(minutes, 'minute')} {count_of(seconds, 'second')}"
    return count_of(seconds, "second")


def date_and_time(unix_time: float) -> str:
    """Return a moment in this machine's time zone."""
    return f"{datetime.fromtimestamp(unix_time, UTC).astimezone():%Y-%m-%d %H:%M:%S %z}"
