"""A typed table, which gives one fact for each row that has no empty cell."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from delpasp.errors import Notice
from delpasp.tables.columns import Column

if TYPE_CHECKING:
    import polars as pl


class Table:
    """Some columns of a file, or the rows that a Python caller gave. Tables from one file share their columns."""

    def __init__(
        self,
        name: str,
        columns: Sequence[Column],
        numbers: Sequence[int],
        file: str | None = None,
        notices: Sequence[Notice] = (),
    ) -> None:
        self.name = name
        """How messages and explanations cite it."""
        self.columns = tuple(columns)
        self.numbers = numbers
        """The number of each row, as a spreadsheet shows it."""
        self.file = file
        """The real path of the file that it was read from."""
        self.notices = list(notices)
        """What to warn of when it is loaded."""
        self.has_assumed_header = False
        """Whether its first row was taken for a header, though nobody named the columns."""

    @property
    def arity(self) -> int:
        """This is -1 for Python rows of which there were none."""
        return len(self.columns) or -1

    @property
    def is_file(self) -> bool:
        return self.file is not None

    @cached_property
    def frame(self) -> pl.DataFrame | None:
        """Every row, in order, with the columns named `1`, `2` and so on. None if Polars cannot hold them exactly."""
        import polars as pl

        series = {str(place): column.series for place, column in enumerate(self.columns, 1)}
        return None if not series or any(one is None for one in series.values()) else pl.DataFrame(series)

    @cached_property
    def twins(self) -> tuple[int, int] | None:
        """The positions of the first two rows that give the same fact."""
        frame = self.frame if self.is_file else None
        if frame is not None and frame.hash_rows().n_unique() == frame.height:
            return None
        firsts: dict[tuple[Any, ...], int] = {}
        for position, row in enumerate(zip(*(column.terms() for column in self.columns), strict=True)):
            if (first := firsts.setdefault(row, position)) != position and None not in row:
                return first, position
        return None

    def followed_by(self, later: Table) -> Table:
        """The rows of both, which have one arity."""
        pairs = zip(self.columns, later.columns, strict=True)
        columns = [Column(first.name, [*first.terms(), *second.terms()]) for first, second in pairs]
        return Table(self.name, columns, [*self.numbers, *later.numbers])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "frame"}
