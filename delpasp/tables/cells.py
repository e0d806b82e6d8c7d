"""The cells of a table as terms, a chunk of rows at a time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import filterfalse, islice
from types import NoneType
from typing import Any

from delpasp.errors import DataError, Notice, Place, printable
from delpasp.knowledge.values import to_term
from delpasp.language.advice import shown
from delpasp.language.columns import shared
from delpasp.language.numbers import read_number, read_numbers
from delpasp.language.source import composed
from delpasp.language.terms import Term

CHUNK = 5000
Column = Sequence[Any]
Chunk = tuple[Sequence[int], Sequence[Column]]
"""The numbers of some rows, and their terms column by column. None stands for an empty cell."""

_NUMBER = r"-?+(?:0|[1-9][0-9]*+)(?:\.[0-9]++|)"
_is_number = re.compile(_NUMBER).fullmatch
_DIGITS = r"(?:\d++(?>(?:[ '’\xa0\u202f]\d{3})*)(?:[.．]\d*+|)|\.\d++)"
_LOOKALIKE = (
    rf"\n(?![a-zA-Z]|[0-9]++\n)([-+−－(]?+(?:[$€£] ?|)-?+{_DIGITS}(?:[eE][-+]?\d++|)(?:[-)]|[ \xa0]?[%$€£]|))\n"
)
"""A line that is a number as spreadsheets show them: `1.2E+03`, `+5`, `(4)`, `1 200`, `$5` or `5%`, but not `007`."""


def cell_term(cell: str) -> Term:
    """A plain decimal number is that number, an empty cell is None, and anything else is a constant."""
    cell = composed(cell.strip())
    return read_number(cell) if _is_number(cell) else cell or None


def text_column(cells: Sequence[str]) -> Column:
    """`cell_term` for a whole column. Most columns need no Python for each cell."""
    if repeated := shared(cells, cell_term):
        return list(repeated)
    cells = list(map(str.strip, cells))
    joined = "\n".join(["", *cells, ""])
    if not re.search(rf"\n(?:{_NUMBER}|)\n", joined) and composed(joined) == joined:
        return cells
    if joined.count("\n") == len(cells) + 1 and not re.search(rf"\n(?!{_NUMBER}\n|\Z)", joined):
        return list(read_numbers(cells))
    return list(map(cell_term, cells))


class Strays:
    """Watches one column for text that was probably meant as a number."""

    def __init__(self) -> None:
        self._numbers = self._texts = 0
        self._first_text: tuple[int, str] | None = None
        self._lookalike: tuple[int, str] | None = None

    def see(self, rows: Sequence[int], column: Column, kinds: set[type]) -> None:
        texts = column if kinds == {str} else [term for term in column if type(term) is str] if str in kinds else []
        self._texts += len(texts)
        self._numbers += len(column) - len(texts) - (sum(term is None for term in column) if NoneType in kinds else 0)
        if texts and not self._first_text and (text := next(filterfalse(str.isdigit, texts), None)):
            self._first_text = rows[column.index(text)], text
        if texts and not self._lookalike:
            found = re.search(_LOOKALIKE, "\n".join(["", *texts, ""]))
            if found and found[1] in texts:
                self._lookalike = rows[column.index(found[1])], found[1]

    def notices(self, table: str) -> Iterator[Notice]:
        if stray := self._lookalike or (self._numbers > self._texts and self._first_text):
            advice = "write a number as in -1234.5, and leave a cell empty if its value is unknown"
            yield Notice(f"`{shown(stray[1])}` is read as text, not as a number; {advice}", Place(table, stray[0]))


def value_chunks(table: str, rows: Iterable[Any], text: Callable[[Sequence[str]], Column]) -> Iterator[Chunk]:
    """Rows of Python values, counted from 1. `text` gives the terms of a column of strings."""
    remaining, done, width = iter(rows), 0, None
    while chunk := list(islice(remaining, CHUNK)):
        numbers = range(done + 1, done + 1 + len(chunk))
        if not set(map(type, chunk)) <= {tuple, list}:
            chunk = [_as_row(row, Place(table, number)) for number, row in zip(numbers, chunk, strict=True)]
        width = len(chunk[0]) if width is None else width
        if set(map(len, chunk)) != {width}:
            number, row = next(pair for pair in zip(numbers, chunk, strict=True) if len(pair[1]) != width)
            raise DataError(f"this row has {len(row)} values, but the first has {width}", Place(table, number))
        yield numbers, [_value_column(table, numbers, values, text) for values in zip(*chunk, strict=True)]
        done += len(chunk)


def _as_row(row: Any, place: Place) -> Sequence[Any]:
    if isinstance(row, Mapping | Set):
        advice = "pick its values in the order of the arguments"
        raise DataError(f"a row must be a tuple, not a {type(row).__name__}; {advice}", place)
    return tuple(row) if isinstance(row, Iterable) and not isinstance(row, str | bytes) else (row,)


def _value_column(table: str, numbers: range, values: Column, text: Callable[[Sequence[str]], Column]) -> Column:
    kinds = set(map(type, values))
    if kinds <= {int, NoneType}:
        return values
    if kinds <= {str, NoneType}:
        return text([value or "" for value in values] if NoneType in kinds else values)
    terms = []
    for number, value in zip(numbers, values, strict=True):
        try:
            terms.append(to_term(value))
        except (ValueError, TypeError, ArithmeticError) as error:
            raise DataError(printable(str(error)), Place(table, number)) from None
    texts = iter(text([term for term in terms if type(term) is str]))
    return [next(texts) if type(term) is str else term for term in terms]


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
