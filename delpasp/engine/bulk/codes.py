"""Terms as 64-bit integers, so that two codes are equal exactly when their terms are.

A whole number is its own code. Texts, fractions and all other terms are numbered, each in a range of their own.

>>> codes = Codes()
>>> codes.terms(codes.of_terms(["ann", 7, ("f", 1), "ann"]))
['ann', 7, ('f', 1), 'ann']
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from delpasp.engine.bulk.vectors import Flags, Ints, RowNumbering, distinct, firsts
from delpasp.language.numbers import ratio
from delpasp.language.spelling import spell
from delpasp.language.terms import Term, order
from delpasp.tables.columns import Column

LARGEST = 1 << 60
"""A whole number, or either part of a fraction, is held in 64 bits if its size is below this."""
_TEXT, _FRACTION, _OTHER = 2 * LARGEST, 4 * LARGEST, 6 * LARGEST
EMPTY = -2 * LARGEST
"""The code of an empty cell, and of a value that does not exist."""

WideInts = NDArray[Any]
"""Integers of 64 bits, or Python's own where those would overflow."""


def magnitude(values: WideInts) -> int:
    return max(-int(values.min()), int(values.max())) if values.size else 0


class Codes:
    def __init__(self) -> None:
        self._texts = pl.Series(dtype=pl.String)
        self._hashes = RowNumbering(1)
        self._fractions = RowNumbering(2)
        self._others: dict[Term, int] = {}
        self._constants: dict[Term, int] = {}
        self._columns: dict[Column, Ints] = {}

    def of_term(self, term: Term) -> int:
        if term not in self._constants:
            self._constants[term] = int(self.of_terms([term])[0])
        return self._constants[term]

    def of_terms(self, terms: Sequence[Term]) -> Ints:
        """None stands for an empty cell."""
        kinds = set(map(type, terms))
        if kinds == {str}:
            return self._of_texts(pl.Series(terms, dtype=pl.String))
        if kinds == {int} and max(map(abs, terms)) < LARGEST:
            return np.array(terms, np.int64)
        codes = np.full(len(terms), EMPTY, np.int64)
        texts, numbers = [], []
        for position, term in enumerate(terms):
            if isinstance(term, str):
                texts.append(position)
            elif isinstance(term, tuple) or (term and max(abs(term.numerator), term.denominator) >= LARGEST):
                codes[position] = self._other(term)
            elif term is not None:
                numbers.append(position)
        if texts:
            codes[texts] = self._of_texts(pl.Series([terms[position] for position in texts], dtype=pl.String))
        if numbers:
            parts = np.array([terms[position].as_integer_ratio() for position in numbers], np.int64)
            codes[numbers] = self.of_ratios(parts[:, 0], parts[:, 1])
        return codes

    def of_column(self, column: Column) -> Ints:
        """Predicates from one file share their columns, and so each is coded once."""
        if column not in self._columns:
            codes = None if column.series is None else self._of_series(column.series)
            self._columns[column] = self.of_terms(column.terms()) if codes is None else codes
        return self._columns[column]

    def _of_series(self, series: pl.Series) -> Ints | None:
        if series.has_nulls():
            if (filled := self._of_series(series.drop_nulls())) is None:
                return None
            codes = np.full(len(series), EMPTY, np.int64)
            codes[series.is_not_null().to_numpy()] = filled
            return codes
        if series.dtype == pl.String:
            return self._of_texts(series)
        unit = 10**series.dtype.scale if isinstance(series.dtype, pl.Decimal) else 1
        wholes = series.to_physical().cast(pl.Int64, strict=False)
        if wholes.has_nulls() or max(unit, magnitude(wholes.to_numpy())) >= LARGEST:
            return None
        return self.of_ratios(wholes.to_numpy(), np.array([unit]))

    def _of_texts(self, texts: pl.Series) -> Ints:
        """Texts are numbered by their hashes. One that differs from the first with its hash goes among the others."""
        known = self._hashes.size
        numbers = self._hashes.add([texts.hash().to_numpy().view(np.int64)])
        codes = numbers + _TEXT
        if self._hashes.size - known == len(texts):
            self._texts.append(texts)
            return codes
        if self._hashes.size > known:
            self._texts.append(texts.gather(firsts(np.maximum(numbers - known, -1))))
        for position in (self._texts.gather(numbers) != texts).arg_true():
            codes[position] = self._other(texts[position])
        return codes

    def _other(self, term: Term) -> int:
        return _OTHER + self._others.setdefault(term, len(self._others))

    def of_ratios(self, tops: WideInts, bottoms: WideInts) -> Ints:
        """The codes of some quotients. The bottoms are positive, and there may be one for all."""
        if object in (tops.dtype, bottoms.dtype):
            return self.of_terms(list(map(ratio, *(part.tolist() for part in np.broadcast_arrays(tops, bottoms)))))
        if magnitude(bottoms) == 1:
            return tops
        common = np.gcd(tops, bottoms)
        codes, bottoms = tops // common, bottoms // common
        broken = np.flatnonzero(bottoms != 1)
        codes[broken] = _FRACTION + self._fractions.add([codes[broken], bottoms[broken]])
        return np.asarray(codes, np.int64)

    def ratios(self, codes: Ints) -> tuple[Ints, Ints] | None:
        """The tops and the bottoms, or None unless all are numbers that fit. Whole numbers have one bottom for all."""
        if magnitude(codes) < LARGEST:
            return codes, np.ones(1, np.int64)
        broken = np.flatnonzero((codes >= _FRACTION) & (codes < _OTHER))
        tops, bottoms = codes.copy(), np.ones(len(codes), np.int64)
        tops[broken], bottoms[broken] = (part.take(codes[broken] - _FRACTION) for part in self._fractions.columns)
        return (tops, bottoms) if magnitude(tops) < LARGEST else None

    @property
    def has_compounds(self) -> bool:
        return bool(self._others)

    def is_compound(self, codes: Ints) -> Flags:
        """It also holds for numbers that do not fit in 64 bits."""
        return codes >= _OTHER

    def terms(self, codes: Ints) -> list[Term]:
        """None stands for EMPTY."""
        if magnitude(codes) < LARGEST:
            return list(codes.tolist())
        is_text = (codes >= _TEXT) & (codes < _FRACTION)
        texts = self._texts.gather(codes[is_text] - _TEXT).to_list()
        if len(texts) == len(codes):
            return texts
        remaining, others, (tops, bottoms) = iter(texts), list(self._others), self._fractions.columns

        def term(code: int) -> Term:
            if code < _FRACTION:
                return next(remaining) if code >= _TEXT else None if code == EMPTY else code
            if code >= _OTHER:
                return others[code - _OTHER]
            return ratio(int(tops[code - _FRACTION]), int(bottoms[code - _FRACTION]))

        return list(map(term, codes.tolist()))

    def in_order(self, columns: Sequence[Ints]) -> Ints:
        """The positions of the rows, sorted as `language.terms.order` sorts terms. Empty cells come first."""
        keys = []
        for column in columns:
            if magnitude(column) < LARGEST or self.are_texts(column):
                keys.append(self.series(column))
            else:
                (values,), numbers = distinct([column])
                sort_keys = [() if term is None else order(term) for term in self.terms(values)]
                keys.append(pl.Series(np.argsort(sorted(range(len(values)), key=sort_keys.__getitem__)).take(numbers)))
        frame = pl.DataFrame({str(place): key for place, key in enumerate(keys)})
        return frame.select(pl.arg_sort_by(frame.columns)).to_series().to_numpy().astype(np.int64)

    def are_texts(self, codes: Ints) -> bool:
        return bool(len(codes) and codes.min() >= _TEXT and codes.max() < _FRACTION)

    def series(self, codes: Ints) -> pl.Series:
        """A column for output: text, whole numbers or decimals. Anything else is spelled as in a program."""
        if self.are_texts(codes):
            return self._texts.gather(codes - _TEXT)
        if len(codes) and magnitude(codes) < LARGEST:
            return pl.Series(codes, dtype=pl.Int64)
        (values,), numbers = distinct([codes])
        terms = self.terms(values)
        series = Column("", terms).series
        if series is None:
            series = pl.Series([one if one is None or isinstance(one, str) else spell(one) for one in terms])
        return series.gather(numbers)
