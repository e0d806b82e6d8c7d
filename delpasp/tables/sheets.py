"""What every reader of files gives: the cells of one table, before its columns have types."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from delpasp.errors import DataError, Notice, Place, printable
from delpasp.language.source import composed

if TYPE_CHECKING:
    import polars as pl


class Sheet(NamedTuple):
    name: str
    headers: Sequence[str]
    cells: Mapping[int, pl.Series | list[Any]]
    """By position, at least the columns that were asked for."""
    numbers: Sequence[int]
    """The number of each row, as a spreadsheet shows it."""
    is_typed: bool = False
    """Whether the file says which columns are text, so that "42" is not a number."""
    separator: str = ""
    """What stands between the cells of a CSV file, which hints at how it writes numbers."""
    notices: Sequence[Notice] = ()
    is_grid: bool = False
    """Whether the headers are a row of cells like any other, which may in truth be the first row of data."""


class Request(NamedTuple):
    """What all the predicates of a program need from one sheet."""

    name: str
    sheet: str
    headers: Sequence[str]
    """The columns that are picked by name."""
    wants_all: bool
    has_header: bool


def folded(name: str) -> str:
    """The form in which names of columns and sheets are compared."""
    return " ".join(composed(name).casefold().split())


def pick(headers: Sequence[str], wanted: Sequence[str], place: Place) -> list[int]:
    """The positions of the wanted columns."""
    names = list(map(folded, headers))
    for name in wanted:
        if (count := names.count(folded(name))) != 1:
            known = printable(", ".join(filter(None, headers))[:300])
            problem = "more than one column is" if count else "no column is"
            raise DataError(f"{problem} called `{printable(name)}`; the columns are {known}", place)
    return [names.index(folded(name)) for name in wanted]


def positions(headers: Sequence[str], request: Request, place: Place) -> list[int]:
    """The columns to read, in the file's order."""
    picked = pick(headers, request.headers, place)
    return list(range(len(headers))) if request.wants_all else sorted(set(picked))


def choose_sheet(path: str, names: Sequence[str], wanted: str, noun: str) -> str:
    """The sheet or table with that name. The name may be left out if there is only one."""
    found = [name for name in names if name == wanted] or [
        name for name in names if not wanted or folded(name) == folded(wanted)
    ]
    if len(found) != 1:
        problem = f"has no {noun} `{printable(wanted)}`" if wanted else f"needs a {noun}, as in FILE:{noun.upper()}"
        advice = f"; columns come after the {noun}, as in FILE:{noun.upper()}:COLUMNS" * ("," in wanted)
        raise DataError(f"{printable(path)} {problem}; it has {printable(', '.join(names)) or 'none'}{advice}")
    return found[0]
