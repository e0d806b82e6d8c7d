"""A claim's support: the rules that can take part in deriving it. clingo is given no others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse
from math import inf, prod

from delpasp.grounding.chaining import Chainer
from delpasp.grounding.cone import Cone
from delpasp.grounding.derivable import Derivable
from delpasp.grounding.memo import Memo
from delpasp.grounding.recursion import is_transitive
from delpasp.grounding.sinks import EnoughInstances

MANY = 10**9
"""More derivations than could ever be listed. Counting stops here, so that the numbers stay small."""


class Supports:
    def __init__(self, cone: Cone) -> None:
        self.cone = cone
        self.derivable = Derivable(cone, self.usable)
        self.viable: Memo[int, list[int]] = Memo(
            lambda literal: [rule for rule in self.usable(literal) if all(map(self.derivable, cone.needs[rule]))]
        )
        """The usable rules for a literal whose bodies are derivable."""

    def usable(self, literal: int, among: Sequence[int] | None = None) -> Sequence[int]:
        """The rules for a literal, or some of them, less those that Π refutes outright."""
        cone = self.cone
        rules = cone.rules[literal] if among is None else among
        if not rules or cone.is_strict_truth[literal ^ 1]:
            return ()
        return cone.assuming_none(rules, cone.is_strict_truth.__getitem__)

    def support(self, claim: int, allowed: frozenset[int] | None = None) -> list[int]:
        """The support, with only the allowed ones among its defeasible rules."""
        cone = self.cone
        if cone.is_strict_truth[claim]:
            return []
        if allowed is None:
            return cone.backward([claim], self.viable.__getitem__)
        heads = {cone.head[rule] for rule in allowed}

        def rules_for(literal: int) -> Sequence[int]:
            rules = [rule for rule in cone.rules_given(literal, heads) if cone.strict[rule] or rule in allowed]
            return self.usable(literal, rules)

        return self.firing(claim, cone.backward([claim], rules_for))

    def small_support(self, claim: int, most: int) -> list[int] | None:
        """The support, unless it has both a choice and more than so many rules."""
        count, has_choice = 0, False

        def rules_for(literal: int) -> Sequence[int]:
            nonlocal count, has_choice
            if self.cone.floor(literal) is not None and self.derivable(literal):  # It lies in a large graph.
                count, has_choice = most + 1, True
            rules = () if has_choice and count > most else self.viable[literal]
            count, has_choice = count + len(rules), has_choice or len(rules) > 1
            return rules

        rules = [] if self.cone.is_strict_truth[claim] else self.cone.backward([claim], rules_for)
        return None if has_choice and count > most else rules

    def along_legs(self, claim: int, most: int) -> list[int] | None:
        """One derivation, in which each undisputed transitive rule adds a single leg to a path.

        A path of n legs can be split in so many ways that its support has n³ rules. This looks at about n of them.
        None if there is no such rule, or if the other literals have more than so many rules.
        """
        cone, grounder, count, has_legs = self.cone, self.cone.grounder, 0, False
        if not any(map(is_transitive, grounder.program.outline.schematic)):
            return None

        def rules_for(literal: int) -> Sequence[int]:
            nonlocal count, has_legs
            if count > most:
                return ()
            if grounder.is_plain_closure[cone.literals[literal][0]]:
                has_legs = True
                return cone.numbered(grounder.instances(cone.literals[literal], found=EnoughInstances()))
            count += len(self.usable(literal))
            return self.usable(literal)

        rules = cone.first_derivation(claim, cone.backward([claim], rules_for))
        return rules if has_legs and rules else None

    def firing(self, claim: int, rules: list[int]) -> list[int]:
        """Those of some rules for a claim that fire among themselves, and then still lead to it."""
        derived = self.cone.derive(rules)
        fired = {rule for rule in rules if all(part in derived for part in self.cone.needs[rule])}
        return rules if len(fired) == len(rules) else self._only(claim, [rule for rule in rules if rule in fired])

    def _only(self, claim: int, rules: list[int]) -> list[int]:
        by_head: dict[int, list[int]] = {}
        for rule in rules:
            by_head.setdefault(self.cone.head[rule], []).append(rule)
        return self.cone.backward([claim], lambda literal: by_head.get(literal, ()))

    def has_choice(self, support: Sequence[int]) -> bool:
        return len({self.cone.head[rule] for rule in support}) < len(support)

    def one_for_each_rule(self, claim: int, support: Sequence[int]) -> list[frozenset[int]] | None:
        """The defeasible rules of each derivation, if the only choice is among defeasible rules for the claim."""
        cone = self.cone
        own = [rule for rule in support if cone.head[rule] == claim]
        others = {cone.head[rule]: [rule] for rule in support if cone.head[rule] != claim}
        if len(own) + len(others) < len(support) or any(cone.strict[rule] for rule in own):
            return None
        if any(claim in cone.needs[rule] for rule in support):
            return None
        derivations = ([rule, *cone.backward(cone.needs[rule], others.__getitem__)] for rule in own)
        return [frozenset(filterfalse(cone.strict.__getitem__, rules)) for rules in derivations]

    def may_be_redundant(self, support: Sequence[int]) -> bool:
        """One rule for each literal makes a minimal set, unless a strict rule can stand in for another rule."""
        cone = self.cone
        rules_for = Counter(cone.head[rule] for rule in support)
        return any(cone.strict[rule] and rules_for[cone.head[rule]] > 1 for rule in support)

    def most_derivations(self, claim: int, support: Sequence[int]) -> float:
        """An upper bound on their number, which is MANY at most, or infinity if rules form a cycle."""
        cone = self.cone
        uncounted = Counter(cone.head[rule] for rule in support)
        chainer = Chainer((rule, cone.needs[rule]) for rule in support)
        ways: Counter[int] = Counter()
        for rule in chainer.ready:
            head = cone.head[rule]
            ways[head] = min(MANY, ways[head] + prod(ways[part] for part in cone.needs[rule]))
            uncounted[head] -= 1
            if not uncounted[head]:
                chainer.settle(head)
        return inf if uncounted[claim] else ways[claim]
