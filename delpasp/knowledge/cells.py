"""The cells of a table as terms, a chunk of rows at a time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any

from delpasp.errors import DataError, Place, printable
from delpasp.knowledge.values import to_term
from delpasp.language.numbers import read_number
from delpasp.language.source import composed
from delpasp.language.terms import Term

CHUNK = 5000
Column = Sequence[Any]
Chunk = tuple[Sequence[int], Sequence[Column]]
"""The numbers of some rows, and their terms column by column. None stands for an empty cell."""

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?")


def cell_term(cell: str) -> Term:
    """A plain decimal number is that number, an empty cell is None, and anything else is a constant."""
    cell = composed(cell.strip())
    return read_number(cell) if _NUMBER.fullmatch(cell) else cell or None


def text_column(cells: Sequence[str]) -> Column:
    """`cell_term` for a whole column. Most columns need no work for each cell."""
    joined = "\n".join(["", *cells, ""])
    if joined.isascii() and joined.count("\n") == len(cells) + 1:
        if not re.search(r"\n[-0-9\s]|\s\n", joined):
            return cells
        if not re.search(r"\n(?!(?:[1-9][0-9]{0,17}+|0)\n|\Z)", joined):
            return list(map(int, cells))
    return list(map(cache(cell_term), cells))


def value_chunks(table: str, rows: Iterable[Any], text: Callable[[Sequence[str]], Column]) -> Iterator[Chunk]:
    """Rows of Python values, counted from 1. `text` gives the terms of a column of strings."""
    remaining, done, width = iter(rows), 0, None
    while chunk := list(islice(remaining, CHUNK)):
        numbers = range(done + 1, done + 1 + len(chunk))
        if not set(map(type, chunk)) <= {tuple, list}:
            chunk = [_as_row(row) for row in chunk]
        width = len(chunk[0]) if width is None else width
        if set(map(len, chunk)) != {width}:
            number, row = next(pair for pair in zip(numbers, chunk, strict=True) if len(pair[1]) != width)
            raise DataError(f"this row has {len(row)} values, but the first has {width}", Place(table, number))
        yield numbers, [_value_column(table, numbers, values, text) for values in zip(*chunk, strict=True)]
        done += len(chunk)


def _as_row(row: Any) -> Sequence[Any]:
    if isinstance(row, Mapping):
        raise DataError("a row must be a tuple, not a mapping; pick its values in the order of the arguments")
    return tuple(row) if isinstance(row, Iterable) and not isinstance(row, str | bytes) else (row,)


def _value_column(table: str, numbers: range, values: Column, text: Callable[[Sequence[str]], Column]) -> Column:
    kinds = set(map(type, values))
    if kinds in ({str}, {int}):
        return text(values) if kinds == {str} else values
    terms = []
    for number, value in zip(numbers, values, strict=True):
        try:
            term = to_term(value)
        except (ValueError, TypeError) as error:
            raise DataError(printable(str(error)), Place(table, number)) from None
        terms.append(text([term])[0] if isinstance(term, str) else term)
    return terms


def pick(header: Sequence[str], wanted: Sequence[str], place: Place, hint: str = "") -> list[int]:
    """The positions of the wanted columns, ignoring case and surrounding spaces."""
    names = [composed(name).strip().casefold() for name in header]
    positions = []
    for name in wanted:
        found = [n for n, other in enumerate(names) if other == composed(name).strip().casefold()]
        if len(found) != 1:
            problem = "more than one column is" if found else "no column is"
            known = printable(", ".join(header)[:300])
            raise DataError(f"{problem} called `{printable(name.strip())}`; the columns are {known}{hint}", place)
        positions += found
    return positions
