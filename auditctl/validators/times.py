"""Dates and times, as whole nanoseconds since 1970 so that nothing is rounded."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

SECOND = 10**9
MILLISECOND = 10**6
DAY = 86400 * SECOND
CLOCK = r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d"

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@lru_cache(maxsize=256)
def is_date(text: str) -> bool:
    """For text of the form YYYY-MM-DD: whether that day exists."""
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True


def nanoseconds(moment: datetime | date) -> int:
    """Return a date or time as nanoseconds since 1970.

    A date is its first moment, and a time without a zone is in UTC.
    """
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1) * 1000


def parse_time(text: str, *, needs_zone: bool = False) -> int:
    """Parse an ISO 8601 date or time, with up to nine digits of fraction, or raise ValueError."""
    moment = datetime.fromisoformat(text.upper())
    if needs_zone and moment.tzinfo is None:
        raise ValueError("no time zone")
    beyond = re.search(r"[.,][0-9]{6}([0-9]{1,3})", text)
    return nanoseconds(moment) + (int(beyond[1].ljust(3, "0")) if beyond else 0)


def format_milliseconds(milliseconds: float) -> str:
    """Write a time for people, in UTC and to the second."""
    try:
        return f"{_EPOCH + timedelta(milliseconds=milliseconds):%Y-%m-%d %H:%M:%S} UTC"
    except OverflowError:
        return "a time outside the calendar"
