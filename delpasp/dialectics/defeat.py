"""Disagreement, the points at which one argument attacks another, and defeat."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from delpasp.asp.problems import attackers
from delpasp.dialectics.arguments import Arg, Arguments
from delpasp.dialectics.closure import PREMISE, Closure
from delpasp.dialectics.criteria import Comparison
from delpasp.grounding.memo import Memo
from delpasp.limits import check_time


class Defeat(NamedTuple):
    """How an attacker defeats its target: at the point that decides it, or with no point by denying an assumption."""

    attacker: Arg
    is_proper: bool
    point: Arg | None

    @property
    def kind(self) -> str:
        return "proper" if self.is_proper else "blocking"


class Defeats:
    def __init__(self, arguments: Arguments, comparison: Comparison) -> None:
        self._arguments = arguments
        self._cone = arguments.cone
        self._comparison = comparison
        self.disagreeing: Memo[int, list[int]] = Memo(self._disagreeing)
        """For the claim of an argument, the derivable literals with which it and Π give a complementary pair."""
        by_rules = Memo(self._attacks)
        self.attacks: Memo[Arg, dict[int, list[int]]] = Memo(lambda target: by_rules[target.rules])
        """For an argument, each claim that could attack it, and the claims of the points where it would."""

    def _disagreeing(self, claim: int) -> list[int]:
        cone, derivable = self._cone, self._arguments.derivable
        if not cone.uses[claim] and not any(
            cone.strict[rule] for one in (claim, claim ^ 1) for rule in cone.rules[one]
        ):
            return [claim ^ 1] if derivable(claim ^ 1) else []
        closure = Closure(cone)
        closure.spread([(claim, PREMISE)])
        follows = closure.held

        def strict_rules(literal: int) -> list[int]:
            return [] if literal in follows else [rule for rule in cone.rules[literal] if cone.strict[rule]]

        found = dict.fromkeys(literal ^ 1 for literal in follows if not cone.is_strict_truth[literal ^ 1])
        reached = [claim]
        seen = {claim}
        for literal in reached:
            for head in (cone.head[rule] for rule in cone.uses[literal]):
                if head not in seen:
                    seen.add(head)
                    reached.append(head)
            if not (cone.is_strict_truth[literal ^ 1] or cone.rules[literal ^ 1]):
                continue
            rules = cone.backward(
                [one for one in (literal, literal ^ 1) if not cone.is_strict_truth[one]], strict_rules
            )
            parts = dict.fromkeys(part for rule in rules for part in (cone.head[rule], *cone.needs[rule]))
            parts.update({} if cone.is_strict_truth[literal ^ 1] else {literal ^ 1: None})
            candidates = [part for part in parts if part not in follows and part not in found and derivable(part)]
            if candidates:
                check_time()
                known = [part for part in (literal, *parts) if part in follows]
                found.update(dict.fromkeys(attackers(cone, known, candidates, rules)))
        return list(filter(derivable, found))

    def _attacks(self, rules: frozenset[int]) -> dict[int, list[int]]:
        closure, cone = self._arguments.closures[rules], self._cone
        attacks: dict[int, list[int]] = {literal: [] for literal in closure.assumed}
        for point in closure.held:
            if cone.rules[point ^ 1] or cone.uses[point]:
                for claim in self.disagreeing[point]:
                    attacks.setdefault(claim, []).append(point)
        return attacks

    def points(self, claim: int, target: Arg) -> Iterator[Arg]:
        """The sub-arguments of the target whose claims disagree with this one."""
        for point in self.attacks[target].get(claim, ()):
            yield from self._arguments.sub_arguments(target, point)

    def denies_assumption(self, claim: int, target: Arg) -> bool:
        return claim in self._arguments.closures[target.rules].assumed

    def defeat(self, attacker: Arg, target: Arg) -> Defeat | None:
        """Proper if the attacker denies an assumption or beats a point, and blocking if it only ties with one."""
        return self.proper_defeat(attacker, target) or next(
            (
                Defeat(attacker, False, point)
                for point in self.points(attacker.claim, target)
                if not self._comparison.prefers(point, attacker)
            ),
            None,
        )

    def proper_defeat(self, attacker: Arg, target: Arg) -> Defeat | None:
        if self.denies_assumption(attacker.claim, target):
            return Defeat(attacker, True, None)
        for point in self.points(attacker.claim, target):
            if self._comparison.prefers(attacker, point):
                return Defeat(attacker, True, point)
        return None

    def defeaters(self, target: Arg) -> Iterator[Defeat]:
        for claim in self.attacks[target]:
            for attacker in self._arguments.pools[claim]:
                if defeat := self.defeat(attacker, target):
                    yield defeat
