"""A CSV file as people and spreadsheets save it. What could be misread is refused by name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from delpasp.errors import DataError, Place, printable
from delpasp.language.advice import BAD_BYTES, is_undecoded
from delpasp.language.source import open_text
from delpasp.tables.cells import CHUNK, Chunk, cell_term, pick, text_column

_TITLE = "if the first row is a title, remove it"
_DECIMAL_COMMA = r"[0-9]++(?>(?:[. '’\xa0\u202f][0-9]{3})*),[0-9]++"
_THOUSANDS_COMMAS = r"[0-9]{1,3}+(?>(?:,[0-9]{2}(?=,)|,[0-9]{3})+)(?:\.[0-9]++)?"
_LOCAL_NUMBER = rf"(?m)^[ \t]*+([-+]?(?:{_DECIMAL_COMMA}|{_THOUSANDS_COMMAS}))[ \t]*+$"


def chunks(path: str, wanted: Sequence[str], has_header: bool, encoding: str | None) -> Iterator[Chunk]:
    import csv

    with open_text(path, encoding) as file:
        start = list(islice(file, 50))
        start[:1] = [line.removeprefix("\ufeff") for line in start[:1]]
        _check_bytes(path, range(1, len(start) + 1), start)
        declared = re.fullmatch(r'"?sep=([^"\r\n])"?\s*', start[0]) if start else None
        delimiter = declared[1] if declared else _delimiter(path, start)
        lines = chain(["\n", *start[1:]] if declared else start, file)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        done, layout = 0, None
        try:
            while True:
                rows: list[list[str]] = []
                rows += islice(reader, CHUNK)  # After an error, the rows before it are here to be counted.
                if not rows:
                    break
                numbers: Sequence[int] = range(done + 1, done + 1 + len(rows))
                done += len(rows)
                if not all(map(str.strip, map("".join, rows))):
                    numbers = [number for number, row in zip(numbers, rows, strict=True) if "".join(row).strip()]
                    rows = [row for row in rows if "".join(row).strip()]
                if layout is None and rows:
                    layout = _Layout(path, numbers[0], rows, wanted, has_header)
                    numbers, rows = numbers[has_header:], rows[has_header:]
                if layout:
                    yield numbers, layout.columns(numbers, rows)
        except csv.Error as error:
            message = (
                f"this is not valid CSV ({printable(str(error))}); look for a quote that is not closed or not doubled"
            )
            raise DataError(message, Place(path, done + len(rows) + 1)) from None
    if layout is None and has_header:
        raise DataError(f"{printable(path)} is empty; a table has at least a header")


def _delimiter(path: str, start: list[str]) -> str:
    """The one of comma, semicolon and tab that splits the first lines most evenly."""
    lines = [line for line in re.sub(r'"[^"]*"', "_", "".join(start)).splitlines() if line.strip()]
    scores = {}
    for delimiter in "\t;,":
        counts = [line.count(delimiter) for line in lines]
        if any(counts) and (counts[0] or delimiter == "," or all(counts[len(counts) // 2 :])):
            scores[delimiter] = bool(counts[0]), counts.count(max(counts, key=counts.count)) / len(counts)
    best = [delimiter for delimiter, score in scores.items() if score == max(scores.values())]
    if len(best) > 1 and "\t" not in best:
        message = "both `;` and `,` could separate the columns; quote the cells, or start the file with a line sep=;"
        raise DataError(message, Place(path, 1))
    return best[0] if best else ","


def _check_bytes(path: str, numbers: Sequence[int], texts: Sequence[str]) -> None:
    if is_undecoded(joined := "".join(texts)):
        number = next(n for n, text in zip(numbers, texts, strict=True) if is_undecoded(text))
        is_workbook = number == 1 and joined.startswith(("PK\3\4", "\udcd0\udccf"))
        raise DataError(
            "this is a workbook or an archive; save it as CSV" if is_workbook else BAD_BYTES, Place(path, number)
        )


class _Layout:
    """What the first row says about all the others."""

    def __init__(self, path: str, number: int, rows: list[list[str]], wanted: Sequence[str], has_header: bool) -> None:
        self._path = path
        self._first = first = rows[0]
        self._header = first if has_header else None
        place = Place(path, number)
        if wanted and not has_header:
            raise DataError("columns are picked by their header, so they cannot be with --no-header", place)
        if has_header and len(first) == 1 and all("|" in row[0] for row in rows[:50]):
            self._refuse("`|` seems to separate the columns; if so, start the file with a line sep=|", number)
        self._unnamed: list[int] = []
        if wanted:
            self._positions = pick(first, wanted, place, f"; {_TITLE}")
            return
        self._positions = list(range(len(first)))
        if has_header:
            self._unnamed = [n for n, name in enumerate(first) if not name.strip()]
            self._positions = [n for n in self._positions if n not in self._unnamed]
            if len(rows) > 1 and len(self._positions) == 1 and sum(map(bool, rows[1])) > 1:
                raise DataError(f"this row has one cell, but the next has more; {_TITLE}, or quote any comma", place)
            if any(not isinstance(cell_term(name) or "", str) for name in first):
                raise DataError(
                    "the header holds a number; pass --no-header if it is data, or else pick columns", place
                )

    def columns(self, numbers: Sequence[int], rows: list[list[str]]) -> list[Sequence[object]]:
        width = len(self._first)
        if set(map(len, rows)) - {width}:
            rows = [self._fitted(number, row) for number, row in zip(numbers, rows, strict=True)]
        if self._header and self._header in rows:
            self._refuse("the header stands here again; remove this row", numbers[rows.index(self._header)])
        cells = list(zip(*rows, strict=True)) or [()] * width
        for position in self._unnamed:
            for number, cell in zip(numbers, cells[position], strict=True):
                if cell.strip():
                    self._refuse(f"column {position + 1} has no header; name it, or pick columns; {_TITLE}", number)
        for position in self._positions:
            _check_bytes(self._path, numbers, cells[position])
            joined = "\n".join(cells[position])
            if "," in joined and re.search(_LOCAL_NUMBER, joined):
                self._refuse_local_numbers(numbers, cells[position])
        return [text_column(cells[position]) for position in self._positions]

    def _fitted(self, number: int, row: list[str]) -> list[str]:
        """A row may have or lack empty cells after the last named column, and must otherwise be like the first."""
        width = len(self._first)
        if any(map(str.strip, row[width:])) or any(map(str.strip, self._first[len(row) :])):
            advice = f"quote a cell that holds a separator, write decimals with a point, and {_TITLE}"
            self._refuse(f"this row is ragged: it has {len(row)} cells, but the first has {width}; {advice}", number)
        return (row + [""] * width)[:width]

    def _refuse_local_numbers(self, numbers: Sequence[int], cells: Sequence[str]) -> None:
        for number, cell in zip(numbers, cells, strict=True):
            if found := re.fullmatch(_LOCAL_NUMBER, cell):
                advice = "write numbers with a decimal point and no separators, as in 1234.5"
                self._refuse(f"`{printable(found[1])}` has a decimal comma or a thousands separator; {advice}", number)

    def _refuse(self, message: str, number: int) -> None:
        raise DataError(message, Place(self._path, number))
