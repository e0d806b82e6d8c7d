"""`Pay = min(A, 600)` makes a compound term and computes nothing. It is a slip unless the program has such terms."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from delpasp.checks.inventory import Inventory
from delpasp.errors import Notice
from delpasp.language.operators import uncomputed_calls
from delpasp.language.source import place_of
from delpasp.language.spelling import spell
from delpasp.language.terms import subterms


def uncomputed(inventory: Inventory) -> Iterator[Notice]:
    calls = [
        (call, scope.rule) for scope in inventory.scopes for test in scope.tests for call in uncomputed_calls(test)
    ]
    if not calls:
        return
    in_rules = (literal for scope in inventory.scopes for literal in (scope.rule.head, *scope.conditions))
    blocks = (block for predicate in inventory.program.predicates() for block in predicate.blocks)
    facts = (block.rows for block in blocks if not (block.table and block.table.is_file))
    terms = (term for literal in chain(in_rules, *facts) for term in subterms(literal[1:]))
    compounds = {(term[0], len(term)) for term in terms if isinstance(term, tuple)}
    for call, rule in calls:
        if (call[0], len(call)) not in compounds:
            advice = f"compute it with `is`, as in `Value is {spell(call)}`"
            yield Notice(f"{spell(call)} is not computed here, but taken as a term; {advice}", place_of(rule.span))
