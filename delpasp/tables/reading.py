"""Tables of facts: rows from Python, CSV files and SQLite databases."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import compress, repeat
from operator import is_
from types import NoneType
from typing import Any, NamedTuple

from delpasp.errors import DataError, Notice, Place, printable
from delpasp.knowledge.facts import Block, Table
from delpasp.language.parser import parse_literal
from delpasp.language.source import composed
from delpasp.language.terms import Lit
from delpasp.limits import check_time
from delpasp.tables import csv_tables, sqlite_tables
from delpasp.tables.cells import Chunk, Column, Strays, value_chunks


class Loaded(NamedTuple):
    name: str
    block: Block
    notices: list[Notice]


def predicate_name(text: str) -> str:
    literal = parse_literal(text, "<predicate>")
    if len(literal) > 1:
        raise DataError(f"name the table's predicate without arguments: {literal[0]}")
    return str(literal[0])


def gather(name: str, table: Table, chunks: Iterable[Chunk]) -> Loaded:
    """One fact for each row that has no empty cell."""
    rows: dict[Lit, int] = {}
    skipped: list[int] = []
    strays: defaultdict[int, Strays] = defaultdict(Strays)
    for numbers, columns in chunks:
        check_time()
        table = table._replace(arity=len(columns))
        gaps: set[int] = set()
        for position, column in enumerate(columns):
            kinds = set(map(type, column))
            if NoneType in kinds:
                gaps.update(compress(numbers, map(is_, column, repeat(None))))
            if table.is_file:
                strays[position].see(numbers, column, kinds)
        facts = zip(zip(repeat(name), *columns), numbers, strict=False)
        rows.update((pair for pair in facts if pair[1] not in gaps) if gaps else facts)
        skipped += sorted(gaps)
    notices = [notice for column in strays.values() for notice in column.notices(table.name)]
    return Loaded(name, Block(rows, table), [*_about_gaps(table.name, skipped), *notices])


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
    table = Table(f"<rows of {name}>", -1, is_file=False)
    return gather(name, table, value_chunks(table.name, rows, _python_text))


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
        return gather(name, Table(label, -1, True), sqlite_tables.chunks(path, label, table, _names(columns)))
    return gather(name, Table(path, -1, True), csv_tables.chunks(path, _names(selection), header, encoding))


def _names(selection: str) -> list[str]:
    return selection.split(",") if selection else []
