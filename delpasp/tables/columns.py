"""A column of a table: one term for each row, or None where the cell is empty.

>>> ages = Column("age", [40, None, 17, 40])
>>> ages.type, ages.gaps(), ages.positions[40]
('number', [1], [0, 3])
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, count, islice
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

    is_open = True
    """Whether a word may stand among its numbers or dates. In a file, only a column that is declared text is open."""

    def __init__(self, name: str, terms: Sequence[Term]) -> None:
        self.name = name
        self._terms = terms
        self._found: dict[tuple[str, str], str | None] = {}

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

    def first(self, text: str) -> int | None:
        """The position of a text, if the column holds it."""
        return self._terms.index(text) if text in self.spellings(text) else None

    def find(self, pattern: str, unless: str = "") -> str | None:
        """The first text that matches one whole pattern and not the other."""
        if (pattern, unless) not in self._found:
            self._found[pattern, unless] = self._find(pattern, unless) if self.type != "number" else None
        return self._found[pattern, unless]

    def _find(self, pattern: str, unless: str) -> str | None:
        texts = filter(re.compile(pattern).fullmatch, chain.from_iterable(self._by_folding.values()))
        return next((text for text in texts if not re.fullmatch(unless, text)), None)

    def spellings(self, text: str) -> Sequence[str]:
        """The column's texts that equal this one but for case and surrounding spaces."""
        return self._by_folding.get(text.strip().lower(), ())

    def case_twins(self, other: Column) -> tuple[str, str] | None:
        """A text that the other column has only in another case or spacing, and that one. Both must be in Polars."""
        return None

    @cached_property
    def _by_folding(self) -> dict[str, tuple[str, ...]]:
        texts: dict[str, tuple[str, ...]] = {}
        for term in dict.fromkeys(self._terms):
            if type(term) is str:
                folded = term.strip().lower()
                texts[folded] = (*texts.get(folded, ()), term)
        return texts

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
        from delpasp.tables.exact_series import series_of

        return series_of(self._terms, self.type)

    def __getstate__(self) -> dict[str, Any]:
        """Without what is only cached."""
        return {"name": self.name, "_terms": self._terms, "_found": self._found, "is_open": self.is_open}
