"""An `#except` or a `#private` may name a row as its file spells it, which is how release 0.1 saved one.

If a file says `c1,31/12/2023`, then `#except filed(c1, "31/12/2023").` becomes `#except filed(c1, "2023-12-31").`
"""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

from delpasp.errors import DataError
from delpasp.knowledge.program import Placed, Program
from delpasp.language.clauses import Clause
from delpasp.language.constants import looks_like
from delpasp.language.directives import Exemption, Guard, Statement, TableColumn
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, Term
from delpasp.tables.locations import Location
from delpasp.tables.reading import read_tables
from delpasp.tables.table import Table


def with_rows_as_typed(program: Program, name: str, location: Location, table: Table) -> Program:
    """The program whose directives name the rows of this table by their typed values."""
    spellings = _Spellings(name, location, table)
    changes: dict[Statement, Placed] = {}
    for directive, span in program.text.directives:
        if isinstance(directive, Exemption) and (terms := spellings.changes(*directive.clause.literals)):
            old = directive.clause
            head, body, assumed = _replaced((old.head, old.body, old.assumed), terms)
            changes[directive] = (
                Exemption(directive.directive, Clause(head, body, assumed, old.strict, None, old.span)),
                span,
            )
        elif isinstance(directive, Guard) and (terms := spellings.changes(directive.target)):
            changes[directive] = Guard(directive.directive, _replaced(directive.target, terms), directive.arity), span
    cut = list(filter(program.has, changes))
    return program.changed([changes[one] for one in cut], cut) if cut else program


class _Spellings:
    def __init__(self, name: str, location: Location, table: Table) -> None:
        self._name, self._location, self._table = name, location, table

    def changes(self, *literals: Lit) -> dict[Term, Term]:
        """The typed value of each argument that is the text of a cell."""
        changes = {}
        for literal in literals:
            for place, term in enumerate(literal[1:]) if (literal[0], len(literal) - 1) == self._signature else ():
                column = self._table.columns[place]
                if _may_be_text_of(term, column.type) and term not in column.positions and self._as_text:
                    found = self._as_text.columns[place].positions.get(term if isinstance(term, str) else spell(term))
                    if found is not None:
                        changes[term] = column.cell(found if isinstance(found, int) else found[0])
        return {term: value for term, value in changes.items() if value is not None}

    @property
    def _signature(self) -> tuple[str, int]:
        return self._name, self._table.arity

    @cached_property
    def _as_text(self) -> Table | None:
        columns = self._location.columns or [TableColumn(column.name) for column in self._table.columns]
        texts = tuple(TableColumn(one.header, None if one.header is None else "text") for one in columns)
        with suppress(DataError):
            return read_tables([self._location._replace(columns=texts)])[0]
        return None


def _may_be_text_of(term: Term, column_type: str) -> bool:
    """The file is read again only for a term that could not be a value of the column."""
    if isinstance(term, str):
        return column_type == "number" or looks_like(term) is not None
    return column_type == "text" and hasattr(term, "denominator")


def _replaced(term: Term, values: dict[Term, Term]) -> Term:
    return tuple([_replaced(part, values) for part in term]) if isinstance(term, tuple) else values.get(term, term)
