"""Tables of facts: rows from Python, CSV files and SQLite databases."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

from delpasp.errors import DataError, Notice, Place, printable
from delpasp.knowledge.facts import Block, block_of
from delpasp.language.parser import parse_literal
from delpasp.language.source import composed
from delpasp.limits import check_time
from delpasp.tables import csv_tables, sqlite_tables
from delpasp.tables.cells import Chunk, Column, Strays, value_chunks
from delpasp.tables.columns import Column as Typed
from delpasp.tables.table import Table


class Loaded(NamedTuple):
    name: str
    block: Block
    notices: list[Notice]


def predicate_name(text: str) -> str:
    literal = parse_literal(text, "<predicate>")
    if len(literal) > 1:
        raise DataError(f"name the table's predicate without arguments: {literal[0]}")
    return str(literal[0])


def gather(name: str, label: str, file: str | None, chunks: Iterable[Chunk]) -> Loaded:
    """One fact for each row that has no empty cell."""
    rows: list[int] = []
    terms: defaultdict[int, list[Any]] = defaultdict(list)
    strays: defaultdict[int, Strays] = defaultdict(Strays)
    for numbers, columns in chunks:
        check_time()
        rows += numbers
        for position, column in enumerate(columns):
            terms[position] += column
            if file:
                strays[position].see(numbers, column, set(map(type, column)))
    typed = [Typed(str(position + 1), column) for position, column in terms.items()]
    table = Table(label, typed, rows, file and os.path.realpath(file))
    skipped = sorted({rows[position] for column in typed for position in column.gaps()})
    notices = [notice for column in strays.values() for notice in column.notices(label)]
    return Loaded(name, block_of(name, table), [*_about_gaps(label, skipped), *notices])


def _about_gaps(table: str, rows: list[int]) -> Iterator[Notice]:
    if len(rows) == 1:
        yield Notice("1 row has an empty cell and gives no fact", Place(table, rows[0]))
    elif rows:
        yield Notice(
            f"{len(rows):,} rows have an empty cell and give no fact; this is the first", Place(table, rows[0])
        )


def _python_text(cells: Sequence[str]) -> Column:
    """In Python a str is text, whatever it spells."""
    return cells if all(cells) and "".join(cells).isascii() else [composed(cell) or None for cell in cells]


def from_rows(predicate: str, rows: Iterable[Any]) -> Loaded:
    name = predicate_name(predicate)
    if isinstance(rows, str | os.PathLike):
        raise DataError("add_facts takes rows; to read a file, use add_table")
    if hasattr(rows, "itertuples"):  # Iterating over a pandas DataFrame gives the names of its columns.
        rows = rows.itertuples(index=False, name=None)
    if not isinstance(rows, Set) and (isinstance(rows, Mapping | bytes) or not isinstance(rows, Iterable)):
        example = "its items()" if isinstance(rows, Mapping) else "a list of tuples"
        raise DataError(f"the rows of {name} cannot be of type {type(rows).__name__}; give {example}")
    label = f"<rows of {name}>"
    return gather(name, label, None, value_chunks(label, rows, _python_text))


def from_file(predicate: str, location: str, header: bool = True, encoding: str | None = None) -> Loaded:
    """Read `file.csv`, `file.csv:column,column`, `file.db:table` or `file.db:table:column,column`."""
    name = predicate_name(predicate)
    cuts = [len(location), *(colon.start() for colon in re.finditer(":", location))]
    cut = next((cut for cut in cuts if os.path.exists(location[:cut])), None)
    if cut is None:
        raise DataError(f"cannot read {printable(location)}: there is no such file")
    path, selection = location[:cut], location[cut + 1 :]
    if sqlite_tables.is_database(path):
        table, _, columns = selection.partition(":")
        label = f"{path}:{table}" if table else path
        return gather(name, label, path, sqlite_tables.chunks(path, label, table, _names(columns)))
    return gather(name, path, path, csv_tables.chunks(path, _names(selection), header, encoding))


def _names(selection: str) -> list[str]:
    return selection.split(",") if selection else []
