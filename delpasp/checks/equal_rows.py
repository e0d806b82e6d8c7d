"""Counts and sums over tables with equal rows. Equal rows give one fact, so two meals of 20 would add up to 20."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from weakref import WeakKeyDictionary

from delpasp.checks.inventory import Inventory, Scope, is_variable, signed
from delpasp.errors import Place
from delpasp.knowledge.facts import TableFacts
from delpasp.language.operators import COUNT, SUM
from delpasp.language.terms import subterms
from delpasp.tables.table import Table

_APART: WeakKeyDictionary[Table, WeakKeyDictionary[Table, bool]] = WeakKeyDictionary()
"""Pairs of tables that are known to share no row, so that adding a row does not compare all the others again."""


def equal_rows(inventory: Inventory, scope: Scope) -> Iterator[str]:
    """A rule between a table and a count may be there to take equal rows as one, so only sums are followed through."""
    if not scope.aggregate or scope.aggregate.name not in (COUNT, SUM):
        return
    groups = [
        [table for table in inventory.tables.get(name, ()) if table.arity == arity]
        for name, arity in map(signed, scope.needed)
    ]
    for term in filter(is_variable, subterms(scope.aggregate.terms[:1] if scope.aggregate.name == SUM else ())):
        groups += [[feed.table] for feed in inventory.variable_feeds(scope, term) if feed]
    for tables in groups:
        if pair := next(_pairs(tables), None):
            is_file = all(table.is_file for table in tables)
            advice = "add #row to the table's columns" if is_file else "number the rows in a column, as #row does"
            problem = f"{pair[0]} and {pair[1]} are equal, so this {scope.aggregate.name} would take them as one"
            yield f"{problem}; {advice}, and put its variable before the colon"


def _pairs(tables: Sequence[Table]) -> Iterator[list[Place]]:
    for table in tables:
        if table.twins:
            yield [Place(table.name, table.numbers[position]) for position in table.twins]
    for first, second in combinations(tables, 2):
        if second not in _APART.setdefault(first, WeakKeyDictionary()):
            both = TableFacts("", first), TableFacts("", second)
            fewer, more = sorted(both, key=lambda facts: len(facts.table.numbers))
            if (shared := next(filter(more.__contains__, fewer), None)) is None:
                _APART[first][second] = True
            else:
                yield [Place(facts.table.name, facts[shared]) for facts in both]
