"""Warnings about one name that is used with two numbers of arguments."""

from __future__ import annotations

from collections.abc import Iterator

from delpasp.checks.inventory import Inventory
from delpasp.errors import Notice, Place
from delpasp.knowledge.program import signature
from delpasp.language.clauses import Clause
from delpasp.language.source import place_of


def mixed_arities(inventory: Inventory) -> Iterator[Notice]:
    """Tables are left out, since for them it is an error."""
    uses: dict[str, dict[int, list[Clause]]] = {}
    rules = [(literal, scope.rule) for scope in inventory.scopes for literal in (scope.rule.head, *scope.conditions)]
    for literal, clause in (*rules, *((fact, Clause(fact)) for fact in inventory.samples)):
        name, arity = signature(literal)
        uses.setdefault(name, {}).setdefault(arity, []).append(clause)

    def first_place(clauses: list[Clause]) -> Place | None:
        places = (place_of(clause.span) if clause.span else inventory.program.place(clause) for clause in clauses)
        return min(places, key=inventory.position)

    for name, by_arity in uses.items():
        if len(by_arity) > 1:
            firsts = [(first_place(clauses), arity) for arity, clauses in by_arity.items()]
            (where, usual), *others = sorted(firsts, key=lambda first: inventory.position(first[0]))
            for place, arity in others:
                here = f"{name} has {arity} argument{'s' * (arity != 1)} here"
                yield Notice(
                    f"{here}, but {usual} at {where or 'its first use'}; those are two unrelated predicates", place
                )
