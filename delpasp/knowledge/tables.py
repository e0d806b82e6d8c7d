"""Tables of facts: rows from Python, CSV files and SQLite databases."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from delpasp.errors import DataError, Notice, Place, printable
from delpasp.knowledge import csv_tables, sqlite_tables
from delpasp.knowledge.cells import Chunk, Column, value_chunks
from delpasp.knowledge.facts import Block, Table
from delpasp.language.parser import parse_literal
from delpasp.language.source import composed
from delpasp.language.terms import Lit
from delpasp.limits import check_time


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
    for numbers, columns in chunks:
        check_time()
        table = table._replace(arity=len(columns))
        facts: Iterable[tuple[Lit, int]] = zip(zip(repeat(name), *columns), numbers, strict=False)
        if any(None in column for column in columns):
            facts = list(facts)
            skipped += [number for fact, number in facts if None in fact]
            facts = [(fact, number) for fact, number in facts if None not in fact]
        rows.update(facts)
    count = (
        "1 row has an empty cell and gives"
        if len(skipped) == 1
        else f"{len(skipped):,} rows have an empty cell and give"
    )
    notices = [Notice(f"{count} no fact; this is the first", Place(table.name, skipped[0]))] if skipped else []
    return Loaded(name, Block(rows, table), notices)


def _python_text(cells: Sequence[str]) -> Column:
    """In Python a str is text, whatever it spells."""
    return cells if all(cells) and "".join(cells).isascii() else [composed(cell) or None for cell in cells]


def from_rows(predicate: str, rows: Iterable[Any]) -> Loaded:
    name = predicate_name(predicate)
    if isinstance(rows, str | os.PathLike):
        raise DataError("add_facts takes rows; to read a file, use add_table")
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
