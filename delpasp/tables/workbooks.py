"""Excel and OpenDocument workbooks, which calamine reads. A formula counts as the value that was saved with it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from typing import Any, BinaryIO
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import polars as pl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from delpasp.errors import DataError, printable
from delpasp.limits import check_time
from delpasp.tables.layout import TOP, find_layout, sheet_of
from delpasp.tables.python_values import cell_text
from delpasp.tables.sheets import Request, Sheet, choose_sheet, folded

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a merged cell's first and last corner."""
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_workbook(path: str, requests: Sequence[Request]) -> Iterator[Sheet]:
    try:
        with open(path, "rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            for request in requests:
                likely = names if request.sheet or len(names) == 1 else _likely(book, names, request)
                name = choose_sheet(path, likely, request.sheet, "sheet")
                is_ods = path.lower().endswith(".ods")
                sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
                yield _sheet(sheet, _merged_in_ods(file, name) if is_ods else sheet.merged_cell_ranges, request)
    except (CalamineError, BadZipFile, ElementTree.ParseError) as error:
        raise DataError(f"cannot read {printable(path)} as a workbook: {printable(str(error))}") from None


def _likely(book: CalamineWorkbook, names: list[str], request: Request) -> list[str]:
    """If no sheet is named: those that have the picked columns, or else those that are more than a column of notes."""
    wanted = set(map(folded, request.headers))
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    rows = [(sheet.name, row) for sheet in sheets for row in sheet.to_python(nrows=TOP)]
    if wanted:
        found = [name for name, row in rows if wanted <= set(map(folded, map(cell_text, row)))]
    else:
        found = [name for name, row in rows if len(row) - row.count("") > 1]
    return list(dict.fromkeys(found or [name for name, _ in rows] or names))


def _merged_in_ods(file: BinaryIO, name: str) -> Iterator[Merge]:
    """The cells that span several rows, which calamine does not report for OpenDocument."""
    content = ZipFile(file).read("content.xml")
    if not re.search(rb"""number-rows-spanned=["'](?!1["'])""", content):
        return
    sheet, top = None, 0
    for event, element in ElementTree.iterparse(BytesIO(content), ("start", "end")):
        if (event, element.tag) == ("start", f"{_ODS}table"):
            sheet, top = element.get(f"{_ODS}name"), 0
        elif (event, element.tag) == ("end", f"{_ODS}table-row"):
            check_time()
            left = 0
            for cell in element if sheet == name else ():
                if (height := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                    yield (top, left), (top + height - 1, left)
                left += int(cell.get(f"{_ODS}number-columns-repeated", 1))
            top += int(element.get(f"{_ODS}number-rows-repeated", 1))
            element.clear()


def _sheet(source: CalamineSheet, merges: Iterable[Merge], request: Request) -> Sheet:
    rows: list[list[Any]] = source.to_python(skip_empty_area=False)
    layout = find_layout([list(map(cell_text, row)) for row in rows[:TOP]], request)
    for (top, left), (bottom, _) in merges:
        # A cell that spans several rows of data belongs to each of them.
        for row in rows[top + 1 : bottom + 1] if top >= layout.start else ():
            if left < len(row):
                row[left] = rows[top][left]
    values, texts = {}, {}
    for position in layout.positions:
        check_time()
        values[position] = [_as_shown(row[position]) for row in rows[layout.start :]]
        texts[position] = pl.Series(list(map(cell_text, values[position])), dtype=pl.String)
    sheet = sheet_of(request, layout, texts)
    # The cells keep their types, since a number must not be read again as text with a decimal comma.
    kept = [number - 1 - layout.start for number in sheet.numbers]
    return sheet._replace(cells={position: [values[position][n] for n in kept] for position in sheet.cells})


def _as_shown(value: Any) -> Any:
    """A spreadsheet shows and exports 15 digits, so that its 0.1 + 0.2 is 0.3."""
    if type(value) is float and not value.is_integer():
        return float(f"{value:.15g}")
    return None if value == "" else value
