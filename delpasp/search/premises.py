"""Premises whose derivations are interchangeable, however many there are.

In `p -< a200. ~p -< a200, x.` over a ladder, nothing attacks a200 or anything beneath it, and each of its 2^200
derivations rests on a fact that any other one lacks. Two arguments that derive it in different ways are then never
ordered by specificity, and two that derive it in the same way compare as if it were a fact. So swapping two derivations
throughout the dispute changes no defeat and no line.

A literal is *open* if the rest of the dispute could tell its rules apart. A premise is a literal that is not open,
together with the literals that only it uses.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from delpasp.dialectics.criteria import Comparison
from delpasp.dialectics.defeat import Defeats
from delpasp.dialectics.specificity import Specificity
from delpasp.grounding.chaining import Chainer
from delpasp.grounding.cone import Cone
from delpasp.limits import check_time
from delpasp.search.supports import Supports

_MAX_RULES = 20_000
"""A larger dispute takes longer to analyse than most searches in it do."""
_TRIES = 200
"""A premise that shows too few derivations in so many tries has few enough to list."""


class Premise(NamedTuple):
    literal: int
    rules: frozenset[int]

    def derivations(self, cone: Cone) -> Iterator[frozenset[int]]:
        """Some of them. Each is found by banning a rule of an earlier one."""
        heads = Counter(cone.head[rule] for rule in self.rules)
        inputs = {part for rule in self.rules for part in cone.needs[rule] if part not in heads}
        pending, found = [self.rules], set()
        for tries, allowed in enumerate(pending):
            rules = frozenset(cone.first_derivation(self.literal, sorted(allowed), inputs))
            if rules and rules not in found:
                found.add(rules)
                yield rules
                choices = [rule for rule in sorted(rules) if heads[cone.head[rule]] > 1]
                pending += [allowed - {rule} for rule in choices[: _TRIES - tries]]
            if tries == _TRIES:
                return


def premises(
    claim: int, supports: Supports, defeats: Defeats, comparison: Comparison, specificity: Specificity
) -> tuple[frozenset[int], list[Premise]]:
    """All the rules of the dispute about a claim, and its interchangeable premises."""
    cone = supports.cone
    claims, seen = {claim}, {claim}
    rules: list[int] = []
    pending = [claim]
    for literal in pending:
        check_time()
        if len(rules) > _MAX_RULES or cone.floor(literal) is not None or comparison.explicit[literal]:
            return frozenset(), []
        is_argued = not cone.is_strict_truth[literal] and supports.derivable(literal)
        own = list(
            dict.fromkeys([*(supports.viable[literal] if is_argued else ()), *specificity.strict_rules[literal]])
        )
        rules += own
        attacking = [*defeats.disagreeing(literal), *(one for r in own for one in cone.assumed[r])] if is_argued else []
        claims.update(attacking)
        following = [cone.head[rule] for rule in cone.uses[literal]] if is_argued else []
        new = {*attacking, *following, *(part for rule in own for part in cone.body[rule])} - seen
        pending += sorted(new)
        seen |= new
    if any(test.kind == "custom" for test in comparison.tests):
        return frozenset(), []
    return frozenset(rules), _PremiseFinder(cone, rules, claims, comparison, specificity).premises()


class _PremiseFinder:
    def __init__(
        self, cone: Cone, rules: list[int], claims: set[int], comparison: Comparison, specificity: Specificity
    ) -> None:
        self._cone = cone
        self._rules: dict[int, list[int]] = {}
        self._users: dict[int, list[int]] = {}
        for rule in rules:
            self._rules.setdefault(cone.head[rule], []).append(rule)
            for part in cone.body[rule]:
                self._users.setdefault(part, []).append(rule)

        def is_plain(rule: int) -> bool:
            is_ranked = comparison.ranks[frozenset([rule])]
            return bool(cone.body[rule]) and not (cone.strict[rule] or cone.assumptions[rule] or is_ranked)

        def has_own_fact(rule: int) -> bool:
            facts = (part for part in cone.body[rule] if cone.is_strict_truth[part])
            return any(len(self._users[fact]) == 1 and not specificity.strict_rules[fact] for fact in facts)

        self._open = claims | {
            literal
            for literal, own in self._rules.items()
            if cone.uses[literal]
            or any(cone.strict[rule] for rule in self._users.get(literal, ()))
            or not all(is_plain(rule) and (len(own) == 1 or has_own_fact(rule)) for rule in own)
        }

    def premises(self) -> list[Premise]:
        """Each is checked for uneven inputs. The literals to blame are opened, and the rest are divided up again."""
        while True:
            owners = self._owners()
            groups: dict[int, list[int]] = {}
            for literal, owner in owners.items():
                groups.setdefault(owner, []).extend(self._rules[literal])
            uneven = {literal for rules in groups.values() for literal in self._uneven(rules)}
            if not uneven:
                return [Premise(literal, frozenset(rules)) for literal, rules in groups.items()]
            self._open |= uneven

    def _owners(self) -> dict[int, int]:
        """For each literal that is not open, its premise. One that two premises use starts a premise of its own."""
        cone, closed = self._cone, self._rules.keys() - self._open
        tops = {one for one in closed if any(cone.head[rule] in self._open for rule in self._users.get(one, ()))}
        while True:
            check_time()
            owners, shared = {top: top for top in tops}, set()
            pending = sorted(tops)
            for literal in pending:
                for part in {part for rule in self._rules[literal] for part in cone.needs[rule]} & closed - tops:
                    if part not in owners:
                        owners[part] = owners[literal]
                        pending.append(part)
                    elif owners[part] != owners[literal]:
                        shared.add(part)
            if not shared:
                return owners
            tops |= shared

    def _uneven(self, rules: list[int]) -> set[int]:
        """Every derivation must take the same derived literals from outside. If it takes any, the facts must be the
        premise's own, since specificity may then look beneath the premise and see them."""
        cone, own = self._cone, set(rules)
        heads = {cone.head[rule] for rule in rules}
        chainer = Chainer((rule, heads.intersection(cone.needs[rule])) for rule in rules)
        inputs: dict[int, frozenset[int]] = {}
        uneven = set()
        for rule in chainer.ready:
            taken = frozenset().union(*(inputs.get(part, {part}) for part in cone.needs[rule]))
            if inputs.setdefault(cone.head[rule], taken) != taken:
                uneven.add(cone.head[rule])
            chainer.settle(cone.head[rule])
        for rule in rules if any(inputs.values()) else ():
            facts = (part for part in cone.body[rule] if cone.is_strict_truth[part])
            if any(fact in self._rules or not own.issuperset(self._users[fact]) for fact in facts):
                uneven.add(cone.head[rule])
        return uneven
