"""Exact arithmetic on whole columns. No float is ever used.

A number is a ratio of two integers, and a date or a time is its number of days. `language.operators` says which
operations exist for which sorts of operand. Those of them that are plain arithmetic are done here for all rows at once,
and any other by its own definition, once for each distinct input.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from delpasp.engine.bulk.codes import EMPTY, LARGEST, Codes, WideInts, magnitude
from delpasp.engine.bulk.rows import Rows
from delpasp.engine.bulk.vectors import Flags, Ints, distinct
from delpasp.errors import LimitError
from delpasp.language import dates
from delpasp.language.operators import OPERATIONS, is_operation
from delpasp.language.terms import Term, Var, is_ground
from delpasp.limits import check_time

_FIRST_DAY = "0001-01-01"
_MOMENT = rf"\A{dates.DAY}(?:T{dates.TIME})?\z"
_LAST_DAY = 3_652_058
"""The days from the first date to the last, 9999-12-31."""
_MOST_PLACES = 18
"""Rounding to more places than this is left to Python, which has the limit on the size of numbers."""
_ONE = np.ones(1, np.int64)


class Irregular(Exception):
    """The values are not all numbers, all dates or all times, so each must be looked at by itself."""


class Ratios(NamedTuple):
    """The bottoms are positive. Either column may have just one entry, which then holds for every row."""

    tops: WideInts
    bottoms: WideInts = _ONE
    sort: str = "n"
    """As in `language.operators`: `n` for numbers, `d` for dates, `t` for times."""


def _times(first: WideInts, second: WideInts) -> WideInts:
    """Where 64 bits might not hold a result, Python's own integers do."""
    if second.shape == (1,) and second[0] == 1:
        return first
    is_small = magnitude(first) * magnitude(second) < LARGEST
    return first * second if is_small else first.astype(object) * second.astype(object)


def _widened(values: WideInts) -> WideInts:
    return values if magnitude(values) < LARGEST else values.astype(object)


def _aligned(first: Ratios, second: Ratios) -> tuple[WideInts, WideInts, WideInts]:
    """The two tops over one bottom, and that bottom."""
    if np.array_equal(first.bottoms, second.bottoms):
        return first.tops, second.tops, first.bottoms
    return _times(first.tops, second.bottoms), _times(second.tops, first.bottoms), _times(first.bottoms, second.bottoms)


