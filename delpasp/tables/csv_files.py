"""CSV and TSV files. The csv module sniffs the separator, and Polars reads the cells.

Polars takes a row that is too short, or a stray quote, without complaint. So a file in which the rows are not plainly
all alike goes through the csv module first, which writes it out again evenly or names the row that is wrong.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import polars as pl

from delpasp.errors import DataError, Place, printable
from delpasp.language.advice import BAD_BYTES
from delpasp.limits import check_time
from delpasp.tables.layout import TOP, Layout, find_layout, is_note, sheet_of
from delpasp.tables.sheets import Request, Sheet

_SEPARATORS = "\t;,|"
_WINDOW = 8
"""The sniffer overlooks one uneven line in ten, so it is shown fewer than ten."""


def read_csv(path: str, request: Request, encoding: str | None) -> Sheet:
    data = _utf8(path, encoding)
    if declared := re.match(rb'"?sep=([!#-~\t ])"?[ \t,;]*(?:\r\n?|\n)', data):
        data = data[declared.end() :]
    separator = declared[1].decode() if declared else _separator(path, data)
    limit = csv.field_size_limit(2**31 - 1)
    try:
        layout = find_layout(list(islice(_rows(path, data, separator), TOP)), request)
        if not layout.positions:
            return Sheet(path, [], {}, range(0))
        # The header stays in the text as a first row, which shows Polars how many cells each row has.
        title = csv.reader(_lines(data), delimiter=separator, skipinitialspace=True)
        list(islice(title, max(0, layout.start - 1)))
        body = data[len("".join(islice(_lines(data), title.line_num)).encode()) :]
        body += b"" if body.endswith(b"\n") else b"\n"
        if not _is_even(body, separator, len(layout.headers)):
            body = _evened(path, body, separator, layout)
    finally:
        csv.field_size_limit(limit)
    frame = pl.read_csv(body, has_header=False, separator=separator, infer_schema=False, columns=layout.positions)
    cells = dict(zip(layout.positions, frame[request.has_header :], strict=True))
    return sheet_of(request, layout, cells, separator)


def _utf8(path: str, encoding: str | None) -> bytes:
    with open(path, "rb") as file:
        data = file.read()
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11", b"PAR1\x15", b"\x1f\x8b")):
        message = "this is not text; unpack it, or end its name in .xlsx, .xls or .parquet to say what it is"
        raise DataError(message, Place(path, 0))
    try:
        return data if not encoding and data.isascii() else data.decode(encoding or "utf-8").lstrip("\ufeff").encode()
    except LookupError:
        raise DataError(f"there is no encoding {encoding!r}; try utf-8, latin-1, cp1252 or utf-16") from None
    except UnicodeError as error:
        raise DataError(BAD_BYTES, Place(path, data.count(b"\n", 0, getattr(error, "start", 0)) + 1)) from None


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def _rows(path: str, data: bytes, separator: str, done: int = 0) -> Iterator[list[str]]:
    try:
        for row in csv.reader(_lines(data), delimiter=separator, skipinitialspace=True, strict=True):
            done += 1
            yield row
    except csv.Error as error:
        message = f"this is not valid CSV ({printable(str(error))}); look for a quote that is not closed or not doubled"
        raise DataError(message, Place(path, done + 1)) from None


def _separator(path: str, data: bytes) -> str:
    """What the sniffer finds in the first lines, or in later ones if a title confuses it."""
    start = re.sub(r'"[^"]*"|\'', "_", "".join(islice(_lines(data), TOP))).replace('"', "_")
    lines = [line for line in re.split(r"[\r\n]", start) if line.strip()] or [""]
    are_amounts = all(re.fullmatch(r"-?[0-9.]+(,[0-9]+)?", line) for line in lines[1:])
    if are_amounts and lines[1:] and set(_SEPARATORS).isdisjoint(lines[0]):
        return "\t"  # One column with decimal commas
    # A bar is common inside the cells of a single column, so it counts only if the first line has one.
    candidates = [one for one in _SEPARATORS if one in (lines[0] if one == "|" else start)]
    for skipped in range(max(1, len(lines) - 1) if set(candidates) - {","} else 0):
        found = []
        for candidate in (one for one in candidates if one in lines[skipped]):
            with suppress(csv.Error):
                found.append(csv.Sniffer().sniff("\n".join(lines[skipped : skipped + _WINDOW]), candidate).delimiter)
        if found[:2] == [";", ","] and not re.search(r"(?<![0-9]),|,(?![0-9])", "\n".join(lines[skipped + 1 :])):
            return ";"  # Every comma is a decimal comma.
        if len(found) > 1 and found[0] != "\t":
            advice = f"start the file with a line sep={found[0]}"
            raise DataError(f"both `{found[0]}` and `{found[1]}` could separate the columns; {advice}", Place(path, 1))
        if found and (not skipped or found[0] in lines[0] or found[0] in lines[-1]):
            return found[0]
    return next((one for one in candidates if one in lines[0]), ",")


def _is_even(body: bytes, separator: str, width: int) -> bool:
    """Whether each row has as many cells as the header, and quotes stand only around whole cells."""
    if b'"' in body:
        mark = f"\\x{ord(separator):02x}"
        cell = rf'(?:"(?:[^"]|"")*"|[^"{mark}\r\n]*)'
        with suppress(pl.exceptions.ComputeError):  # The pattern for a very wide table is too large.
            return bool(
                pl.Series([body.decode()]).str.contains(rf"\A(?:{cell}(?:{mark}{cell}){{{width - 1}}}\r?\n)*\z")[0]
            )
        return False
    marks = body.translate(None, bytes(set(range(256)) - set(b"\r\n" + separator.encode())))
    row = separator.encode() * (width - 1) + (b"\r\n" if marks.endswith(b"\r\n") else b"\n")
    return marks.count(row) * len(row) == len(marks) and (
        b"\r" not in row or body.count(b"\r\n") * len(row) == len(marks)
    )


def _evened(path: str, body: bytes, separator: str, layout: Layout) -> bytes:
    """A row may be blank or a note, or have or lack empty cells after the last named column. Others are refused."""
    text, width, done = io.StringIO(), len(layout.headers), max(0, layout.start - 1)
    writer = csv.writer(text, delimiter=separator)
    may_be_note = False
    for number, row in enumerate(_rows(path, body, separator, done), done + 1):
        may_be_note = not "".join(row).strip() or (may_be_note and is_note(row))
        if len(row) != width:
            if "".join(row[width:]).strip() or (any(layout.headers[len(row) :]) and not may_be_note):
                advice = "quote any cell that holds a separator, and give empty cells their separators"
                message = f"this row is ragged: {width} cells are expected, and it has {len(row)}; {advice}"
                raise DataError(message, Place(path, number))
            row = (row + [""] * width)[:width]
        writer.writerow(row)
        if not number % 50_000:
            check_time()
    return text.getvalue().encode()
