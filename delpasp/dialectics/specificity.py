"""Generalized specificity, and the variant of it that treats presumptions and assumptions as evidence."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from delpasp.asp.problems import Derivation, counter_example
from delpasp.grounding.chaining import derive
from delpasp.grounding.cone import Cone
from delpasp.grounding.memo import Memo


def assumption_token(literal: int) -> int:
    """Tokens are negative, and so are never the number of a literal."""
    return -2 * literal - 1


def presumption_token(head: int) -> int:
    return -2 * head - 2


class Activation:
    """The ways in which some defeasible rules and the strict rules G lead to a claim, with no facts assumed."""

    def __init__(self, specificity: Specificity, claim: int, rules: frozenset[int]) -> None:
        self._cone, self._body, self._strict = specificity.cone, specificity.body, specificity.strict_rules
        self._may_derive = specificity.may_derive
        self.claim, self.rules = claim, rules
        self._by_head: dict[int, list[int]] = {}
        for rule in sorted(rules):
            self._by_head.setdefault(self._cone.head[rule], []).append(rule)

    def _rules_for(self, literal: int) -> list[int]:
        return self._by_head.get(literal, []) + self._strict[literal]

    def _derivation(self, rules: list[int]) -> Derivation:
        head, strict = self._cone.head, self._cone.strict
        sides = ([(r, head[r], self._body[r]) for r in rules if strict[r] == kind] for kind in (False, True))
        return Derivation(self.claim, *sides)

    def _fired(self, rules: list[int]) -> list[int]:
        """Those that fire in the closure of the defeasible rules, as all of these do."""
        cone = self._cone
        if self.rules.issuperset(rules):
            return rules
        derived = cone.derive(rules)
        return [rule for rule in rules if all(part in derived for part in cone.needs[rule])]

    @cached_property
    def _upper(self) -> list[int]:
        """The rules that lead to the claim from the literals of Π."""
        return self._cone.backward([self.claim], self._rules_for)

    @cached_property
    def own(self) -> Derivation:
        """The rules that lead to the claim from the facts."""
        return self._derivation(self._fired(self._cone.backward([self.claim], self._rules_for, full=True)))

    @cached_property
    def evidence(self) -> set[int]:
        """The tokens and the literals of Π that the rules rest on directly. They always activate the argument."""
        is_strict_truth = self._cone.is_strict_truth
        parts = set().union(*map(self._body.__getitem__, self._fired(self._upper)))
        return {part for part in parts if part < 0 or is_strict_truth[part]}

    @cached_property
    def _steps(self) -> set[int] | None:
        """The literals between the evidence and the claim, if there is just one way and the evidence is all facts."""
        cone = self._cone
        heads = {cone.head[rule] for rule in self._upper}
        is_single = 0 < len(heads) == len(self._upper) and all(heads.issuperset(cone.needs[r]) for r in self._upper)
        return heads if is_single and not any(map(self._may_derive.__getitem__, self.evidence)) else None

    def reachable_from(self, literals: Collection[int], stop: bool = False) -> list[int]:
        """The rules that could lead from some of the literals to the claim, or with `stop` from all of them."""
        body, by_head, may_derive = self._body, self._by_head, self._may_derive

        def rules_for(literal: int) -> list[int]:
            return [
                rule
                for rule in ([] if stop and literal in literals else self._rules_for(literal))
                if all(part in literals or part in by_head or may_derive[part] for part in body[rule])
            ]

        return self._cone.backward([self.claim], rules_for, full=True)

    def follows_from(self, literals: Collection[int], assuming: bool = True) -> bool:
        """Whether the literals derive the claim. Rules that have `not` take part only if `assuming`."""
        if self.claim in literals:
            return True
        if assuming and self._steps is not None and self._steps.isdisjoint(literals):
            return self.evidence.issubset(literals)
        cone = self._cone
        rules = (rule for rule in self.reachable_from(literals, stop=True) if assuming or not cone.assumptions[rule])
        return self.claim in derive(((rule, cone.head[rule], self._body[rule]) for rule in rules), literals)

    def refines(self, other: Activation) -> bool:
        """A case that needs no search: the one rule that the other lacks must fire, and its body activates it."""
        if len(self.rules) > len(other.rules) + 1 or len(own := self.rules - other.rules) != 1:
            return False
        (rule,) = own
        must_fire = len(self.rules) == 1 or self._rules_for(self.claim) == [rule]
        return must_fire and other.follows_from(set(self._body[rule]))

    def last_steps_miss(self, other: Activation) -> bool:
        """Whether the body of each rule for the claim fails to activate the other, so that no choice of one will do."""
        bodies = (set(self._body[rule]) for rule in self._by_head.get(self.claim, ()))
        return not self._strict[self.claim] and not any(map(other.follows_from, bodies))

    def against(self, candidates: Collection[int]) -> Derivation:
        return self._derivation(self.reachable_from(candidates))


class Specificity:
    def __init__(self, cone: Cone, tokens: bool) -> None:
        self.cone = cone
        self._tokens = tokens
        self.body: Memo[int, Collection[int]] = Memo(self._body)
        self.may_derive: Memo[int, bool] = Memo(
            lambda literal: literal >= 0 and cone.grounder.predicates[cone.literals[literal][0]].has_strict_rules
        )
        self.strict_rules: Memo[int, list[int]] = Memo(
            lambda literal: (
                [r for r in cone.rules[literal] if cone.strict[r] and cone.body[r]] if self.may_derive[literal] else []
            )
        )
        """G, which leaves out the facts."""
        self.activations: Memo[tuple[int, frozenset[int]], Activation] = Memo(lambda key: Activation(self, *key))

    def _body(self, rule: int) -> Collection[int]:
        cone = self.cone
        if not self._tokens or (cone.body[rule] and not cone.assumptions[rule]):
            return cone.body[rule]
        return (*cone.body[rule], *map(assumption_token, cone.assumptions[rule])) or [
            presumption_token(cone.head[rule])
        ]

    def counter_example(self, a: Activation, b: Activation) -> Collection[int] | None:
        """A set H that activates `a` and not `b`. If there is none, `a` is at least as specific as `b`."""
        if not b.follows_from(a.evidence):
            return a.evidence
        if a.refines(b):
            return None
        candidates = dict.fromkeys(part for _, _, body in (*a.own.defeasible, *a.own.strict) for part in body)
        return counter_example(a.own, candidates, b.against(candidates))


def is_factual(activation: Activation) -> bool:
    """Whether G and those of the rules that have no `not` fail to derive the claim, when there are no facts."""
    return not activation.follows_from((), assuming=False)
