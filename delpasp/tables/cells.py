"""Giving a column its one type, which is the declared one or else the one that all its cells have.

| Cells | Column |
|---|---|
| `12`, `N/A`, `1,200.50` | Numbers, with one empty cell |
| `31/12/2023`, `02/07/2024` | Dates |
| `01234`, `12345` | Text, since the first is not a number |
| `01/12/2024`, `02/07/2024` | An error, since nothing shows whether the day comes first |

Parquet files and DataFrames say which columns are text, and those stay text unless a type is declared.
"""

from __future__ import annotations

from datetime import date
from types import NoneType
from typing import Any

import polars as pl

from delpasp.errors import DataError, Place, printable
from delpasp.language.advice import shown
from delpasp.language.directives import TableColumn
from delpasp.tables.columns import Column
from delpasp.tables.date_cells import iso_dates, seem_dates, written
from delpasp.tables.number_cells import TYPES, decimals, declared_decimals, marks, narrowed
from delpasp.tables.python_values import cell_text, value_column
from delpasp.tables.series import CellError, SeriesColumn, all_fit, cleaned, constants, fits, number_column, only
from delpasp.tables.sheets import Sheet

_NO_VALUE = ["N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "NaT", "<NA>", "\\N"]
_NO_VALUE_AMONG_OTHERS = [*_NO_VALUE, "NA", "na", "n.a.", "N.A.", "Null", "None"]
"""A column that holds only `NA` may mean Namibia, so these count as empty only beside numbers, dates or booleans."""
_DASHES = ["-", "–", "—"]
"""In accounts a dash may mean nought, so it counts as empty only in a column whose type is declared."""
_TRUTH = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "wahr", "vrai", "verdadero", "vero", "waar"), "true"),
    **dict.fromkeys(("false", "f", "no", "n", "0", "falsch", "faux", "falso", "onwaar"), "false"),
}
_BOOLEAN = "(?i:true|false)|WAHR|FALSCH|VRAI|FAUX|VERDADERO|VERO|FALSO|WAAR|ONWAAR"
"""What needs no declaration: the words that spreadsheets write, each in its own language."""


def typed_column(sheet: Sheet, position: int, wanted: TableColumn) -> Column:
    name, cells = sheet.headers[position], sheet.cells[position]
    try:
        if isinstance(cells, list):
            if (sheet.is_typed and not wanted.type) or bytes in set(map(type, cells)):
                return value_column(name, cells, sheet.name, sheet.numbers)
            return _from_values(sheet, name, cells, wanted)
        return (_from_series if sheet.is_typed else _from_texts)(sheet, name, cells, wanted)
    except CellError as error:
        cell = shown(cell_text(cells[error.position]))
        types = " or ".join(f"`{wanted._replace(header=name, type=kind, format=None)}`" for kind in error.types)
        advice = f"give the column a type, as in {types}" if types else "correct the cell, or leave it empty"
        message = f"`{cell}` in column `{name}` {error.problem}; {advice}"
        raise DataError(printable(message), Place(sheet.name, sheet.numbers[error.position])) from None
    except pl.exceptions.PolarsError as error:
        reason = str(error).partition("\n")[0]
        raise DataError(printable(f"cannot read column `{wanted}`: {reason}"), Place(sheet.name, 0)) from None


def _from_series(sheet: Sheet, name: str, series: pl.Series, wanted: TableColumn) -> Column:
    """A column that has a type of Polars."""
    kind = series.dtype
    if kind.is_numeric():
        series = series.fill_nan(None) if kind.is_float() else series
        if kind.is_float() and series.is_infinite().any():
            raise CellError(series.is_infinite(), "is not a finite number")
        if kind.is_signed_integer() and kind != pl.Int128 and wanted.type in (None, "number"):
            return SeriesColumn(name, series.cast(pl.Int64))
        texts = decimals(series.cast(pl.String).str.replace("e([0-9])", "e+$1").str.strip_suffix(".0"), ".")
        if wanted.type in (None, "number"):
            return number_column(name, texts)
    elif kind in (pl.Date, pl.Datetime, pl.Time):
        texts = written(series)
        if wanted.type in (None, "date"):
            return SeriesColumn(name, texts)
    elif kind in (pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Null):
        texts = series.cast(pl.String)
    else:
        return value_column(name, series.to_list(), sheet.name, sheet.numbers)
    if wanted.type in (None, "text"):
        return SeriesColumn(name, constants(texts))
    return _from_texts(sheet, name, cleaned(texts), wanted)