def over_one_bottom(values: Ratios) -> Ratios:
    """The same values, so that their tops can be added up and compared."""
    if len(values.bottoms) == 1:
        return values
    bottom = 1
    for one in distinct([values.bottoms])[0][0].tolist():
        if (bottom := math.lcm(bottom, one)) >= LARGEST:
            raise Irregular
    return Ratios(_times(values.tops, bottom // values.bottoms), np.array([bottom]), values.sort)


def _termwise(operation: Callable[[WideInts, WideInts], WideInts]) -> Callable[..., Ratios]:
    def apply(first: Ratios, second: Ratios) -> Ratios:
        one, other, bottoms = _aligned(first, second)
        return Ratios(_widened(operation(one, other)), bottoms, first.sort)

    return lambda *operands: reduce(apply, operands)


def _quotient(first: Ratios, second: Ratios) -> Ratios:
    one, other, _ = _aligned(first, second)
    return Ratios(np.where(other < 0, -one, one), abs(other))


def _rounded(value: Ratios, places: Ratios | None = None) -> Ratios:
    if places and (len(places.tops) > 1 or places.bottoms[0] != 1 or not 0 <= places.tops[0] <= _MOST_PLACES):
        raise Irregular
    unit = np.array([10 ** int(places.tops[0])]) if places else _ONE
    nearest = (2 * _times(abs(value.tops), unit) + value.bottoms) // (2 * value.bottoms)
    return Ratios(_widened(np.where(value.tops < 0, -nearest, nearest)), unit)


_ON_COLUMNS: dict[tuple[str, int | None], Callable[..., Ratios]] = {
    ("+", 2): _termwise(np.add),
    ("-", 2): _termwise(np.subtract),
    ("-", 1): lambda value: value._replace(tops=-value.tops),
    ("*", 2): lambda first, second: Ratios(_times(first.tops, second.tops), _times(first.bottoms, second.bottoms)),
    ("/", 2): _quotient,
    ("//", 2): lambda first, second: Ratios(np.floor_divide(*_aligned(first, second)[:2])),
    ("mod", 2): _termwise(np.remainder),
    ("abs", 1): lambda value: value._replace(tops=abs(value.tops)),
    ("floor", 1): lambda value: Ratios(value.tops // value.bottoms),
    ("ceiling", 1): lambda value: Ratios(-(-value.tops // value.bottoms)),
    ("min", None): _termwise(np.minimum),
    ("max", None): _termwise(np.maximum),
    ("round", None): _rounded,
}
"""By the symbol of an operation and the number of its operands, where that matters."""
_DIVISIONS = ("/", "//", "mod")


def ratios_of(codes: Codes, column: Ints) -> Ratios:
    if numbers := codes.ratios(column):
        return Ratios(*numbers)
    if not codes.are_texts(column) or not (kind := dates.kind(codes.terms(column[:1])[0])):
        raise Irregular
    (values,), which = distinct([column])
    texts = codes.series(values) if kind == "date" else f"{_FIRST_DAY}T" + codes.series(values)
    if not texts.str.contains(_MOMENT).all():
        raise Irregular
    try:
        ticks = (np.array(texts.to_list(), "datetime64[us]") - np.datetime64(_FIRST_DAY)).astype(np.int64)
    except ValueError:
        raise Irregular from None
    if ticks.min() < 0:
        raise Irregular
    unit = math.gcd(int(np.gcd.reduce(ticks)), dates.MICROSECONDS_A_DAY)
    return Ratios((ticks // unit).take(which), np.array([dates.MICROSECONDS_A_DAY // unit]), kind[0])


def codes_of(codes: Codes, values: Ratios) -> Ints:
    numbers = codes.of_ratios(*np.broadcast_arrays(values.tops, values.bottoms))
    if values.sort == "n":
        return numbers
    (days,), which = distinct([numbers])
    texts = [dates.add_days(_FIRST_DAY, one) for one in codes.terms(days)]
    return codes.of_terms(texts if values.sort == "d" else [text[11:] or "00:00" for text in texts]).take(which)


class Arithmetic:
    """Evaluates expressions for some rows. `failed` marks the rows for which one has no value."""

    def __init__(self, rows: Rows) -> None:
        self._rows, self._codes = rows, rows.codes
        self.failed: Flags = np.zeros(rows.size, bool)

    def order(self, test: Callable[[Any, Any], Any], left: Term, right: Term) -> Flags:
        first, second = self._value(left), self._value(right)
        if first.sort != second.sort:
            raise Irregular
        return np.broadcast_to(test(*_aligned(first, second)[:2]), self._rows.size).astype(bool)

    def codes(self, expression: Term) -> Ints:
        return np.broadcast_to(codes_of(self._codes, self._value(expression)), self._rows.size)

    def _column(self, term: Term) -> Ints:
        if type(term) is not Var and not is_ground(term):
            raise Irregular
        return self._rows.column(term) if type(term) is Var else np.array([self._codes.of_term(term)])

    def _value(self, term: Term) -> Ratios:
        if not is_operation(term):
            return ratios_of(self._codes, self._column(term))
        operation, operands = OPERATIONS[term[0]], list(map(self._value, term[1:]))
        sorts = "".join(operand.sort for operand in operands)
        form = operation.form_for(sorts)
        if not form:
            raise Irregular
        compute = _ON_COLUMNS.get((operation.symbol, len(operands))) or _ON_COLUMNS.get((operation.symbol, None))
        is_shift = sorts in ("dn", "nd")
        if compute is None or (is_shift and magnitude(operands[sorts.index("n")].bottoms) > 1):
            pairs = zip(term[1:], operands, strict=True)
            columns = [codes_of(self._codes, value) if is_operation(one) else self._column(one) for one, value in pairs]
            return self._one_by_one(form, columns)
        if operation.symbol in _DIVISIONS:
            self.failed |= (is_zero := operands[1].tops == 0)
            operands[1] = operands[1]._replace(tops=np.where(is_zero, 1, operands[1].tops))
        result = compute(*operands)
        if is_shift:
            whole = result.tops // result.bottoms
            self.failed |= (is_outside := (whole < 0) | (whole > _LAST_DAY))
            return Ratios(np.where(is_outside, 0, result.tops), result.bottoms, "d")
        return result._replace(sort="n") if operation.symbol == "-" else result

    def _one_by_one(self, form: Callable[..., Term], columns: Sequence[Ints]) -> Ratios:
        inputs, which = distinct(np.broadcast_arrays(*columns))
        values = []
        for operands in zip(*map(self._codes.terms, inputs), strict=True):
            try:
                values.append(form(*operands))
            except (ArithmeticError, ValueError, LimitError):
                values.append(None)
        check_time()
        codes = self._codes.of_terms(values)
        self.failed |= (is_empty := codes == EMPTY).take(which)
        return ratios_of(self._codes, np.where(is_empty, codes.max(), codes).take(which))
