"""A column of a table: one term for each row, or None where the cell is empty.

>>> ages = Column("age", [40, None, 17, 40])
>>> ages.type, ages.gaps(), ages.positions[40]
('number', [1], [0, 3])
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, islice
from types import NoneType
from typing import TYPE_CHECKING, Any

from delpasp.language.terms import Term
from delpasp.limits import check_time

if TYPE_CHECKING:
    import polars as pl

Positions = dict[Any, int | list[int]]
"""Where each key stands. Most keys stand in one row, and a list for each of those would triple the memory."""

_SAMPLE = 1000
"""If this many keys are all different, the rest are likely to be, and the quick way to an index is worth a try."""
_CHUNK = 100_000
"""The time limit is looked at after this many keys."""


def positions_of(keys: Sequence[Any]) -> Positions:
    if len(set(keys[:_SAMPLE])) == len(keys[:_SAMPLE]):
        positions: dict[Any, Any] = dict(zip(keys, count()))
        if len(positions) == len(keys):
            return positions
    positions, remaining = {}, enumerate(keys)
    while chunk := list(islice(remaining, _CHUNK)):
        check_time()
        for position, key in chunk:
            found = positions.setdefault(key, position)
            if type(found) is list:
                found.append(position)
            elif found != position:
                positions[key] = [found, position]
    return positions


class Column:
    """A column that is held as Python terms. Making one does not import Polars."""

    def __init__(self, name: str, terms: Sequence[Term]) -> None:
        self.name = name
        self._terms = terms

    def __len__(self) -> int:
        return len(self._terms)

    def terms(self) -> Sequence[Term]:
        return self._terms

    def cell(self, position: int) -> Term:
        return self._terms[position]

    def values(self) -> Iterator[Term]:
        """Each term at least once, in order. The first few come at once, however long the column is."""
        return (term for term in self._terms if term is not None)

    def gaps(self) -> Sequence[int]:
        """The positions of the empty cells."""
        return [position for position, term in enumerate(self._terms) if term is None]

    @cached_property
    def positions(self) -> Positions:
        return positions_of(self.terms())

    @cached_property
    def type(self) -> str:
        """`number`, `text`, or `mixed` for anything else, such as lists."""
        kinds = set(map(type, self._terms)) - {NoneType}
        if kinds <= {str}:
            return "text"
        return "mixed" if kinds & {str, tuple} else "number"

    @cached_property
    def series(self) -> pl.Series | None:
        """The same values in Polars, if it can hold them exactly: as String, as Int64, or as Decimal."""
        from delpasp.tables.series import series_of

        return series_of(self._terms, self.type)

    def __reduce__(self) -> tuple[Any, ...]:
        return Column, (self.name, self._terms)
