"""Recursions that compute new terms with nothing to stop them, such as `n(Y) <- n(X), Y is X + 1`."""

from __future__ import annotations

from collections.abc import Iterable

from delpasp.knowledge.outline import makes_terms, names_read
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.operators import BUILT_INS, UNEQUAL
from delpasp.language.terms import variables


def unbounded_rule(program: Program, name: str) -> tuple[Clause, set[str]] | None:
    """A rule that makes terms in the name's recursion, and the names in that, unless one of its rules has a bound."""
    users: dict[str, list[str]] = {name: []}
    pending = [name]
    for one in pending:
        for read in names_read(literal for rule in program.predicate(one).rules() for literal in rule.body):
            pending += [] if read in users else [read]
            users.setdefault(read, []).append(one)
    circle = users.pop(name)
    for one in circle:
        circle += users.pop(one, ())
    names = set(circle)
    rules = [rule for one in dict.fromkeys(circle) for rule in program.predicate(one).schematic]
    rules = [rule for rule in rules if not names.isdisjoint(names_read(rule.body))]
    makers = [rule for rule in rules if makes_terms(rule, program.functions)]
    return (makers[0], names) if makers and not _has_bound(rules) else None


def _has_bound(rules: Iterable[Clause]) -> bool:
    tests = (one for rule in rules for one in rule.body if one[0] in BUILT_INS)
    return any((BUILT_INS[one[0]].order or one[0] == UNEQUAL) and variables(one) for one in tests)
