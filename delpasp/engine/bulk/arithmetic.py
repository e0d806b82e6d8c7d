"""Exact arithmetic on whole columns. No float is ever used.

A number is a ratio of two integers, and a date or a time is its number of days. `language.operators` says which
operations exist for which sorts of operand. Those of them that are plain arithmetic are done here for all rows at once,
and any other is left to `language.builtins`, once for each distinct input.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from delpasp.engine.bulk.codes import EMPTY, LARGEST, Codes, Wide, magnitude
from delpasp.engine.bulk.rows import Rows
from delpasp.engine.bulk.vectors import Flags, Ints, distinct
from delpasp.errors import LimitError
from delpasp.language import dates
from delpasp.language.builtins import Undefined, evaluate
from delpasp.language.operators import OPERATIONS, is_operation
from delpasp.language.terms import Term, Var, is_ground, substitute, variables

_ORIGINS = {"date": "0001-01-01", "time": "00:00"}
_LAST_DAY = 3_652_058
"""The days from the first date to the last, 9999-12-31."""
_MOST_PLACES = 18
"""Rounding to more places than this is left to Python, which has the limit on the size of numbers."""
_ONE = np.ones(1, np.int64)


class Irregular(Exception):
    """The values are not all numbers, all dates or all times, so each must be looked at by itself."""


class Ratios(NamedTuple):
    """The bottoms are positive. Either column may have just one entry, which then holds for every row."""

    tops: Wide
    bottoms: Wide = _ONE
    sort: str = "n"
    """As in `language.operators`: `n` for numbers, `d` for dates, `t` for times."""


def _times(first: Wide, second: Wide) -> Wide:
    """Where 64 bits might not hold a result, Python's own integers do."""
    if second.shape == (1,) and second[0] == 1:
        return first
    is_small = magnitude(first) * magnitude(second) < LARGEST
    return first * second if is_small else first.astype(object) * second.astype(object)


def _widened(values: Wide) -> Wide:
    return values if magnitude(values) < LARGEST else values.astype(object)


def _aligned(first: Ratios, second: Ratios) -> tuple[Wide, Wide, Wide]:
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


def _termwise(operation: Callable[[Wide, Wide], Wide]) -> Callable[..., Ratios]:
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
    ("min", None): _termwise(np.minimum),
    ("max", None): _termwise(np.maximum),
    ("round", None): _rounded,
}
"""By the symbol of an operation and the number of its operands, where that matters."""
_DIVISIONS = ("/", "//", "mod")


def ratios_of(codes: Codes, column: Ints) -> Ratios:
    if numbers := codes.ratios(column):
        return Ratios(*numbers)
    (first,) = codes.terms(column[:1])
    if not isinstance(first, str) or not (kind := dates.kind(first)):
        raise Irregular
    (values,), which = distinct([column])
    texts = codes.terms(values)
    if not all(isinstance(text, str) and dates.kind(text) == kind for text in texts):
        raise Irregular
    days = over_one_bottom(ratios_of(codes, codes.of_terms([dates.days_between(_ORIGINS[kind], one) for one in texts])))
    return Ratios(days.tops.take(which), days.bottoms, kind[0])


def codes_of(codes: Codes, values: Ratios) -> Ints:
    numbers = codes.of_ratios(*np.broadcast_arrays(values.tops, values.bottoms))
    if values.sort == "n":
        return numbers
    (days,), which = distinct([numbers])
    texts = [dates.add_days(_ORIGINS["date"], one) for one in codes.terms(days)]
    return codes.of_terms(texts if values.sort == "d" else [text[11:] or _ORIGINS["time"] for text in texts]).take(
        which
    )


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

    def _value(self, term: Term) -> Ratios:
        if not is_operation(term):
            if type(term) is not Var and not is_ground(term):
                raise Irregular
            column = self._rows.column(term) if type(term) is Var else np.array([self._codes.of_term(term)])
            return ratios_of(self._codes, column)
        operation = OPERATIONS[term[0]]
        compute = _ON_COLUMNS.get((operation.symbol, len(term) - 1)) or _ON_COLUMNS.get((operation.symbol, None))
        if compute is None:
            return self._one_by_one(term)
        operands = list(map(self._value, term[1:]))
        sorts = "".join(operand.sort for operand in operands)
        if sorts not in operation.forms and not (len(set(sorts)) == 1 and f"{sorts[0]}+" in operation.forms):
            raise Irregular
        if operation.symbol in _DIVISIONS:
            self.failed |= (is_zero := operands[1].tops == 0)
            operands[1] = operands[1]._replace(tops=np.where(is_zero, 1, operands[1].tops))
        if sorts in ("dn", "nd"):
            return (
                self._later(compute(*operands))
                if magnitude(operands[sorts.index("n")].bottoms) == 1
                else self._one_by_one(term)
            )
        result = compute(*operands)
        return result._replace(sort="n") if operation.symbol == "-" else result

    def _later(self, days: Ratios) -> Ratios:
        whole = days.tops // days.bottoms
        self.failed |= (is_outside := (whole < 0) | (whole > _LAST_DAY))
        return Ratios(np.where(is_outside, 0, days.tops), days.bottoms, "d")

    def _one_by_one(self, term: Term) -> Ratios:
        known = variables(term)
        inputs, which = self._rows.distinct(known)
        values = []
        for binding in inputs.bindings(known):
            try:
                values.append(evaluate(substitute(term, binding)))
            except (Undefined, LimitError):
                values.append(None)
        codes = self._codes.of_terms(values)
        self.failed |= (is_empty := codes == EMPTY).take(which)
        return ratios_of(self._codes, np.where(is_empty, codes.max(), codes).take(which))
