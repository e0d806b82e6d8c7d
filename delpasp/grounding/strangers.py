"""Strangers: terms that no program has, which stand for all those that a query could bring."""

from __future__ import annotations

from delpasp.language.clauses import Clause
from delpasp.language.terms import Term, Var

STRANGERS = {(f"\0{name}",): Var(name) for name in "XYZ"}
"""Each with the variable that a message shows in its place. No order holds for them."""


def generalised(clause: Clause) -> Clause:
    """The clause with variables in place of the strangers."""

    def general(term: Term) -> Term:
        return STRANGERS.get(term) or (tuple(map(general, term)) if isinstance(term, tuple) else term)

    head, body, assumed = general((clause.head, clause.body, clause.assumed))
    return Clause(head, body, assumed, clause.strict)
