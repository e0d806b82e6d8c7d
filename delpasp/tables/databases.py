"""Tables and views of an SQLite database, read without disturbing whoever else uses it.

Only SQLite ever opens the file. On POSIX, closing any other handle on it would cancel every lock that this process
holds on it, and the caller's own transaction could be lost.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from delpasp.errors import DataError, Place, printable
from delpasp.limits import check_time, time_left
from delpasp.tables.sheets import Request, Sheet, choose_sheet, positions

_TABLES = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name"
_EXCLUSIVE = "PRAGMA locking_mode = EXCLUSIVE"
_ATTEMPTS = 3
"""A reading is repeated only if a writer arrived meanwhile, and the next then follows that writer's locks."""


def _connect(path: str, options: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro{options}", uri=True))


def _refusal(path: str, options: str, setting: str = "") -> str:
    """The name of the error that looking into the file gives, if any."""
    try:
        with _connect(path, options) as database:
            database.executescript(f"PRAGMA busy_timeout = 0; {setting}; PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorname
    return ""


def is_database(path: str) -> bool:
    """SQLite takes an empty file, or one of a single byte, for an empty database."""
    is_readable = os.path.isfile(path) and os.access(path, os.R_OK) and os.path.getsize(path) > 1
    return is_readable and _refusal(path, "&immutable=1") != "SQLITE_NOTADB"


def read_database(path: str, requests: Sequence[Request]) -> list[Sheet]:
    """All the tables, as they stood at one moment."""
    for _ in range(_ATTEMPTS):
        before, options = _state(path), _traceless_options(path)
        try:
            with _connect(path, options) as database:
                if "vfs" in options:
                    database.execute(_EXCLUSIVE)
                database.set_progress_handler(lambda: time_left() == 0, 100_000)
                database.execute("BEGIN")
                sheets = [_sheet(database, path, request) for request in requests]
        except sqlite3.Error as error:
            check_time()
            if getattr(error, "sqlite_errorname", "") == "SQLITE_INTERRUPT":  # Ctrl-C, raised in the handler and lost
                raise KeyboardInterrupt from None
            if not options or _state(path) == before:
                raise DataError(f"cannot read {printable(path)}: {printable(str(error))}") from None
        else:
            if not options or _state(path) == before:
                return sheets
    raise DataError(f"cannot read {printable(path)}: it kept changing while it was read; try again")


def _traceless_options(path: str) -> str:
    """How to open the database so that no file is made beside it.

    Locking a database in WAL mode takes a `-wal` and a `-shm` file, which a reader cannot remove afterwards. If there
    is no `-shm` file then nobody is using the database, so it is read without locks, and checked for changes after.
    """
    real = os.path.realpath(path)
    if os.path.exists(f"{real}-shm") and os.path.exists(f"{real}-wal"):
        return ""
    if os.path.exists(f"{real}-wal"):  # With exclusive access, SQLite keeps the index of the log in memory.
        if _refusal(path, "", _EXCLUSIVE) == "SQLITE_BUSY":
            raise DataError(f"cannot read {printable(path)}: another connection has it to itself")
        return "&vfs=win32-none" if os.name == "nt" else "&vfs=unix-none"
    needs_locks = _refusal(path, "&nolock=1") == "SQLITE_CANTOPEN"
    return "&immutable=1" if needs_locks else ""


def _state(path: str) -> list[tuple[str, int, int]]:
    files = filter(os.path.exists, (os.path.realpath(path) + ending for ending in ("", "-wal", "-shm")))
    return [(file, (status := os.stat(file)).st_mtime_ns, status.st_size) for file in files]


def _sheet(database: sqlite3.Connection, path: str, request: Request) -> Sheet:
    """SQL cannot take a name as a parameter, so the statement holds the schema's own names, quoted."""
    table = choose_sheet(path, [name for (name,) in database.execute(_TABLES)], request.sheet, "table")
    headers = [column[0] for column in database.execute(f"SELECT * FROM {_quoted(table)} LIMIT 0").description]
    chosen = positions(headers, request, Place(request.name, 0)) or [0]
    cursor = database.execute(f"SELECT {', '.join(_quoted(headers[n]) for n in chosen)} FROM {_quoted(table)}")
    cells: dict[int, list[Any]] = {position: [] for position in chosen}
    while rows := cursor.fetchmany(5000):
        for column, values in zip(cells.values(), zip(*rows, strict=True), strict=True):
            column += values
    declared = dict(database.execute("SELECT name, upper(type) FROM pragma_table_info(?)", [table]))
    for position, column in cells.items():
        if declared.get(headers[position]) in ("BOOL", "BOOLEAN"):
            cells[position] = [bool(value) if value in (0, 1) else value for value in column]
    return Sheet(request.name, headers, cells, range(1, 1 + len(cells[chosen[0]])))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
