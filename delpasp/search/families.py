"""Comparing whole families of arguments at once.

A family is all the arguments for a claim that have some rules and may have some others. A comparison of two families
gives True or False if that holds for all their members, and None if it cannot tell. With `r1 > r2`, a family that must
have r1 outranks one that must have r2, whatever else their members hold. If it only may have r1, the result is None.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from delpasp import stats
from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.criteria import Comparison
from delpasp.grounding.memo import Memo
from delpasp.limits import check_time
from delpasp.search.evidence import EvidenceFirst


class Family(NamedTuple):
    """The arguments for a claim that have all the rules in `must`, and no rules but those in `may`."""

    claim: int
    must: frozenset[int]
    may: frozenset[int]

    @classmethod
    def of(cls, argument: Arg) -> Family:
        return cls(argument.claim, argument.rules, argument.rules)

    @property
    def is_single(self) -> bool:
        return len(self.must) == len(self.may)

    @property
    def narrowest(self) -> Arg:
        """A bound, which need not be an argument itself. So is `widest`."""
        return Arg(self.claim, self.must)

    @property
    def widest(self) -> Arg:
        return Arg(self.claim, self.may)

    def admits(self, argument: Arg) -> bool:
        return argument.claim == self.claim and self.must <= argument.rules <= self.may


class FamilyComparison:
    def __init__(self, comparison: Comparison, specificity: Callable[[bool], EvidenceFirst]) -> None:
        self._comparison = comparison
        self._bounds: dict[str, Callable[[Family, Family], bool | None]] = {
            "priority": self._outranks,
            "factual": self._is_factual,
            "specificity": lambda a, b: _is_as_specific(specificity(False), a, b),
            "more_specific": lambda a, b: _is_as_specific(specificity(True), a, b),
            "custom": lambda a, b: None,
        }
        self._holds: Memo[tuple[str, Family, Family], bool | None] = Memo(lambda key: self._bounds[key[0]](*key[1:]))

    def beats(self, a: Family, b: Family) -> bool | None:
        """Whether a > b for all members, or for none."""
        if a.is_single and b.is_single:
            return self._comparison.prefers(a.widest, b.widest)
        check_time()
        stats.counts["comparisons"] += 1
        explicit = self._comparison.explicit[a.claim]
        outcomes = self._outcomes(a, b) | {wins for (x, y), wins in explicit.items() if a.admits(x) and b.admits(y)}
        return outcomes.pop() if len(outcomes) == 1 else None

    def _outcomes(self, a: Family, b: Family) -> set[bool]:
        """What a > b can come to for some members. A test that is not sure both ways lets the later ones speak too."""
        outcomes, tests = set(), self._comparison.tests
        for test in tests:
            forwards = self._holds[test.kind, a, b]
            if forwards is False and test is tests[-1]:
                break
            backwards = self._holds[test.kind, b, a]
            if forwards is not False and backwards is not True:
                outcomes.add(True)
            if backwards is not False and forwards is not True:
                outcomes.add(False)
            if {forwards, backwards} == {True, False}:
                return outcomes
        return outcomes | {False}

    def _outranks(self, a: Family, b: Family) -> bool | None:
        outranks = self._comparison.outranks
        return outranks(a.may, b.may) and (outranks(a.must, b.must) or None)

    def _is_factual(self, a: Family, _: Family) -> bool | None:
        is_factual = self._comparison.is_factual
        return is_factual[a.widest] or (None if is_factual[a.narrowest] else False)


def _is_as_specific(specificity: EvidenceFirst, a: Family, b: Family) -> bool | None:
    """Whatever activates a must activate b. More rules make that harder for a, and easier for b."""
    if specificity.holds(a.widest, b.narrowest):
        return True
    if a.is_single:
        return None if specificity.holds(a.widest, b.widest) else False
    widest = specificity.activations[a.widest]
    if not specificity.activates(widest.evidence, b.widest):
        return False
    # Each member ends in one of these rules, and that rule's body activates it.
    bodies = (set(specificity.body[rule]) for rule in widest.by_head.get(a.claim, ()))
    may_hold = specificity.strict_rules[a.claim] or any(specificity.activates(body, b.widest) for body in bodies)
    return None if may_hold else False
