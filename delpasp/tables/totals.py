"""The rows of a table that add up others, and so are no cases.

region       amount
north        120
north        80
north Total  200      a subtotal, as a spreadsheet writes one
Total        35       a firm, since it adds nothing up
Grand Total  235
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import polars as pl

Cells = Sequence[str | None]

_WORD = r"(?i)(?:totals?|sum):?"
"""This alone could also be a name."""
_LABEL = r"(?i)(?:(?P<before>.+) )?(?:sub-? ?)?(?:totals?|sum)(?: (?:for |of )?(?P<after>.+?))?:?"
_GROUPS = 30
"""A total may add up the whole table, or the last few groups, up to so many."""
_MISSES = 200
"""If so many rows have the word and are no totals, it is one of the table's values, and only the last row is tried."""


def total_rows(frame: pl.DataFrame) -> list[int]:
    """Their positions among the text cells."""
    if frame.height < 2 or frame.width < 2:
        return []
    labels = pl.nth(range(min(2 + frame[:, 0].has_nulls(), frame.width)))
    has_word = pl.any_horizontal(labels.str.contains_any(["total", "sum"], ascii_case_insensitive=True))
    positions = frame.select(has_word).to_series().arg_true()
    sums, found, last_data = _RunningSums(frame), list[int](), -1
    for tried, position in enumerate(positions):
        if not found or found[-1] != position - 1:
            last_data = position - 1
        is_last = position == frame.height - 1
        is_tried = last_data >= 0 and (is_last or tried - len(found) < _MISSES)
        if is_tried and _is_total(frame.row(position), frame.row(last_data), is_last, sums, position):
            found.append(position)
            sums.leave_out(position)
    return found


def _is_total(row: Cells, above: Cells, is_last: bool, sums: _RunningSums, position: int) -> bool:
    """A full row that has the bare word may be a case, so in mid-table all its amounts must add up several rows."""
    filled = [cell for cell in row if cell]
    label = next((cell for cell in filled[:2] if _is_label(cell, above)), None)
    if label is None:
        return False
    is_bare = re.fullmatch(_WORD, label)
    if label == filled[0] and not is_bare:  # Nothing else is called so, even if the sum is out of date.
        return True
    if len(filled) == 1:
        return is_last
    if is_bare and all(cell or not other for cell, other in zip(row, above, strict=True)):
        if label != filled[0]:
            return False
        if not is_last:
            return position > 1 and set(sums.adding_up(position)) == {True}
    return any(sums.adding_up(position))


def _is_label(cell: str, above: Cells) -> bool:
    """`north Total` is one only below a row of the north."""
    parts = re.fullmatch(_LABEL, cell)
    group = parts and (parts["before"] or parts["after"])
    return bool(parts) and (not group or group in above or group.lower() == "grand")


class _RunningSums:
    """Each column is read with either decimal mark, and without its currency."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame, self._width = frame, frame.width - 1
        self._of_totals = [0.0] * 2 * self._width
        self._starts = [self._of_totals]
        """The sums of the data above each place where a group may start: the top, and below each total."""

    @cached_property
    def _cells(self) -> pl.DataFrame:
        figures = (
            pl.nth(column).str.replace_all(f"[^-0-9{mark}]", "").str.replace(",", ".").alias(f"{column}{mark}")
            for mark in ".,"
            for column in range(1, self._frame.width)
        )
        return self._frame.select(figures).cast(pl.Float64, strict=False)

    @cached_property
    def _sums(self) -> pl.DataFrame:
        return self._cells.fill_null(0).select(pl.all().cum_sum())

    def _above(self, position: int) -> list[float]:
        return [whole - totals for whole, totals in zip(self._sums.row(position - 1), self._of_totals, strict=True)]

    def adding_up(self, position: int) -> Iterator[bool]:
        """For each amount in a row, whether it is the sum of a group of rows that ends just above."""
        cells, above = self._cells.row(position), self._above(position)
        starts = [self._starts[0], *self._starts[-_GROUPS:]]
        for column in range(self._width):
            if readings := [n for n in (column, column + self._width) if cells[n]]:
                yield any(math.isclose(above[n] - at[n], cells[n], abs_tol=0.005) for n in readings for at in starts)

    def leave_out(self, position: int) -> None:
        self._starts.append(self._above(position))
        row = self._cells.row(position)
        self._of_totals = [total + (cell or 0) for total, cell in zip(self._of_totals, row, strict=True)]
