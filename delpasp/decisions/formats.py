"""Writing a table, so that its text stays text."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import BinaryIO

import polars as pl

from delpasp.errors import DataError, expect, printable
from delpasp.language.source import FilePath

FrameWriter = Callable[[pl.DataFrame, BinaryIO], object]

_FORMULA = r"\A[=+\-@\t\r]"
"""A spreadsheet runs a cell of a CSV file that starts so. After an apostrophe it is text."""
_SHEET_ROWS, _CELL_LENGTH, _EXACT_DIGITS = 1_048_576, 32_767, 15
"""The most that Excel holds."""


def _separated(frame: pl.DataFrame, file: BinaryIO, separator: str = ",") -> None:
    risky = [one for one in frame if one.dtype == pl.String and one.str.contains(_FORMULA).any()]
    frame.with_columns(one.str.replace(_FORMULA, "'$0") for one in risky).write_csv(file, separator=separator)


def _for_terminal(frame: pl.DataFrame, file: BinaryIO) -> None:
    texts = (one for one in frame if one.dtype == pl.String)
    _separated(frame.with_columns(one.map_elements(printable, pl.String) for one in texts), file)


def _json_lines(frame: pl.DataFrame, file: BinaryIO) -> None:
    """Polars would put decimals in quotes, so each line is put together from its members."""
    members = []
    for column in frame:
        if isinstance(column.dtype, pl.Decimal):
            members.append(f'"{column.name}":' + pl.col(column.name).cast(pl.String).fill_null("null"))
        else:
            members.append(pl.struct(column.name).struct.json_encode().str.slice(1).str.strip_suffix("}"))
    lines = frame.select("{" + pl.concat_str(members, separator=",") + "}")
    lines.write_csv(file, include_header=False, quote_style="never")


def _workbook(frame: pl.DataFrame, file: BinaryIO) -> None:
    from xlsxwriter import Workbook  # type: ignore[import-untyped]

    if frame.height >= _SHEET_ROWS:
        raise DataError(f"an Excel sheet cannot hold {frame.height:,} rows; write a .csv or .parquet file")
    with Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet("Decisions")
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, frame.height, frame.width - 1)
        for number, row in enumerate(chain([frame.columns], frame.iter_rows())):
            for place, cell in enumerate(row):
                if isinstance(cell, str) and len(cell) > _CELL_LENGTH:
                    raise DataError(f"an Excel cell cannot hold the text in row {number + 1}; write a .csv file")
                if isinstance(cell, str) or len(str(cell).strip("-0.").replace(".", "")) > _EXACT_DIGITS:
                    sheet.write_string(number, place, str(cell))
                elif cell is not None:
                    sheet.write_number(number, place, cell)


_WRITERS: dict[str, FrameWriter] = {
    ".tsv": partial(_separated, separator="\t"),
    ".parquet": pl.DataFrame.write_parquet,
    ".xlsx": _workbook,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
}
_OTHER_FORMATS = (".json", ".xls", ".xlsm", ".ods", ".db", ".sqlite", ".arrow", ".feather", ".gz", ".zip")
"""CSV under one of these names would mislead."""


def writer_for(path: FilePath) -> FrameWriter:
    expect(path, str | os.PathLike, "the path of a file to write")
    ending = os.path.splitext(path)[1].lower()
    if ending in _OTHER_FORMATS:
        raise DataError(f"decisions cannot be written as {ending}; use .csv, .tsv, .parquet, .xlsx or .jsonl")
    return _for_terminal if os.fspath(path) == "-" and sys.stdout.isatty() else _WRITERS.get(ending, _separated)
