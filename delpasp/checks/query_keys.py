"""Queries such as `more(1044)` where the cells are text, which would be answered as if for a stranger."""

from __future__ import annotations

from collections.abc import Iterable

from delpasp.errors import DataError, printable
from delpasp.knowledge.program import Program
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, Local, Term, Var, complement

Form = tuple[object, ...]
"""A query's predicate, and which of its arguments are numbers, or digits in quotes."""


def _figures(term: Term) -> str | None:
    if type(term) is str:
        return "quoted" if term[-1:].isdigit() and term.removeprefix("-").replace(".", "", 1).isdigit() else None
    return None if isinstance(term, (tuple, Var, Local)) else "number"


def refuse_mistyped(program: Program, queries: Iterable[Lit], passed: set[Form] | None = None) -> None:
    """The error shows a cell, so no client may see it. Forms that pass join `passed`, and cost nothing again."""
    passed = set() if passed is None else passed
    for query in queries if program.has_tables else ():
        form = (query[0], *map(_figures, query[1:]))
        if form not in passed:
            fits = [_fits(program, query, place) for place in range(1, len(form)) if form[place]]
            passed.update([form] if all(fits) else ())


def _fits(program: Program, query: Lit, place: int) -> bool:
    """False if only this value is let through, because the program states a fact about it."""
    from delpasp.checks.inventory import Inventory, signed
    from delpasp.checks.mismatches import mistyped_key

    inventory = Inventory(program)
    if not (problem := mistyped_key(inventory, query, place)):
        return True
    stated = (fact[place] for sign in (query, complement(query)) for fact in inventory.stated(signed(sign)))
    if query[place] not in stated:
        raise DataError(printable(f"in the query {spell(query)}, {problem}"))
    return False
