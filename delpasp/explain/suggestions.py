"""The predicates of a program that an unknown one may be a slip for."""

from __future__ import annotations

from difflib import get_close_matches

from delpasp.knowledge.program import Program, signature
from delpasp.language.terms import Lit, opposite

_MOST = 5


def nearest_names(program: Program, literal: Lit) -> list[str]:
    """Each as `name/arity`, the nearest first. Case is ignored."""
    wanted, _ = signature(literal)
    arities: dict[str, set[int]] = {name.lstrip("~"): set() for name in program.names()}
    for name, arity in program.mentioned:
        arities.setdefault(name, set()).add(arity)
    spellings: dict[str, list[str]] = {}
    for name in sorted(arities):
        spellings.setdefault(name.casefold(), []).append(name)
    found = []
    for close in get_close_matches(wanted.casefold(), spellings, _MOST):
        for name in spellings[close]:
            for predicate in (program.predicate(name), program.predicate(opposite(name))):
                arities[name].update(block.table.arity for block in predicate.blocks if block.table)
                arities[name].update(size - 1 for size in set(map(len, predicate.stored_facts())))
            found += [f"{name}/{arity}" for arity in sorted(arities[name])]
    return found[:_MOST]
