"""Tables that bring their own types: Parquet and Arrow files, and the tables of pandas, Polars and Arrow."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import polars as pl

from delpasp.errors import DataError, Place, printable
from delpasp.tables.sheets import Request, Sheet, positions


def read_columnar(path: str, kind: str, request: Request) -> Sheet:
    """Polars is handed the open file, so that it never takes the path for a pattern or an address."""
    try:
        with open(path, "rb") as file:
            rows = pl.scan_parquet(file) if kind == "parquet" else pl.read_ipc(file.read()).lazy()
            headers = rows.collect_schema().names()
            chosen = positions(headers, request, Place(path, 0)) or [0]
            frame = rows.select(pl.nth(chosen)).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise DataError(f"cannot read {printable(path)} as {kind.title()}: {printable(str(error))}") from None
    return Sheet(path, headers, dict(zip(chosen, frame, strict=True)), range(1, frame.height + 1), is_typed=True)


def frame_sheet(name: str, table: Any) -> Sheet:
    """The columns of a DataFrame or a Series. The index of a pandas table is not one of them."""
    if hasattr(table, "iloc"):
        pairs = list((table.to_frame() if table.ndim == 1 else table).items())
        headers, cells = [str(header) for header, _ in pairs], [_from_pandas(column) for _, column in pairs]
    else:
        try:
            table = table.collect() if isinstance(table, pl.LazyFrame) else table
            frame = pl.DataFrame(pl.Series(table) if hasattr(table, "chunks") else table)
        except (pl.exceptions.PolarsError, TypeError) as error:
            raise DataError(f"cannot read {name}: {printable(str(error))}") from None
        headers, cells = frame.columns, list(frame)
    return Sheet(name, headers, dict(enumerate(cells)), range(1, 1 + max(map(len, cells), default=0)), is_typed=True)


def _from_pandas(column: Any) -> pl.Series | list[Any]:
    """Python objects of several types would be forced into one, and some columns need pyarrow to be converted."""
    if column.dtype != object or set(map(type, column)) == {str}:
        with suppress(ImportError, TypeError, ValueError, NotImplementedError, pl.exceptions.PolarsError):
            # The copy keeps later changes to the caller's table from reaching the facts.
            return pl.Series(pl.from_pandas(column.copy()))
    return list(column)
