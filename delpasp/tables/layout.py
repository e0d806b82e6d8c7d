"""Finding the table in a grid that was laid out for people, as CSV files and workbooks are.

Debts at the end of March        a title, which is skipped

name    amount                   the header
ann     120
bo      80
Total   200                      a row of totals, which is skipped with a warning

    Printed on 2 April               a note, which is skipped likewise
"""

from __future__ import annotations

import re
from array import array
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import polars as pl

from delpasp.errors import DataError, Notice, Place
from delpasp.tables.series import cleaned
from delpasp.tables.sheets import Request, Sheet, folded, positions
from delpasp.tables.totals import total_rows

TOP = 50
"""The header is looked for in this many rows, which is more than any title takes."""
_DATA = r"-?[0-9]+([.,][0-9]+)?|[0-9]{1,4}([-/.])[0-9]{1,2}\2[0-9]{1,4}|(?i:true|false)"
_NOTE = r"(?s).*:.*|\S+ \S+ .*|\([0-9]+ rows?\)"


class Layout(NamedTuple):
    start: int
    """How many rows stand above the data."""
    headers: list[str]
    positions: list[int]
    """The columns to read. The first two that have names are always read, since they show which rows are not data."""


def find_layout(top: Sequence[Sequence[str]], request: Request) -> Layout:
    """What the first rows say about all the others."""
    rows = [[cell.strip() for cell in row] for row in top]
    filled = [number for number, row in enumerate(rows) if any(row)]
    if not request.has_header:
        if request.headers:
            raise DataError(
                "columns are picked by their header, so they cannot be with --no-header", Place(request.name, 0)
            )
        width = len(rows[filled[0]]) if filled else 0
        return Layout(0, [str(n + 1) for n in range(width)], list(range(width)))
    if not filled:
        raise DataError("the table is empty; it needs at least a header", Place(request.name, 0))
    wanted = set(map(folded, request.headers))
    at = max(filled, key=lambda number: len(wanted.intersection(map(folded, rows[number]))))
    if wanted.isdisjoint(map(folded, rows[at])):
        at = _unnamed_header(rows, filled, request.name)
    headers, place = rows[at], Place(request.name, at + 1)
    chosen = positions(headers, request, place)
    if not wanted and any(re.fullmatch(_DATA, name) for name in headers):
        raise DataError(
            "the header holds a number or a date; pass --no-header if it is data, or else pick columns", place
        )
    is_ruled = at + 1 in filled and all(re.fullmatch("[-=:]{2,}|", cell) for cell in rows[at + 1])
    return Layout(at + 1 + is_ruled, headers, sorted({*chosen, *[n for n, name in enumerate(headers) if name][:2]}))


def _unnamed_header(rows: list[list[str]], filled: list[int], name: str) -> int:
    """With no names to look for, the header is the first of the fullest rows, if what is above it looks like a title.

    In `name` above `ann, fraud` it does not: to take `ann` for a header would lose a fact.
    """
    widths = [sum(map(bool, row)) for row in rows]
    is_data = [any(re.fullmatch(_DATA, cell) for cell in row) for row in rows]
    at = widths.index(max(widths))
    # A title with commas in it, or a list of settings, may be as wide as the table below the blank row.
    for later in (n for n in filled if n > at and not widths[n - 1] and widths[n] > 1 and not is_data[n]):
        is_title = is_data[at] or (not any(is_data[at:later]) and " " in "".join(rows[at]))
        if is_title and any(is_data[later + 1 : later + 2]) and widths[later] >= widths[later + 1]:
            return later
    if at == filled[0]:
        return at
    if is_data[at]:
        return max((n for n in filled if n < at), key=widths.__getitem__)
    if not widths[at - 1] or any(is_data[at:]) or (widths[at - 1] == 1 and " " in rows[at - 1][0]):
        return at
    message = "this row has fewer names than the rows below have cells; if it is a title, pick columns by name"
    raise DataError(message, Place(name, filled[0] + 1))


def sheet_of(request: Request, layout: Layout, cells: Mapping[int, pl.Series], separator: str = "") -> Sheet:
    """The rows of data among the text cells below the header."""
    frame = pl.DataFrame({str(position): cleaned(column) for position, column in cells.items()})
    numbers: Sequence[int] = range(layout.start + 1, layout.start + 1 + frame.height)
    if all(frame.null_count().row(0) if frame.width else [0]):
        is_filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        frame, numbers = frame.filter(is_filled), array("q", is_filled.arg_true() + numbers[0])
    for position in cells:
        if not layout.headers[position]:
            if len(found := frame[str(position)].is_not_null().arg_true()):
                message = f"column {position + 1} has no header; name it, or pick columns"
                raise DataError(message, Place(request.name, numbers[found[0]]))
            frame = frame.drop(str(position))
    notices = []
    if request.has_header:
        repeats = pl.all_horizontal(pl.col(name) == layout.headers[int(name)] for name in frame.columns)
        if len(found := frame.select(repeats).to_series().arg_true()):
            raise DataError("the header stands here again; remove this row", Place(request.name, numbers[found[0]]))
        if (end := _start_of_notes(frame, numbers)) < frame.height:
            notices.append(Notice("the notes from this row on give no fact", Place(request.name, numbers[end])))
            frame, numbers = frame[:end], numbers[:end]
        if totals := total_rows(frame):
            others = f", like {len(totals) - 1:,} more below" if totals[1:] else ""
            message = f"this row holds totals, and gives no fact{others}"
            notices.append(Notice(message, Place(request.name, numbers[totals[0]])))
            is_data = pl.repeat(True, frame.height, eager=True).scatter(totals, False)
            frame, numbers = frame.filter(is_data), array("q", compress(numbers, is_data))
    columns = {int(column.name): column for column in frame}
    return Sheet(
        request.name, layout.headers, columns, numbers, separator=separator, notices=notices, is_grid=request.has_header
    )


def is_note(row: Sequence[str | None]) -> bool:
    """Whether the row is a sentence in the first column, and nothing else."""
    return bool(row and re.fullmatch(_NOTE, row[0] or "")) and not any(row[1:])


def _start_of_notes(frame: pl.DataFrame, numbers: Sequence[int]) -> int:
    """Notes stand at the very end, below a blank row."""
    start = frame.height
    for position in range(frame.height - 1, max(0, frame.height - TOP), -1):
        if frame.width < 2 or not is_note(frame.row(position)):
            break
        start = position if numbers[position] > numbers[position - 1] + 1 else start
    return start
