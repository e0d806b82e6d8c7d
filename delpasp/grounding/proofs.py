"""The facts and strict rules behind a derivation."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from delpasp.grounding.chaining import derive
from delpasp.grounding.cone import Cone
from delpasp.language.clauses import Clause
from delpasp.language.operators import BUILT_INS

Usable = Callable[[Clause], bool] | None

_FACT = -1


def proof(
    cone: Cone, goals: Iterable[int], rules: Collection[int] = (), premises: Collection[int] = (), usable: Usable = None
) -> list[Clause] | None:
    """The clauses of one shortest derivation of the goals from Π, the defeasible rules and the premises.

    Each clause comes after those that it needs. Built-ins that hold, and the premises, need none, and an
    aggregate's value is a fact. The result is None if the usable clauses give no derivation.
    """
    goals = list(goals)
    clauses = _proof(cone, goals, rules, premises, usable, is_all=False)
    return _proof(cone, goals, rules, premises, usable, is_all=True) if clauses is None else clauses


def _proof(
    cone: Cone, goals: list[int], rules: Collection[int], premises: Collection[int], usable: Usable, is_all: bool
) -> list[Clause] | None:
    """Unless `is_all`, a transitive rule adds one leg at a time, which keeps its instances few."""
    by_head: dict[int, list[int]] = {}
    for rule in rules:
        by_head.setdefault(cone.head[rule], []).append(rule)
    facts: list[tuple[int, int, Collection[int]]] = []

    def rules_for(literal: int) -> list[int]:
        if literal in premises:
            return []
        fact = cone.literals[literal]
        if cone.grounder.is_fact(fact) and (usable is None or fact[0] in BUILT_INS or usable(Clause(fact))):
            facts.append((_FACT, literal, ()))
            return []
        if cone.is_strict_truth[literal]:
            return cone.proving[literal, is_all]
        return by_head.get(literal) or [rule for rule in cone.rules[literal] if cone.strict[rule]]

    def usable_rules(literal: int) -> list[int]:
        return [rule for rule in rules_for(literal) if usable is None or usable(cone.clause(rule))]

    candidates = cone.backward(goals, usable_rules, full=True)
    reasons = derive([*facts, *((rule, cone.head[rule], cone.body[rule]) for rule in candidates)], premises)
    if not all(goal in reasons or goal in premises for goal in goals):
        return None
    needed = set(goals)
    clauses = []
    for literal, rule in reversed(reasons.items()):
        if literal not in needed:
            continue
        if rule != _FACT:
            needed.update(cone.body[rule])
            clauses.append(cone.clause(rule))
        elif cone.literals[literal][0] not in BUILT_INS:
            clauses.append(Clause(cone.literal(literal)))
    return clauses[::-1]
