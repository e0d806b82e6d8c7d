"""Dates and times. They are constants in ISO form, with one spelling each, so that their text sorts in time order.

>>> normal("2024-06-30 9:30:00"), days_between("2024-02-20", "2024-03-05"), add_months("2024-01-31", 1)
('2024-06-30T09:30', 14, '2024-02-29')
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from delpasp.language.numbers import ratio

if TYPE_CHECKING:
    from datetime import date, datetime, time
    from fractions import Fraction

DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
TIME = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,9}|)|)"
ZONE = r"Z|[-+][0-9]{2}(?::?[0-9]{2}|)"

MICROSECONDS_A_DAY = 86_400_000_000
"""Times are exact to the microsecond."""
_REMEMBERED = 1 << 15
"""Enough for each day of ninety years, so that a column of dates is parsed once for each distinct value."""


@lru_cache(_REMEMBERED)
def _read(text: str) -> datetime | None:
    """The moment that the text spells, if any. One with a zone is brought to UTC, and a time is put on day one."""
    found = re.fullmatch(rf"({DAY})(?:[T ]({TIME}) ?({ZONE}|)|)|({TIME})", text)
    if not found:
        return None
    from datetime import UTC, datetime

    day, clock, zone = found[1] or "0001-01-01", found[2] or found[4] or "00:00", found[3] or ""
    try:
        moment = datetime.fromisoformat(f"{day}T{'0' * (clock[1] == ':')}{clock}{zone}")
        if clock.startswith("24"):  # Only Python 3.14 and later read this, as the next midnight.
            return None
        return moment.astimezone(UTC).replace(tzinfo=None) if zone else moment
    except (ValueError, OverflowError):
        return None


def _moment(text: str) -> datetime:
    moment = _read(text)
    assert moment is not None
    return moment


def _write_moment(moment: datetime) -> str:
    text = moment.isoformat()
    return text.rstrip("0") if moment.microsecond else text.removesuffix(":00").removesuffix("T00:00")


def kind(text: str) -> str | None:
    """The word `date` for a date with or without a time, `time` for a time alone, and None for any other text."""
    if not "0" <= text < ":" or _read(text) is None:  # The colon follows the digits in Unicode.
        return None
    return "date" if text[4:5] == "-" else "time"


def normal(text: str) -> str:
    """The one spelling of a date or a time. Any other text stays as it is."""
    if ":" not in text or not (sort := kind(text)):
        return text
    written = _write_moment(_moment(text))
    return written if sort == "date" else written[11:] or "00:00"


def write(value: date | time) -> str:
    """The constant for a Python date, time or datetime."""
    return normal(value.isoformat())


def days_between(start: str, end: str) -> int | Fraction:
    """How much later the end is, with a fraction if their times of day differ."""
    gap = _moment(end) - _moment(start)
    rest = gap.seconds * 1_000_000 + gap.microseconds
    return gap.days + ratio(rest, MICROSECONDS_A_DAY) if rest else gap.days


def add_days(day: str, days: int | Fraction) -> str:
    """Raises OverflowError outside the years 1 to 9999."""
    from datetime import timedelta

    return _write_moment(_moment(day) + timedelta(microseconds=round(days * MICROSECONDS_A_DAY)))


def add_months(day: str, months: int) -> str:
    """The same day of a later month, or its last if it is shorter. Raises OverflowError as `add_days` does."""
    year, month = divmod(int(day[:4]) * 12 + int(day[5:7]) - 1 + months, 12)
    if not 1 <= year <= 9999:
        raise OverflowError
    candidates = (f"{year:04}-{month + 1:02}-{number:02}" for number in range(int(day[8:10]), 0, -1))
    return next(filter(_read, candidates)) + day[10:]


def weekday(day: str) -> int:
    """From 1 for Monday to 7 for Sunday."""
    return _moment(day).isoweekday()


def years_between(start: str, end: str) -> int:
    """Whole years, as for an age. Someone born on 29 February is a year older on 1 March."""
    if end < start:
        return -years_between(end, start)
    return int(end[:4]) - int(start[:4]) - (end[5:10] < start[5:10])
