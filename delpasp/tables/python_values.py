"""Python values as terms, and rows of them as a table. This needs no Polars, so that a few rows stay cheap."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice
from types import NoneType
from typing import Any

from delpasp.errors import DataError, Place, printable
from delpasp.language import dates
from delpasp.language.constants import BOOLEANS, constant
from delpasp.language.numbers import ratio, read_number
from delpasp.language.source import composed
from delpasp.language.spelling import Literal
from delpasp.language.terms import LIST, Term
from delpasp.limits import MAX_NESTING, MAX_TERM_SIZE, check_time
from delpasp.tables.columns import Column
from delpasp.tables.table import Table

_CHUNK = 5000
"""The time limit is looked at after this many rows."""


def to_term(value: Any, depth: int = 0) -> Term:
    """The term for a value, or None for one that is missing. Raises ValueError if there is no such term.

    >>> from delpasp.language.spelling import spell
    >>> [spell(to_term(value)) for value in ("Acme Corp", 0.1, 2.0, True, [1, "a"])]
    ['"Acme Corp"', '0.1', '2', 'true', '[1, a]']
    """
    if type(value) is int or value is None:
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return constant(composed(str.__str__(value)))
    if isinstance(value, Literal):
        return tuple(value)
    if isinstance(value, list | tuple):
        if depth == MAX_NESTING:
            raise ValueError(f"a list is nested more than {MAX_NESTING} deep, which is the limit")
        items = [to_term(item, depth + 1) for item in value]
        return None if None in items else (LIST, *items)
    if getattr(value, "shape", ()) != ():  # a NumPy array
        return to_term(value.tolist(), depth)
    if type(value).__name__ == "NAType" or value != value:  # NaN, and the NA and NaT of pandas
        return None
    if hasattr(value, "as_integer_ratio") and value not in (float("inf"), float("-inf")):
        return _exact(value)
    if hasattr(value, "isoformat"):
        return dates.write(value)
    if hasattr(value, "shape") and type(value.item()) is not type(value):  # a NumPy scalar
        return to_term(value.item(), depth)
    raise ValueError(f"{value!r:.60} is not text, a finite number, a date or a list of those")


def _exact(number: Any) -> Term:
    """A float is the decimal that it prints as, and not the nearest binary fraction."""
    if hasattr(number, "denominator"):
        return ratio(int(number.numerator), int(number.denominator))
    digits, _, exponent = (float.__repr__(number) if isinstance(number, float) else str(number)).lower().partition("e")
    if not exponent:
        return read_number(digits)
    if abs(power := int(exponent)) > MAX_TERM_SIZE:
        raise ValueError(f"{number} has more than {MAX_TERM_SIZE:,} digits, which is the limit")
    return ratio(read_number(digits) * 10 ** max(power, 0), 10 ** max(-power, 0))


def cell_text(value: Any) -> str:
    """A value of a workbook or a database as a CSV file would hold it."""
    if type(value) is float:
        return repr(value).removesuffix(".0")
    return "" if value is None else dates.write(value) if hasattr(value, "isoformat") else str(value)


def value_column(header: str, values: Sequence[Any], table: str, numbers: Sequence[int]) -> Column:
    """In Python a str is text, whatever it spells, and one column may hold values of several types."""
    kinds = set(map(type, values)) - {NoneType}
    if kinds <= {int}:
        return Column(header, values)
    if kinds == {str}:
        joined = "".join(filter(None, values))
        if joined.isascii() and ":" not in joined and {"", *BOOLEANS}.isdisjoint(values):
            return Column(header, values)
        changed = {text: term for text in set(values) if (term := to_term(text) or None) != text}
        return Column(header, list(map(changed.get, values, values)) if changed else values)
    terms = []
    for number, value in zip(numbers, values, strict=True):
        try:
            terms.append(None if (term := to_term(value)) == "" else term)
        except (ValueError, TypeError, ArithmeticError) as error:
            raise DataError(printable(str(error)), Place(table, number)) from None
    return Column(header, terms)


def rows_table(name: str, rows: Any) -> Table:
    """The table of some tuples, which are counted from 1."""
    # Going through a dict would lose its values. The edges of a networkx graph are a mapping too, but also a set.
    is_dict = isinstance(rows, Mapping) and not isinstance(rows, Set)
    if is_dict or isinstance(rows, bytes) or not isinstance(rows, Iterable):
        example = "its items()" if is_dict else "a list of tuples"
        raise DataError(f"{name} cannot be of type {type(rows).__name__}; give {example}")
    remaining, done = iter(rows), 0
    columns: list[list[Any]] = []
    while chunk := list(islice(remaining, _CHUNK)):
        check_time()
        if not set(map(type, chunk)) <= {tuple, list}:
            chunk = [_as_row(row, Place(name, number)) for number, row in enumerate(chunk, done + 1)]
        columns = columns if done else [[] for _ in chunk[0]]
        if set(map(len, chunk)) != {len(columns)}:
            number, row = next(pair for pair in enumerate(chunk, done + 1) if len(pair[1]) != len(columns))
            raise DataError(f"this row has {len(row)} values, but the first has {len(columns)}", Place(name, number))
        for column, values in zip(columns, zip(*chunk, strict=True), strict=True):
            column += values
        done += len(chunk)
    numbers = range(1, done + 1)
    return Table(name, [value_column(str(n), values, name, numbers) for n, values in enumerate(columns, 1)], numbers)


def _as_row(row: Any, place: Place) -> Sequence[Any]:
    if isinstance(row, Mapping | Set):
        advice = "pick its values in the order of the arguments"
        raise DataError(f"a row must be a tuple, not a {type(row).__name__}; {advice}", place)
    return tuple(row) if isinstance(row, Iterable) and not isinstance(row, str | bytes) else (row,)
