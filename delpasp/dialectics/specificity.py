"""Generalized specificity, and the variant of it that treats presumptions and assumptions as evidence."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from delpasp.asp.problems import Derivation, counter_example
from delpasp.grounding.cone import Cone, Memo, derive

Rule = tuple[int, int, Collection[int]]


def assumption_token(literal: int) -> int:
    """Tokens are negative, and so are never the number of a literal."""
    return -2 * literal - 1


def presumption_token(head: int) -> int:
    return -2 * head - 2


class Activation:
    """The ways in which some defeasible rules and the strict rules G lead to a claim, with no facts assumed."""

    def __init__(self, cone: Cone, claim: int, rules: frozenset[int], tokens: bool) -> None:
        self._cone = cone
        by_head: dict[int, list[int]] = {}
        for rule in sorted(rules):
            by_head.setdefault(cone.head[rule], []).append(rule)
        predicates = cone.grounder.context.predicates

        def rules_for(literal: int) -> list[int]:
            own = by_head.get(literal, [])
            if predicates[cone.literals[literal][0]].has_strict_rules:
                return own + [rule for rule in cone.rules[literal] if cone.strict[rule] and cone.body[rule]]
            return own

        def body(rule: int) -> Collection[int]:
            if not tokens or (cone.body[rule] and not cone.assumed[rule]):
                return cone.body[rule]
            return (*cone.body[rule], *map(assumption_token, cone.assumed[rule])) or [
                presumption_token(cone.head[rule])
            ]

        found = cone.backward([claim], rules_for, full=True)
        defeasible = [(rule, cone.head[rule], body(rule)) for rule in found if not cone.strict[rule]]
        strict = [(rule, cone.head[rule], cone.body[rule]) for rule in found if cone.strict[rule]]
        self.derivation = Derivation(claim, defeasible, strict)
        self.rules: list[Rule] = [*defeasible, *strict]

    @cached_property
    def own(self) -> Derivation:
        """The same, with only the rules that fire in the closure of these defeasible rules."""
        claim, defeasible, strict = self.derivation
        if not strict:
            return self.derivation
        derived, given = self._cone.derive(rule for rule, _, _ in self.rules), self._cone.given
        return Derivation(claim, defeasible, [r for r in strict if all(b in derived or given[b] for b in r[2])])

    @cached_property
    def evidence(self) -> set[int]:
        """The tokens and the literals of Π that the rules rest on directly. They always activate the argument."""
        given = self._cone.given
        rules = (*self.own.defeasible, *(rule for rule in self.own.strict if not given[rule[1]]))
        return {part for _, _, body in rules for part in body if part < 0 or given[part]}

    def follows_from(self, literals: Collection[int]) -> bool:
        claim = self.derivation.claim
        if len(self.rules) == 1:
            return claim in literals or all(part in literals for part in self.rules[0][2])
        return claim in literals or claim in derive(self.rules, literals)


class Specificity:
    def __init__(self, cone: Cone, tokens: bool) -> None:
        self.activations: Memo[tuple[int, frozenset[int]], Activation] = Memo(
            lambda key: Activation(cone, *key, tokens)
        )

    def counter_example(self, a: Activation, b: Activation) -> Collection[int] | None:
        """A set H that activates `a` and not `b`. If there is none, `a` is at least as specific as `b`."""
        if not b.follows_from(a.evidence):
            return a.evidence
        rules = [*a.own.defeasible, *a.own.strict]
        if len(rules) == 1:  # The evidence was the only way to activate it.
            return None
        candidates = dict.fromkeys(part for _, _, body in rules for part in body)
        return counter_example(a.own, candidates, b.derivation)


def is_factual(cone: Cone, activation: Activation) -> bool:
    """Whether G and those of the rules that have no `not` fail to derive the claim, when there are no facts."""
    rules = [rule for rule in activation.rules if not cone.assumed[rule[0]]]
    return activation.derivation.claim not in derive(rules)
