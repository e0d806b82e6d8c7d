"""Disagreement, the points at which one argument attacks another, and defeat.

This module judges one pair of arguments at a time. `encodings/defeats.lp` has clingo judge a whole dispute at once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from delpasp.dialectics.arguments import Arg, Arguments
from delpasp.dialectics.closure import PREMISE, Closure
from delpasp.dialectics.criteria import Comparison
from delpasp.grounding.cone import Cone
from delpasp.grounding.memo import Memo


def disagreement(cone: Cone, first: int, second: int) -> Closure | None:
    """Two literals disagree if Π with both derives a complementary pair. Gives the closure in which it does."""
    closure = Closure(cone)
    return None if closure.spread([(first, PREMISE), (second, PREMISE)]) is None else closure


class Defeat(NamedTuple):
    """How an attacker defeats its target: at the point that decides it, or with no point by denying an assumption."""

    attacker: Arg
    is_proper: bool
    point: Arg | None

    @property
    def kind(self) -> str:
        return "proper" if self.is_proper else "blocking"


class Defeats:
    def __init__(self, arguments: Arguments, comparison: Comparison, disagreeing: Callable[[int], Iterable[int]]):
        """`disagreeing` gives, for the claim of an argument, the claims of arguments that disagree with it."""
        self._arguments, self._comparison, self.disagreeing = arguments, comparison, disagreeing
        by_rules = Memo(self._attacks)
        self.attacks: Memo[Arg, dict[int, list[int]]] = Memo(lambda target: by_rules[target.rules])
        """For an argument, each claim that could attack it, and the claims of the points where it would."""

    def _attacks(self, rules: frozenset[int]) -> dict[int, list[int]]:
        closure = self._arguments.closures[rules]
        attacks: dict[int, list[int]] = {literal: [] for literal in closure.assumed}
        for point in closure.held:
            for claim in self.disagreeing(point):
                attacks.setdefault(claim, []).append(point)
        return attacks

    def points(self, claim: int, target: Arg) -> Iterator[Arg]:
        """The sub-arguments of the target whose claims disagree with this one. Disagreement holds both ways round."""
        if target in self.attacks:
            points: Iterable[int] = self.attacks[target].get(claim, ())
        else:
            points = filter(set(self.disagreeing(claim)).__contains__, self._arguments.closures[target.rules].held)
        for point in points:
            yield from self._arguments.sub_arguments(target, point)

    def denies_assumption(self, claim: int, target: Arg) -> bool:
        return claim in self._arguments.closures[target.rules].assumed

    def proper_defeat(self, attacker: Arg, target: Arg) -> Defeat | None:
        """The attacker denies an assumption of the target, or is preferred to some point."""
        if self.denies_assumption(attacker.claim, target):
            return Defeat(attacker, True, None)
        for point in self.points(attacker.claim, target):
            if self._comparison.prefers(attacker, point):
                return Defeat(attacker, True, point)
        return None

    def defeat(self, attacker: Arg, target: Arg) -> Defeat | None:
        """A proper defeat, or else a blocking one: some point is not preferred to the attacker."""
        if proper := self.proper_defeat(attacker, target):
            return proper
        for point in self.points(attacker.claim, target):
            if not self._comparison.prefers(point, attacker):
                return Defeat(attacker, False, point)
        return None
