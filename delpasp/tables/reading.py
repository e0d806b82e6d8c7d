"""The way in: typed tables from files, and from what a Python caller gives.

>>> table = python_table("age", [("ann", 40), ("bo", 17.5)])
>>> table.name, [column.type for column in table.columns]
('<rows of age>', ['text', 'number'])
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from delpasp.errors import DataError, Notice, Place, printable
from delpasp.language.directives import TableColumn
from delpasp.language.parser import parse_literal
from delpasp.limits import check_time
from delpasp.tables.columns import Column
from delpasp.tables.first_release import cell_by_cell
from delpasp.tables.locations import Location
from delpasp.tables.python_values import rows_table
from delpasp.tables.sheets import Request, Sheet, folded, pick
from delpasp.tables.table import Table


def predicate_name(text: str) -> str:
    """The signed name that a table is given."""
    literal = parse_literal(text, "<predicate>")
    if len(literal) > 1:
        raise DataError(f"name the table's predicate without arguments: {literal[0]}")
    return str(literal[0])


def python_table(name: str, rows: Any, columns: Sequence[TableColumn] = ()) -> Table:
    """The table of some rows, or of a DataFrame of pandas, Polars or Arrow.

    `columns` are those of a `#table` that it stands in for. A DataFrame that has none of them is read by position.
    """
    if isinstance(rows, str | os.PathLike):
        raise DataError("add_facts takes rows; to read a file, use add_table")
    label = f"<rows of {name}>"
    if hasattr(rows, "iloc") or hasattr(rows, "__arrow_c_stream__") or type(rows).__name__ == "LazyFrame":
        from delpasp.tables.frames import frame_sheet

        sheet = frame_sheet(label, rows)
        is_named = any(one.header and folded(one.header) in map(folded, sheet.headers) for one in columns)
        return _table(sheet, columns if is_named else (), {}, None)
    table = rows_table(label, rows)
    table.notices += _about_gaps(table, table.columns)
    return table


def read_tables(locations: Sequence[Location]) -> list[Table]:
    """One table for each location. Each file is read once, and each of its columns is typed once."""
    files: dict[tuple[str, str | None], dict[tuple[str, bool], list[Location]]] = {}
    for location in locations:
        sheets = files.setdefault((os.path.realpath(location.path), location.encoding), {})
        sheets.setdefault((folded(location.sheet), location.header), []).append(location)
    tables: dict[Location, Table] = {}
    for (file, _), sheets in files.items():
        groups = list(sheets.values())
        for group, sheet in zip(groups, _read(groups[0][0], list(map(_request, groups))), strict=True):
            typed: dict[tuple[object, ...], Column] = {}
            tables |= {one: _table(sheet, one.columns, typed, file, one.is_for_first_release) for one in group}
            tables[group[0]].notices += sheet.notices
    return [tables[location] for location in locations]


def _request(group: Sequence[Location]) -> Request:
    headers = [header for location in group for header in location.headers]
    first = group[0]
    return Request(first.name, first.sheet, headers, not all(location.columns for location in group), first.header)


def _read(location: Location, requests: Sequence[Request]) -> Iterable[Sheet]:
    path = location.path
    try:
        if location.kind == "sqlite":
            from delpasp.tables.databases import read_database

            return read_database(path, requests)
        if location.kind == "workbook":
            from delpasp.tables.workbooks import read_workbook

            return list(read_workbook(path, requests))
        if location.kind == "csv":
            from delpasp.tables.csv_files import read_csv

            return [read_csv(path, request, location.encoding) for request in requests]
        from delpasp.tables.frames import read_columnar

        return [read_columnar(path, location.kind, request) for request in requests]
    except OSError as error:
        raise DataError(printable(f"cannot read {path}: {error.strerror or error}")) from None


def _table(
    sheet: Sheet,
    wanted: Sequence[TableColumn],
    typed: dict[tuple[object, ...], Column],
    file: str | None,
    is_for_first_release: bool = False,
) -> Table:
    """The wanted columns, or else all. `typed` holds those that other tables have already taken from the sheet."""
    from delpasp.tables.cells import typed_column

    place = Place(sheet.name, 0)
    chosen = [(None if one.header is None else pick(sheet.headers, [one.header], place)[0], one) for one in wanted]
    columns, undeclared = [], []
    for position, one in chosen or [(position, TableColumn(sheet.headers[position])) for position in sheet.cells]:
        check_time()
        is_untyped = is_for_first_release and not one.type
        if (key := (position, one.type, one.format, is_untyped)) not in typed:
            if position is None:
                typed[key] = Column("#row", sheet.numbers)
            elif is_untyped:
                typed[key] = cell_by_cell(typed_column(sheet, position, one._replace(type="text")))
            else:
                typed[key] = typed_column(sheet, position, one)
            typed[key].is_open = (
                is_untyped or one.type == "text" or (not file and isinstance(sheet.cells[position or 0], list))
            )
        columns.append(typed[key])
        if position is not None and not one.type:
            undeclared.append(typed[key])
    table = Table(sheet.name, columns, sheet.numbers, file)
    table.has_assumed_header = sheet.is_grid and not wanted
    table.notices += _about_gaps(table, undeclared)
    return table


def _about_gaps(table: Table, columns: Iterable[Column]) -> Iterator[Notice]:
    """Whoever declares a column's type has looked at it, so the caller leaves such columns out."""
    for column in columns:
        if gaps := column.gaps():
            rows = "1 row has" if len(gaps) == 1 else f"{len(gaps):,} rows have"
            effect = "gives no fact" if len(gaps) == 1 else "give no fact; this is the first"
            message = f"{rows} an empty cell in column `{printable(column.name)}` and {effect}"
            yield Notice(message, Place(table.name, table.numbers[gaps[0]]))
