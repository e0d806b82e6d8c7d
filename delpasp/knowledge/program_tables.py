"""Giving a program the rows of its `#table`s, and of the tables that it is loaded with."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from delpasp.errors import DataError, DelpError, Notice, TimeLimitError
from delpasp.knowledge.cited_rows import with_rows_as_typed
from delpasp.knowledge.facts import block_of
from delpasp.knowledge.includes import cited, encoding_of, shown_path
from delpasp.knowledge.program import Program
from delpasp.language.directives import TableColumn, TableDirective
from delpasp.language.source import Span, place_of
from delpasp.tables.columns import Column
from delpasp.tables.locations import Location, split
from delpasp.tables.reading import predicate_name, python_table, read_tables
from delpasp.tables.table import Table


class _WantedTable(NamedTuple):
    """A signed name, a `Location` or rows from Python, and the `#table` that asks for them."""

    name: str
    rows: Any
    span: Span | None = None


class TableReader:
    """Reads each file once, however many predicates it feeds. `read` holds the tables of earlier programs too."""

    def __init__(
        self, header: bool, encoding: str | None, read: dict[Location, Table], report: Callable[[DelpError], None]
    ) -> None:
        self.notices: list[Notice] = []
        self.has_failed = False
        self._header, self._encoding, self._read, self._report = header, encoding, read, report

    def with_tables(self, program: Program, facts: Sequence[tuple[str, Any]]) -> Program:
        """A table of `facts` replaces the `#table` of its name, and takes the columns of that if it picks none."""
        columns = {directive.name: directive.columns for directive in program.settings.tables}
        wanted = self.located(facts)
        replaced = {one.name for one in wanted}
        for number, (name, rows, _) in enumerate(wanted):
            if isinstance(rows, Location):
                location = rows._replace(columns=rows.columns or columns.get(name, ()))
                wanted[number] = _WantedTable(name, as_read_for(program, name, location))
        for directive, folder, span in _directives(program):
            if directive.name in replaced:
                with suppress(DataError):  # It is not read, but no output may replace it.
                    program = program.with_files([os.path.join(folder, split(directive.location, folder)[0])])
                continue
            with self._reporting(span):
                wanted.append(
                    _WantedTable(directive.name, self._location(directive.location, folder, directive.columns), span)
                )
        self.read_files(wanted)
        for name, location in dict.fromkeys(one[:2] for one in wanted if isinstance(one.rows, Location)):
            if (table := self._read.get(location)) is not None:
                program = with_rows_as_typed(program.with_table(name, block_of(name, table)), name, location, table)
        held: list[Column] = []
        for name, rows, _ in wanted:
            if not isinstance(rows, Location):
                table = python_table(name, rows, columns.get(name, ()))
                table.columns = tuple(_held_once(column, held) for column in table.columns)
                program = program.with_table(name, block_of(name, table))
                self.notices += table.notices
        return program

    def located(self, facts: Sequence[tuple[str, Any]]) -> list[_WantedTable]:
        wanted = []
        for predicate, rows in facts:
            with self._reporting():
                is_path = isinstance(rows, str | os.PathLike)
                wanted.append(
                    _WantedTable(predicate_name(predicate), self._location(os.fspath(rows)) if is_path else rows)
                )
        return wanted

    def read_files(self, wanted: Sequence[_WantedTable]) -> None:
        by_file: dict[str, dict[Location, Span | None]] = {}
        for _, rows, span in wanted:
            if isinstance(rows, Location) and rows not in self._read:
                by_file.setdefault(os.path.realpath(rows.path), {})[rows] = span
        for spans in by_file.values():
            with self._reporting(next(iter(spans.values())) if len(spans) == 1 else None):
                for location, table in zip(spans, read_tables(list(spans)), strict=True):
                    table.name = cited(table.name)
                    self._read[location] = table
                    self.notices += table.notices

    def _location(self, text: str, folder: str = "", columns: Sequence[TableColumn] = ()) -> Location:
        location = Location.parse(text, folder, columns, self._header)
        return location._replace(encoding=encoding_of(location.path, self._encoding))

    @contextmanager
    def _reporting(self, span: Span | None = None) -> Iterator[None]:
        """An error that has no place of its own is given that of the span."""
        try:
            yield
        except TimeLimitError:
            raise
        except DelpError as error:
            self.has_failed = True
            self._report(error if error.place or not span else type(error)(error.message, place_of(span)))


def as_read_for(program: Program, name: str, location: Location) -> Location:
    """An agent that release 0.1 saved keeps that release's cells, in the tables that it could be given then."""
    if location.kind not in ("csv", "sqlite") or any(one.name == name for one in program.settings.tables):
        return location
    is_old = any(file.is_of_first_release for file in program.text.files)
    return location._replace(is_for_first_release=is_old)


def _directives(program: Program) -> Iterator[tuple[TableDirective, str, Span]]:
    """Each `#table`, with the folder that it starts from. Two files may have the same one, and mean two tables."""
    for directive, span in program.text.directives:
        if isinstance(directive, TableDirective) and (file := program.text.file_of(span)) and file.folder:
            yield directive, os.path.dirname(shown_path(file, "_")), span


def _held_once(column: Column, held: list[Column]) -> Column:
    """Parts of one DataFrame share their equal columns, and so their indexes, as the tables from one file do."""
    if type(column) is Column or (series := column.series) is None:  # Plain rows do without Polars.
        return column
    for other in held:
        if other.name == column.name and other.series is not None and series.equals(other.series, check_dtypes=True):
            return other
    held.append(column)
    return column
