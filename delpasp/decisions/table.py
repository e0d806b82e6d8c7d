"""The table that `decide` and `diff` give."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from delpasp.decisions.formats import writer_for
from delpasp.decisions.outcomes import Decision
from delpasp.decisions.summary import Group, Summary
from delpasp.extras import needing
from delpasp.knowledge.outputs import write_file
from delpasp.language.source import FilePath
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, substitute, variables
from delpasp.tables.python_values import to_term

if TYPE_CHECKING:
    import pandas  # type: ignore[import-untyped]
    import pyarrow  # type: ignore[import-untyped]


class Decisions:
    """One row for each case: the literal's variables, `answer` and `reason`. A diff has `before` and `after`."""

    def __init__(
        self,
        literal: Lit,
        cases: pl.DataFrame,
        numbers: pl.Series,
        outcomes: Sequence[Decision],
        inputs: Sequence[str],
        compared: int | None = None,
    ) -> None:
        """`numbers` says which outcome each row has. In a diff, `compared` also counts the cases that are the same."""
        self._literal, self._cases, self._numbers, self._outcomes = literal, cases, numbers.cast(pl.UInt32), outcomes
        self._inputs, self._compared = tuple(inputs), compared

    @classmethod
    def joined(cls, parts: Sequence[Decisions]) -> Decisions:
        """The shares of one table, put together in order."""
        first, numbers = parts[0], []
        outcomes: list[Decision] = []
        for part in parts:
            numbers.append(part._numbers + len(outcomes))
            outcomes += part._outcomes
        filled = [part._cases for part in parts if len(part)] or [first._cases]
        columns = {name: _joined([cases[name] for cases in filled]) for name in first._cases.columns}
        compared = None if first._compared is None else sum(part._compared or 0 for part in parts)
        return cls(first._literal, pl.DataFrame(columns), pl.concat(numbers), outcomes, first._inputs, compared)

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return self.to_polars().iter_rows()

    @property
    def columns(self) -> list[str]:
        return [*self._cases.columns, *self._fields]

    @property
    def _fields(self) -> dict[str, str]:
        """The field of an outcome that each of the last columns shows."""
        answers = {"answer": "answer"} if self._compared is None else {"before": "before", "after": "answer"}
        return answers | {"reason": "reason"}

    def to_polars(self) -> pl.DataFrame:
        texts = {name: [getattr(one, field) for one in self._outcomes] for name, field in self._fields.items()}
        last = [pl.Series(name, values, pl.String).gather(self._numbers) for name, values in texts.items()]
        return pl.DataFrame([*self._cases, *last])

    def to_pandas(self) -> pandas.DataFrame:
        with needing("frames", "to_pandas()"):
            import pandas  # noqa: F401 (so that a missing one is named)
            import pyarrow  # noqa: F401

        return self.to_polars().to_pandas()

    def to_arrow(self) -> pyarrow.Table:
        with needing("frames", "to_arrow()"):
            import pyarrow  # noqa: F401 (so that a missing one is named)

        return self.to_polars().to_arrow()

    def save(self, path: FilePath) -> None:
        """Write CSV, or by the name's ending TSV, Parquet, Excel or JSON lines. `-` is standard output."""
        write = writer_for(path)
        write_file(path, lambda file: write(self.to_polars(), file), inputs=self._inputs)

    @cached_property
    def summary(self) -> Summary:
        """How many cases have each answer and reason, with an example. Print it, or read its `groups` and `counts`."""
        numbered = self._numbers.rename("outcome").to_frame().with_row_index()
        found: dict[Decision, tuple[int, int]] = {}
        for number, count, first in numbered.group_by("outcome").agg(pl.len(), pl.col("index").min()).iter_rows():
            outcome = self._outcomes[number]._replace(is_argued=True)
            earlier, row = found.get(outcome, (0, first))
            found[outcome] = earlier + count, min(row, first)
        ordered = sorted(found.items(), key=lambda item: (-item[1][0], item[1][1]))
        groups = [
            Group(one.answer, one.reason, count, self._example(row), one.advice, one.before, one.failure)
            for one, (count, row) in ordered
        ]
        return Summary(groups, self._compared)

    def _example(self, row: int) -> str:
        cells = zip(variables(self._literal), self._cases.row(row) if self._cases.width else (), strict=True)
        return spell(substitute(self._literal, {var: to_term(cell) for var, cell in cells if cell is not None}))

    def __repr__(self) -> str:
        return repr(self.to_polars())

    def _repr_html_(self) -> str:
        return self.to_polars()._repr_html_()


def _joined(parts: Sequence[pl.Series]) -> pl.Series:
    """One share may have only whole numbers, or only empty cells, where another has decimals."""
    typed = [part for part in parts if part.null_count() < len(part)] or parts
    dtype = pl.concat([part.clear().to_frame() for part in typed], how="vertical_relaxed").dtypes[0]
    return pl.concat([part.cast(dtype) for part in parts])
