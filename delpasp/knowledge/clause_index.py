"""Finding, among many clauses, the few of which a given clause could be an instance.

An instance holds every name and constant of its rule. So each rule is filed under just one of those, the one that has
the fewest rules so far, and a clause looks under each of its own. `p(c1, Y) -< a(c1, Y)` is filed under `p`, the same
rule about `c2` under `c2`, and so on. Then `p(c7, k) -< a(c7, k)` meets two or three rules, however many there are.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from delpasp.knowledge.overlay import updated
from delpasp.language.clauses import Clause
from delpasp.language.terms import Term, Var, subterms


class ClauseIndex:
    """It never changes: `changed` gives a new one."""

    def __init__(self, filed: Mapping[Term, tuple[Clause, ...]] | None = None) -> None:
        self._filed = filed or {}

    def __bool__(self) -> bool:
        return bool(self._filed)

    def candidates(self, clause: Clause) -> list[Clause]:
        """At least those that cover the clause or are equal to it."""
        return [one for symbol in _symbols(clause) for one in self._filed.get(symbol, ())] if self._filed else []

    def changed(self, added: Iterable[Clause] = (), removed: Iterable[Clause] = ()) -> ClauseIndex:
        touched: dict[Term, tuple[Clause, ...]] = {}

        def under(symbol: Term) -> tuple[Clause, ...]:
            return touched[symbol] if symbol in touched else self._filed.get(symbol, ())

        for clause in removed:
            for symbol in _symbols(clause):
                if clause in under(symbol):
                    touched[symbol] = tuple(one for one in under(symbol) if one != clause)
        for clause in added:
            symbol = min(_symbols(clause), key=lambda symbol: len(under(symbol)))
            touched[symbol] = (*under(symbol), clause)
        emptied = [symbol for symbol, clauses in touched.items() if not clauses]
        return ClauseIndex(updated(self._filed, {key: some for key, some in touched.items() if some}, emptied))


def _symbols(clause: Clause) -> dict[Term, None]:
    """The predicates, functors and constants of a clause."""
    return {
        term[0] if isinstance(term, tuple) else term: None
        for term in subterms(clause.literals)
        if type(term) is not Var
    }
