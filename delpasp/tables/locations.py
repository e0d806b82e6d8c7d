"""Where a table is: a file, perhaps a sheet or table in it, and perhaps some columns.

>>> picked_columns('id, filed:date("%b %d, %Y"), #row') == (("id", None, None), ("filed", "date", "%b %d, %Y"), ROW)
True
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from delpasp.errors import DataError, printable
from delpasp.language.directives import COLUMN_TYPES, TableColumn

ROW = TableColumn(None)
_TYPE = rf""":\s*(?P<type>{"|".join(COLUMN_TYPES)})(?:\((?P<quote>["']?)(?P<format>[^()]+)(?P=quote)\))?\s*"""
_COLUMN = rf"(?P<header>[^,]*?)(?:{_TYPE})?(?:,|\Z)"
_MARKED = (("number", "."), ("number", ","))
_KINDS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".arrow", ".feather"), "arrow"),
}


def split(text: str, folder: str = "") -> tuple[str, str]:
    """The file as the text spells it, and the rest, which is empty or starts with a colon.

    A file's name may itself hold a colon, so this looks at which files there are.
    """
    for cut in (len(text), *(colon.start() for colon in re.finditer(":", text))):
        if cut and os.path.exists(os.path.join(folder, text[:cut])):
            return text[:cut], text[cut:]
    raise DataError(f"cannot read {printable(os.path.join(folder, text))}: there is no such file")


def picked_columns(text: str) -> tuple[TableColumn, ...]:
    columns = []
    for found in (found for found in re.finditer(_COLUMN, text) if found[0]):
        column = TableColumn(found["header"].strip(), found["type"], found["format"])
        if column.format and column.type != "date" and (column.type, column.format) not in _MARKED:
            problem = 'has the decimal mark "." or ","' if column.type == "number" else "takes no format"
            raise DataError(printable(f"cannot read `{column}`: the type {column.type} {problem}"))
        columns.append(ROW if column.header == "#row" else column)
    return tuple(columns)


class Location(NamedTuple):
    """`kind` is `csv`, `workbook`, `sqlite`, `parquet` or `arrow`. No columns means all of them."""

    path: str
    kind: str
    sheet: str = ""
    columns: tuple[TableColumn, ...] = ()
    header: bool = True
    encoding: str | None = None
    is_for_first_release: bool = False
    """Whether the columns without a declared type are read as release 0.1 read them."""

    @classmethod
    def parse(
        cls,
        text: str,
        folder: str = "",
        columns: Sequence[TableColumn] = (),
        header: bool = True,
        encoding: str | None = None,
    ) -> Location:
        """Read `file`, `file:columns`, or for a workbook or a database `file:sheet` and `file:sheet:columns`."""
        from delpasp.tables.databases import is_database

        file, rest = split(text, folder)
        path, sheet, picks = os.path.join(folder, file), "", rest[1:]
        kind = _KINDS.get(os.path.splitext(path)[1].lower()) or ("sqlite" if is_database(path) else "csv")
        if kind in ("workbook", "sqlite"):
            sheet, _, picks = picks.partition(":")
        if picks and columns:
            raise DataError(
                f"{printable(file)} has no sheets, or its columns are given twice; drop `:{printable(picks)}`"
            )
        return cls(path, kind, sheet.strip(), tuple(columns) or picked_columns(picks), header, encoding)

    @property
    def name(self) -> str:
        """How messages and explanations cite the table."""
        return f"{self.path}:{self.sheet}" if self.sheet else self.path

    @property
    def headers(self) -> list[str]:
        """The names of the columns that are picked from the file."""
        return [column.header for column in self.columns if column.header is not None]
