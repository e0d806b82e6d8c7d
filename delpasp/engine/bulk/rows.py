"""Partial solutions of a rule's body, as one column of codes for each variable."""

from __future__ import annotations

from collections.abc import Container, Hashable, Sequence

import numpy as np

from delpasp.engine.bulk.codes import Codes
from delpasp.engine.bulk.vectors import Flags, Ints, distinct
from delpasp.language.terms import Binding, Term, Var


class Rows:
    """A key that is no variable names a column of positions, such as the row of the fact that met a condition.

    Rows are *doubtful* once a condition has had no value for them, as in a division by zero. They go on without the
    variables that it would have given, only to find out which literals are in doubt.
    """

    __slots__ = ("codes", "columns", "is_doubtful", "size")

    def __init__(self, codes: Codes, size: int, columns: dict[Hashable, Ints], is_doubtful: bool = False) -> None:
        self.codes, self.size, self.columns, self.is_doubtful = codes, size, columns, is_doubtful

    def knows(self, term: Term) -> bool:
        return type(term) is not Var or term in self.columns

    def column(self, term: Term) -> Ints:
        """The codes of a known variable, or of a constant in every row."""
        return self.columns[term] if type(term) is Var else np.full(self.size, self.codes.of_term(term))

    def with_columns(self, columns: dict[Hashable, Ints]) -> Rows:
        return Rows(self.codes, self.size, self.columns | columns, self.is_doubtful)

    def only(self, keys: Container[Hashable]) -> Rows:
        kept = {key: column for key, column in self.columns.items() if key in keys}
        return Rows(self.codes, self.size, kept, self.is_doubtful)

    def take(self, positions: Ints) -> Rows:
        taken = {key: column.take(positions) for key, column in self.columns.items()}
        return Rows(self.codes, len(positions), taken, self.is_doubtful)

    def where(self, flags: Flags) -> Rows:
        return self if flags.all() else self.take(np.flatnonzero(flags))

    def doubted(self) -> Rows:
        return Rows(self.codes, self.size, self.columns, True)

    def matched(self, terms: Sequence[Term], columns: Sequence[Ints]) -> Rows:
        """The rows in which each term can be the value beside it. A new variable takes that value."""
        rows, fits = self.with_columns({}), None
        for term, column in zip(terms, columns, strict=True):
            if rows.knows(term):
                fits = rows.column(term) == column if fits is None else fits & (rows.column(term) == column)
            else:
                rows.columns[term] = column
        return rows if fits is None else rows.where(fits)

    def distinct(self, keys: Sequence[Hashable]) -> tuple[Rows, Ints]:
        """Each combination of those columns once, in order, and which of them each row has."""
        columns, numbers = distinct([self.columns[key] for key in keys] or [np.zeros(self.size, np.int64)])
        return Rows(self.codes, len(columns[0]), dict(zip(keys, columns, strict=False))), numbers

    def bindings(self, variables: Sequence[Var]) -> list[Binding]:
        """The rows as Python terms."""
        values = zip(*(self.codes.terms(self.columns[variable]) for variable in variables), strict=True)
        return [dict(zip(variables, row, strict=True)) for row in values] if variables else [{}] * self.size


def stacked(codes: Codes, parts: Sequence[Rows], keys: Sequence[Hashable]) -> Rows:
    """Those columns of all the parts, one part after another."""
    if len(parts) == 1:
        return parts[0].only(keys)
    columns = {key: np.concatenate([np.zeros(0, np.int64), *(part.columns[key] for part in parts)]) for key in keys}
    return Rows(codes, sum(part.size for part in parts), columns)
