"""Dates and times as exports spell them, brought to the language's one spelling.

A column has one order of day and month, and any cell may show which. Here the first shows that the second is in July:

>>> iso_dates(pl.Series(["31/12/2023", "02/07/2024 9:30 PM", "1 Mar 2024"])).to_list()
['2023-12-31', '2024-07-02T21:30', '2024-03-01']
"""

from __future__ import annotations

import re

import polars as pl

from delpasp.language import dates
from delpasp.tables.series import CellError, all_fit, each, fits, only

_CLOCK = rf"[0-9]{{1,2}}:[0-9]{{2}}(?::[0-9]{{2}}(?:\.[0-9]+)?)?(?: ?(?i:[ap]\.?m\.?))?(?: ?(?:UTC|GMT|{dates.ZONE}))?"
_SMALL, _NAME, _GAP = "[0-9]{1,2}", "[A-Za-z]{3,9}", "[-/., ]+"
_DAY = f"{_SMALL}(?:st|nd|rd|th)?"
_WEEKDAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? "
_ORDERS = {
    "%Y %m %d": f"[0-9]{{4}}[-/.]{_SMALL}[-/.]{_SMALL}",
    "%d %m %Y": rf"{_SMALL}\. ?{_SMALL}\. ?[0-9]{{4}}",
    "%d %b %Y": f"(?:{_WEEKDAY})?{_DAY}{_GAP}{_NAME}{_GAP}[0-9]{{4}}",
    "%b %d %Y": f"(?:{_WEEKDAY})?{_NAME}{_GAP}{_DAY}{_GAP}[0-9]{{4}}",
}
"""The spellings that have one reading. Nobody writes the month first with dots."""
_EITHER_WAY = f"{_SMALL}[-/]{_SMALL}[-/][0-9]{{4}}"
_ANY_DAY = "|".join([*_ORDERS.values(), _EITHER_WAY])
_BEFORE_CLOCK = "(?:T|,? +)"
_MONTH_ENDING = r"\b([a-z]{3})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)\b"
_SOME_DAY = "2000-01-02"


def seem_dates(texts: pl.Series) -> bool:
    return all_fit(texts, f"(?:{_ANY_DAY})(?:{_BEFORE_CLOCK}{_CLOCK})?") or all_fit(texts, _CLOCK)


def iso_dates(texts: pl.Series, form: str | None = None) -> pl.Series:
    """Each cell's date or time, or null if it has none. `form` is a declared format. ISO dates fit any."""
    if all_fit(texts, _CLOCK) and not form:
        return each(texts, lambda clock: dates.normal(text) if dates.kind(text := _day_clock(clock)) else None)
    if form and re.search("%[-_0]?[HIklTRXrsc+]", form):
        moments = texts.str.to_datetime(form, time_unit="us", strict=False)
        return written(_in_range(moments)).fill_null(iso_dates(only(texts, texts.str.contains(rf"\A{dates.DAY}"))))
    if not texts.str.contains(":", literal=True).any():
        distinct = texts.drop_nulls().unique()
        days = _days(distinct, texts, form).cast(pl.String)
        return texts if days.equals(distinct) else texts.replace_strict(distinct, days, default=None)
    day = texts.str.replace(rf"{_BEFORE_CLOCK}{_CLOCK}\z", "")
    clock = texts.str.extract(rf"{_BEFORE_CLOCK}({_CLOCK})\z").fill_null("0:00")
    # Without its fraction of a second, a clock has few enough values for Python to read each.
    fraction = clock.str.extract(r"\.([0-9]{1,6})").fill_null("").str.pad_end(6, "0").cast(pl.Int64)
    since_midnight = each(clock.str.replace(r"\.[0-9]+", ""), _microseconds, pl.Int64) + fraction
    distinct = day.drop_nulls().unique()
    midnight = day.replace_strict(distinct, _days(distinct, day, form), default=None).dt.epoch("us")
    return written((midnight + since_midnight).cast(pl.Datetime("us")))


def _days(distinct: pl.Series, cells: pl.Series, form: str | None) -> pl.Series:
    """The dates of the distinct cells of a column."""
    tidy = distinct.str.replace(_WEEKDAY, "").str.replace("([0-9])(?:st|nd|rd|th)", "$1").str.replace_all(_GAP, " ")
    tidy = tidy.str.replace(f"(?i){_MONTH_ENDING}", "$1").str.to_titlecase()

    def read(order: str, shape: str) -> pl.Series:
        return _in_range(only(tidy, fits(distinct, shape)).str.to_date(order, strict=False))

    if form:
        return _in_range(distinct.str.to_date(form, strict=False)).fill_null(read("%Y %m %d", dates.DAY))
    day_first, month_first = read("%d %m %Y", _EITHER_WAY), read("%m %d %Y", _EITHER_WAY)
    is_day_first = (day_first.is_not_null() & month_first.is_null()).any()
    is_month_first = (month_first.is_not_null() & day_first.is_null()).any()
    if not is_day_first and not is_month_first and (differ := day_first != month_first).any():
        doubtful = cells.is_in(distinct.filter(differ).to_list())
        mark = "/" if "/" in cells.filter(doubtful)[0] else "-"
        types = (f'date("{order.replace(" ", mark)}")' for order in ("%d %m %Y", "%m %d %Y"))
        raise CellError(doubtful, "is a date that reads both ways round", *types)
    either = day_first if is_day_first else month_first
    return pl.select(pl.coalesce(either, *(read(order, shape) for order, shape in _ORDERS.items()))).to_series()


def _in_range(moments: pl.Series) -> pl.Series:
    """Polars takes the `23` of 31/12/23 for a `%Y`, which nobody means. The year 1 does stand for no date."""
    year = moments.dt.year()
    return only(moments, year.is_between(100, 9999) | (moments.dt.date() == pl.select(pl.date(1, 1, 1)).item()))


def _day_clock(clock: str) -> str:
    """A time on the clock of 24 hours."""
    found = re.fullmatch(r"(1[0-2]|0?[1-9])(:[0-9:.]+) ?([ap])\.?m\.?(.*)", clock, re.IGNORECASE)
    if found:
        clock = f"{int(found[1]) % 12 + 12 * (found[3] in 'pP')}{found[2]}{found[4]}"
    return re.sub("UTC|GMT", "Z", clock)


def _microseconds(clock: str) -> int | None:
    moment = f"{_SOME_DAY}T{_day_clock(clock)}"
    return int(dates.days_between(_SOME_DAY, moment) * 86_400_000_000) if dates.kind(moment) else None


def written(moments: pl.Series) -> pl.Series:
    """Polars' dates, times or both as `language.dates` writes them. Those with a zone are brought to UTC."""
    if moments.dtype == pl.Date:
        return moments.cast(pl.String)
    if getattr(moments.dtype, "time_zone", None):
        moments = moments.dt.convert_time_zone("UTC")
    texts = moments.dt.to_string("%H:%M:%S%.6f" if moments.dtype == pl.Time else "%Y-%m-%dT%H:%M:%S%.6f")
    return texts.str.strip_chars_end("0").str.strip_suffix(":00.").str.strip_suffix(".").str.strip_suffix("T00:00")
