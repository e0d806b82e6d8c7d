"""Columns that Polars holds. Text is String, and numbers are Int64 or Decimal, so that all of them are exact."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import polars as pl

from delpasp.language import dates
from delpasp.language.constants import BOOLEANS
from delpasp.language.numbers import ratio, read_number
from delpasp.language.terms import Term
from delpasp.tables.columns import Column
from delpasp.tables.exact_series import exact_numbers

_BLANKS = " \t\r\n\v\f\x85\xa0\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200C)))
_HEAD = 100
"""Enough cells to show what a column is like, and few enough to cost nothing."""
_BULK = 20
"""Fetching one cell from Polars costs about as much as converting this many along with all the others."""


class CellError(Exception):
    """A cell that cannot be read, or can be read in two ways. The types are those that would settle it."""

    def __init__(self, cells: pl.Series, problem: str, *types: str) -> None:
        """`cells` is true for each such cell."""
        self.position: int = cells.arg_true()[0]
        self.problem = problem
        self.types = types


class SeriesColumn(Column):
    """Its cells become Python terms one by one as queries ask for them, and all at once if many are asked for."""

    series: pl.Series

    def __init__(self, name: str, series: pl.Series) -> None:
        super().__init__(name, ())
        self.series = series.rechunk()
        self.type = "text" if series.dtype == pl.String else "number"
        self._stored = self.series.to_physical()
        self._unit = 10**series.dtype.scale if isinstance(series.dtype, pl.Decimal) else None
        self._credit = len(series) // _BULK
        self._spellings: dict[str, list[str]] = {}
        self._firsts: dict[str, int | None] = {}
        self._case_twins: WeakKeyDictionary[Column, tuple[str, str] | None] = WeakKeyDictionary()

    def __len__(self) -> int:
        return len(self.series)

    def terms(self) -> Sequence[Term]:
        self._terms = self._terms or _terms(self.series)
        return self._terms

    def cell(self, position: int) -> Term:
        if self._terms or self._credit <= 0:
            return (self._terms or self.terms())[position]
        self._credit -= 1
        value = self._stored.item(position)
        return ratio(value, self._unit) if value and self._unit else value

    def values(self) -> Iterator[Term]:
        yield from self._head
        yield from _terms(self._distinct)

    @cached_property
    def _head(self) -> list[Term]:
        return _terms(self.series.head(_HEAD).drop_nulls())

    @cached_property
    def _distinct(self) -> pl.Series:
        return self.series.drop_nulls().unique(maintain_order=True)

    def gaps(self) -> Sequence[int]:
        return self.series.is_null().arg_true().to_list() if self.series.has_nulls() else []

    def first(self, text: str) -> int | None:
        if text not in self._firsts and self.type == "text":
            self._firsts[text] = next(iter((self.series == text).arg_true().head(1)), None)
        return self._firsts.get(text)

    def _find(self, pattern: str, unless: str) -> str | None:
        found = self._distinct.filter(fits(self._distinct, pattern))
        return next(iter(found.filter(~fits(found, unless)).head(1)), None)

    def spellings(self, text: str) -> Sequence[str]:
        if text not in self._spellings and self.type == "text":
            self._spellings[text] = self._distinct.filter(self._folded == text.strip().lower()).to_list()
        return self._spellings.get(text, ())

    @cached_property
    def _folded(self) -> pl.Series:
        return self._distinct.str.strip_chars().str.to_lowercase()

    @cached_property
    def _cases(self) -> set[str]:
        """Whether it has upper-case letters, lower-case letters, or both."""
        parts = (self.series.head(_HEAD), self.series)
        return {case for case in ("Lu", "Ll") if any(one.str.contains(rf"\p{{{case}}}").any() for one in parts)}

    @cached_property
    def _is_padded(self) -> bool:
        return (self.series.str.strip_chars().str.len_bytes() != self.series.str.len_bytes()).any()

    def case_twins(self, other: Column) -> tuple[str, str] | None:
        if not isinstance(other, SeriesColumn) or "number" in (self.type, other.type):
            return None
        if other not in self._case_twins:
            may_differ = len(self._cases | other._cases) > 1 or self._is_padded or other._is_padded
            self._case_twins[other] = self._near_miss(other) if may_differ else None
        return self._case_twins[other]

    def _near_miss(self, other: SeriesColumn) -> tuple[str, str] | None:
        strays = self.series.filter(~self.series.is_in(other.series.implode()))
        if strays.is_empty():
            return None
        folded = strays.str.strip_chars().str.to_lowercase()
        for position in folded.is_in(other._folded.implode()).arg_true().head(1):
            return strays[position], other._distinct.filter(other._folded == folded[position])[0]
        return None

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("_found", "_spellings", "_firsts", "is_open")}

    def __reduce__(self) -> tuple[Any, ...]:
        return SeriesColumn, (self.name, self.series), self.__getstate__()


def _terms(series: pl.Series) -> list[Term]:
    if not isinstance(series.dtype, pl.Decimal):
        return series.to_list()
    scaled, unit = series.to_physical().to_list(), 10**series.dtype.scale
    numbers = {value: value and ratio(value, unit) for value in set(scaled)}
    return list(map(numbers.__getitem__, scaled))


def number_column(name: str, decimals: pl.Series) -> Column:
    """The column for texts such as `-12.50`."""
    if (series := exact_numbers(decimals)) is not None:
        return SeriesColumn(name, series)
    return Column(name, [text and read_number(text) for text in decimals.to_list()])


def each(texts: pl.Series, change: Callable[[str], Any], dtype: type[pl.DataType] = pl.String) -> pl.Series:
    """Apply a Python function once for each distinct text."""
    distinct = texts.drop_nulls().unique()
    changed = pl.Series([change(text) for text in distinct.to_list()], dtype=dtype)
    return texts.replace_strict(distinct, changed, default=None, return_dtype=dtype)


def only(texts: pl.Series, wanted: pl.Series) -> pl.Series:
    """The texts, with the cells that are not wanted made empty."""
    return pl.select(pl.when(wanted).then(texts)).to_series()


def fits(texts: pl.Series, pattern: str) -> pl.Series:
    """Whether each whole cell matches. It is null for an empty one, which `all` and `any` pass over."""
    return texts.str.contains(rf"\A(?:{pattern})\z")


def all_fit(texts: pl.Series, pattern: str) -> bool:
    return fits(texts.head(_HEAD), pattern).all() and fits(texts, pattern).all()


def cleaned(texts: pl.Series) -> pl.Series:
    """Without the spaces around each cell, and with null for an empty one."""
    texts = texts.str.strip_chars(_BLANKS)
    if texts.str.starts_with('="').any():  # Exports write ="007" to keep a spreadsheet from dropping the zeros.
        texts = texts.str.replace(r'\A="([^"]*)"\z', "$1")
    return only(texts, texts != "")


def constants(texts: pl.Series) -> pl.Series:
    """Each text in the one spelling that `language.constants.constant` gives it."""
    texts = only(texts, texts != "")
    if (texts.str.len_bytes() != texts.str.len_chars()).any():
        texts = texts.str.normalize("NFC")
    if texts.is_in(list(BOOLEANS)).any():
        texts = texts.replace(BOOLEANS)
    if (has_clock := texts.str.contains(r"\A[-0-9T ]+:[0-9]")).any():
        texts = each(only(texts, has_clock), dates.normal).fill_null(texts)
    return texts
