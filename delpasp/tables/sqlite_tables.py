"""A table or view of an SQLite database, opened read-only."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import closing

from delpasp.errors import DataError, Place, printable
from delpasp.limits import check_time, time_left
from delpasp.tables.cells import Chunk, pick, text_column, value_chunks

_TABLES = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name"


def is_database(path: str) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return file.read(16) == b"SQLite format 3\x00"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def chunks(path: str, label: str, table: str, wanted: Sequence[str]) -> Iterator[Chunk]:
    import sqlite3
    from pathlib import Path

    try:
        with closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.set_progress_handler(lambda: time_left() == 0, 100_000)
            tables = [name for (name,) in database.execute(_TABLES)]
            named = [name for name in tables if not table or name.casefold() == table.strip().casefold()]
            if len(named) != 1:
                problem = (
                    f"has no table or view `{printable(table)}`" if table else "needs a table, as in file.db:table"
                )
                raise DataError(f"{printable(path)} {problem}; it has {printable(', '.join(tables)) or 'none'}")
            header = [
                column[0] for column in database.execute(f"SELECT * FROM {_quoted(named[0])} LIMIT 0").description
            ]
            columns = [header[n] for n in pick(header, wanted, Place(label, 0))] or header
            yield range(0), [()] * len(columns)
            rows = database.execute(f"SELECT {', '.join(map(_quoted, columns))} FROM {_quoted(named[0])}")
            yield from value_chunks(label, rows, text_column)
    except sqlite3.Error as error:
        check_time()
        if getattr(error, "sqlite_errorname", "") == "SQLITE_INTERRUPT":  # Ctrl-C, raised in the handler and lost
            raise KeyboardInterrupt from None
        raise DataError(f"cannot read {printable(label)}: {printable(str(error))}") from None
