"""Built-ins and aggregates on columns give what they give one at a time."""

from fractions import Fraction
from operator import attrgetter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delpasp.engine.bulk.codes import Codes
from delpasp.engine.bulk.computed import built_in
from delpasp.engine.bulk.rows import Rows
from delpasp.engine.bulk.totals import totals
from delpasp.language import builtins
from delpasp.language.aggregates import total
from delpasp.language.numbers import ratio
from delpasp.language.operators import AGGREGATES, BUILT_INS, IS, OPERATIONS, UNEQUAL
from delpasp.language.terms import Var, substitute

X, Y, Z = map(Var, "XYZ")
SMALL = st.integers(-5, 5)
EDGES = st.sampled_from([2**53 + 1, 2**60 - 1, 2**60, -(2**60), 2**63, 3 * 10**9, 4_000_000])
FRACTIONS = st.builds(ratio, st.integers(-999, 999), st.sampled_from([2, 3, 10, 100, 10**17]))
DATES = st.sampled_from(["0001-01-01", "2024-01-31", "2024-02-29", "2024-02-29T09:30:00.5", "9999-12-31"])
TIMES = st.sampled_from(["00:00", "09:30", "23:59:59"])
TEXTS = st.sampled_from(["ann", "bo", "2024-02-30", "0000-01-01", "24:00", "2024-06", ("f", 1)])
SORTS = [SMALL, SMALL, SMALL | FRACTIONS, SMALL | EDGES | FRACTIONS, DATES, TIMES, DATES | TEXTS, SMALL | TEXTS]
COLUMNS = st.one_of(st.lists(sort, min_size=4, max_size=4) for sort in SORTS)


def operations(operands):
    def applied(operation):
        counts = operation.arities
        return st.lists(operands, min_size=counts[0], max_size=min(counts[-1], 3)).map(
            lambda some: (operation.functor, *some)
        )

    return st.sampled_from(list(OPERATIONS.values())).flatmap(applied)


LEAVES = st.sampled_from([X, X, Y, Y, 0, 2, -3, Fraction(1, 10), "2024-03-01"])
EXPRESSIONS = LEAVES | operations(LEAVES) | operations(LEAVES | operations(LEAVES))
ORDERS = st.sampled_from([name for name, relation in BUILT_INS.items() if relation.order])
LITERALS = st.one_of(
    st.tuples(ORDERS, EXPRESSIONS, LEAVES),
    st.tuples(st.just(IS), st.sampled_from([Z, Z, Y]), EXPRESSIONS),
    st.tuples(st.just(UNEQUAL), LEAVES, LEAVES),
)


def one_at_a_time(literal, x, y):
    try:
        return [one[1] if literal[1] is Z else True for one in builtins.solve(substitute(literal, {X: x, Y: y}))]
    except (builtins.Undefined, builtins.LimitError):
        return ["doubt"]


@settings(max_examples=settings.default.max_examples * 3)
@given(LITERALS, COLUMNS, COLUMNS)
def test_built_ins(literal, xs, ys):
    assert_alike(literal, xs, ys)


@pytest.mark.parametrize(
    "operation", [one for one in OPERATIONS.values() if "n" in "".join(one.forms)], ids=attrgetter("symbol")
)
@settings(max_examples=settings.default.max_examples // 5)
@given(st.lists(SMALL | FRACTIONS, min_size=8, max_size=8), st.sampled_from([Y, 0, 1, 2, -1]))
def test_each_operation_on_numbers(operation, values, second):
    for count in {1, 2}.intersection(operation.arities[:2]):
        assert_alike((IS, Z, (operation.functor, X, second)[: count + 1]), values[:4], values[4:])


def assert_alike(literal, xs, ys):
    codes = Codes()
    found = [[] for _ in xs]
    for part in built_in(Rows(codes, 4, {X: codes.of_terms(xs), Y: codes.of_terms(ys), "row": np.arange(4)}), literal):
        values = (
            codes.terms(part.columns[Z]) if Z in part.columns else ["doubt" if part.is_doubtful else True] * part.size
        )
        for row, value in zip(part.columns["row"], values, strict=True):
            found[row].append(value)
    assert found == [one_at_a_time(literal, x, y) for x, y in zip(xs, ys, strict=True)]


def test_no_float_decides():
    codes = Codes()
    rows = Rows(
        codes, 2, {X: codes.of_terms([Fraction(1, 10), 2**53]), Y: codes.of_terms([Fraction(3, 10), 2**53 + 1])}
    )
    assert next(built_in(rows, ("=<", ("+", X, Fraction(2, 10)), Y))).size == 2
    assert next(built_in(rows, ("<", ("+", X, Fraction(2, 10)), Y))).size == 1


@given(st.sampled_from(list(AGGREGATES)), COLUMNS, st.lists(st.integers(0, 2), min_size=4, max_size=4))
def test_totals(name, values, groups):
    codes = Codes()
    found, failed = totals(codes, name, 3, np.array(groups), [codes.of_terms(values)])
    for group in range(3):
        try:
            expected = total(name, {(value,) for value, one in zip(values, groups, strict=True) if one == group})
        except builtins.Undefined:
            assert failed[group]
        else:
            assert (codes.terms(found)[group], failed[group]) == (expected, False)
