"""Recursions that compute new terms with nothing to stop them, such as `n(Y) <- n(X), Y is X + 1`."""

from __future__ import annotations

from collections.abc import Sequence

from delpasp.grounding.recursion import names_beneath, names_needed
from delpasp.knowledge.outline import makes_terms, names_read
from delpasp.knowledge.program import Program
from delpasp.language.builtins import evaluate
from delpasp.language.clauses import Clause
from delpasp.language.operators import BUILT_INS, IS, UNEQUAL, is_operation
from delpasp.language.terms import Lit, variables
from delpasp.stackless import reachable


def unbounded_rule(program: Program, name: str) -> tuple[Clause, set[str]] | None:
    """A rule that makes terms in the name's recursion, and the names in that, unless one of its rules has a bound."""
    users: dict[str, list[str]] = {name: []}
    for one in names_beneath(program, name):
        for read in names_needed(program, one):
            users.setdefault(read, []).append(one)
    circle = list(reachable(users[name], lambda one: users.get(one, ())))
    names = set(circle)
    rules = [rule for one in circle for rule in program.predicate(one).schematic]
    rules = [rule for rule in rules if not names.isdisjoint(names_read(rule.body))]
    makers = [rule for rule in rules if makes_terms(rule, program.functions)]
    return (makers[0], names) if makers and not _has_bound(rules) else None


def _has_bound(rules: Sequence[Clause]) -> bool:
    return any(_may_bound(test, rule) for rule in rules for test in rule.body if test[0] in BUILT_INS)


def _may_bound(test: Lit, rule: Clause) -> bool:
    """Any comparison may, unless it faces the wrong way, as `X > 0` does beside `Y is X + 1`."""
    name, left, right = test
    order = BUILT_INS[name].order
    if order is None or not variables(test):
        return bool(name == UNEQUAL)
    for one in rule.body:
        if one[0] == IS and type(right) is int and is_operation(one[2]) and len(one[2]) == 3:
            operation, start, step = one[2]
            if operation in ("+", "-") and type(step) is int and left in (start, one[1]):
                return not order(evaluate((operation, 0, step)), 0)
    return True
