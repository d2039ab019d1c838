"""Dates and times, as whole nanoseconds since 1970 so that nothing is rounded."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

SECOND = 10**9
MILLISECOND = 10**6
DAY = 86400 * SECOND
CLOCK = r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d"

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TO_THE_MILLISECOND = len("2027-01-15T12:00:00.000Z")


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


def last_nanosecond(moment: datetime | date) -> int:
    """Return a time as nanoseconds since 1970, or the last moment of a bare date, which includes its day."""
    return nanoseconds(moment) + (0 if isinstance(moment, datetime) else DAY - 1)


def iso(moment: int) -> str:
    """Write nanoseconds since 1970 in ISO 8601 and UTC. A time outside the calendar is moved to its edge."""
    moment = min(max(moment, nanoseconds(datetime.min)), nanoseconds(datetime.max))
    return (_EPOCH + timedelta(microseconds=moment // 1000)).isoformat().replace("+00:00", "Z")


def parse_moment(text: str) -> datetime | date:
    """Parse an ISO 8601 date, or a time that is in UTC unless it has an offset. Raise ValueError if it is neither."""
    try:
        return date.fromisoformat(text)
    except ValueError:
        moment = datetime.fromisoformat(text.upper())
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def parse_time(text: str, *, needs_zone: bool = False) -> int:
    """Parse an ISO 8601 date or time, with up to nine digits of fraction, or raise ValueError."""
    moment = datetime.fromisoformat(text.upper())
    if needs_zone and moment.tzinfo is None:
        raise ValueError("no time zone")
    beyond = len(text) > _TO_THE_MILLISECOND and re.search(r"[.,][0-9]{6}([0-9]{1,3})", text)
    return nanoseconds(moment) + (int(beyond[1].ljust(3, "0")) if beyond else 0)


def format_milliseconds(milliseconds: float) -> str:
    """Write a time for people, in UTC and to the second."""
    try:
        return f"{_EPOCH + timedelta(milliseconds=milliseconds):%Y-%m-%d %H:%M:%S} UTC"
    except OverflowError:
        return "a time outside the calendar"


def is_time(text: str) -> bool:
    """Whether text is an ISO 8601 date and time with Z or an offset."""
    try:
        parse_time(text, needs_zone=True)
    except (ValueError, OverflowError):
        return False
    return True


def second(time: str | None) -> str:
    """Write a recorded time to the second, in UTC. An unknown time is an empty string."""
    if time is None:
        return ""
    return (time if time.endswith("Z") and time[10:11] == "T" else iso(parse_time(time)))[:19].replace("T", " ")


def minute(time: str | None) -> str:
    """Write a recorded time to the minute, in UTC."""
    return second(time)[:16] or "-"


def date_of(milliseconds: float) -> date:
    """Return the day in UTC of a time in milliseconds since 1970."""
    return date.fromisoformat(iso(int(milliseconds) * MILLISECOND)[:10])
