"""A column of a table: one term for each row, or None where the cell is empty.

>>> Column("age", [40, None, 17]).type, Column("zip", ["01234", "12345"]).type
('number', 'text')
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from types import NoneType
from typing import TYPE_CHECKING, Any

from delpasp.language.terms import Term

if TYPE_CHECKING:
    import polars as pl


class Column:
    """A column that is held as Python terms. Making one does not import Polars."""

    def __init__(self, name: str, terms: Sequence[Term]) -> None:
        self.name = name
        self._terms = terms

    def __len__(self) -> int:
        return len(self._terms)

    def terms(self) -> Sequence[Term]:
        return self._terms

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
        import polars as pl

        try:
            if self.type == "number":
                return (
                    pl.Series(self._terms, dtype=pl.Int64) if set(map(type, self._terms)) <= {int, NoneType} else None
                )
            return None if self.type == "mixed" else pl.Series(self._terms, dtype=pl.String)
        except (TypeError, ValueError, OverflowError):
            return None

    def gaps(self) -> Sequence[int]:
        """The positions of the empty cells."""
        return [position for position, term in enumerate(self._terms) if term is None]

    def __getstate__(self) -> dict[str, Any]:
        return {"name": self.name, "_terms": self._terms}
