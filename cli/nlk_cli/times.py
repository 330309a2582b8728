"""Dates and lengths of time in English, for the host's operator."""

from datetime import UTC, datetime

from nlk_net.text import counted


def duration(seconds: float) -> str:
    """Return a length of time in its two largest units, as in "3 days 4 hours"."""
    minutes, seconds = divmod(max(0, int(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{counted(days, 'day')} {counted(hours, 'hour')}"
    if hours:
        return f"{counted(hours, 'hour')} {counted(minutes, 'minute')}"
    if minutes:
        return f"{counted(minutes, 'minute')} {counted(seconds, 'second')}"
    return counted(seconds, "second")


def date_and_time(unix_time: float) -> str:
    """Return a moment in this machine's time zone."""
    return f"{datetime.fromtimestamp(unix_time, UTC).astimezone():%Y-%m-%d %H:%M:%S %z}"