def _from_values(sheet: Sheet, name: str, values: list[Any], wanted: TableColumn) -> Column:
    """A column of a workbook or a database, in which each cell has a type of its own."""
    kinds = set(map(type, values)) - {NoneType}
    if len(kinds) == 1 and kinds <= {int, float, bool, date}:
        return _from_series(sheet, name, pl.Series(values), wanted)
    texts = cleaned(pl.Series(values if kinds <= {str} else list(map(cell_text, values)), dtype=pl.String))
    is_number = pl.Series([type(value) in (int, float) for value in values]) if kinds & {int, float} else None
    return _from_texts(sheet, name, texts, wanted, is_number)


def _from_texts(
    sheet: Sheet, name: str, texts: pl.Series, wanted: TableColumn, is_number: pl.Series | None = None
) -> Column:
    """`is_number` marks the cells that were stored as numbers, which no decimal comma applies to."""
    if wanted.type == "text":
        return SeriesColumn(name, constants(texts))
    is_empty = texts.is_in(_NO_VALUE_AMONG_OTHERS + _DASHES * bool(wanted.type))
    filled = only(texts, ~is_empty) if is_empty.any() else texts
    if filled.null_count() == len(filled):
        return SeriesColumn(name, filled if wanted.type or texts.is_in(_NO_VALUE).all() else texts)
    if wanted.type in (None, "number"):
        spelt = filled if is_number is None else only(filled, ~is_number)
        plain = declared_decimals(narrowed(spelt), wanted.format or ".") if wanted.type else _numbers(sheet, spelt)
        if plain is not None and is_number is not None:
            if (is_infinite := is_number & fits(filled, "-?inf")).any():
                raise CellError(is_infinite, "is not a finite number")
            plain = plain.fill_null(decimals(only(filled, is_number), "."))
        if plain is not None:
            return number_column(name, plain)
    if wanted.type == "boolean" or (not wanted.type and all_fit(filled, _BOOLEAN)):
        truths = filled.str.to_lowercase().replace_strict(_TRUTH, default=None)
        return SeriesColumn(name, _whole(truths, filled, "is not true or false, yes or no, 1 or 0"))
    if wanted.type == "date":
        problem = f"is not a date of the form {wanted.format}" if wanted.format else "is not a date in a usual form"
        types = [] if wanted.format else ["date(FORMAT)"]
        return SeriesColumn(name, _whole(iso_dates(filled, wanted.format), filled, problem, *types))
    if seem_dates(filled) and (moments := iso_dates(filled)).null_count() == filled.null_count():
        return SeriesColumn(name, moments)
    return SeriesColumn(name, constants(texts))


def _whole(values: pl.Series, texts: pl.Series, problem: str, *types: str) -> pl.Series:
    """The values, if each cell gave one."""
    if values.null_count() > texts.null_count():
        raise CellError(values.is_null() & texts.is_not_null(), problem, *types)
    return values


def _numbers(sheet: Sheet, texts: pl.Series) -> pl.Series | None:
    """The cells as plain decimals, if all are numbers."""
    if all_fit(texts, "-?(?:0|[1-9][0-9]*)"):
        return texts
    texts = narrowed(texts)
    possible = marks(texts)
    if possible == "," and sheet.separator != ";" and not texts.str.contains(",").any():
        return None  # Such as 192.168.100.200
    if len(possible) == 2 and (doubtful := texts.str.contains("[.,]")).any():
        possible = _mark_of_file(sheet, "," if texts.str.contains(",").any() else ".")
        if len(possible) != 1:
            raise CellError(doubtful, "may have decimals or thousands", *TYPES.values())
    return decimals(texts, possible[0]) if possible else None


def _mark_of_file(sheet: Sheet, seen: str) -> str:
    """The decimal mark for a column of cells like `1.200` or `1,200`. If that is in doubt, both or neither.

    Commas between cells speak for a point, semicolons for a comma, and other columns for the mark that they need. But
    programs write semicolons and points together often enough that nothing settles `1.200` there.
    """
    votes = {",": {"."}, ";": {",", seen}}.get(sheet.separator, {"."} & {seen})
    for cells in sheet.cells.values():
        texts = (
            pl.Series([one for one in cells if type(one) is str], dtype=pl.String) if isinstance(cells, list) else cells
        )
        if len(needed := marks(texts.filter(~texts.is_in(_NO_VALUE_AMONG_OTHERS)))) == 1:
            votes.add(needed)
    return "".join(votes)
