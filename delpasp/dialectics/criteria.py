"""Comparing arguments.

Each test takes two *families* of arguments, and says True or False if that holds for all their members, or else None.
A single argument is a family of one, for which there is always an answer.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from delpasp import stats
from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.specificity import Specificity, is_factual
from delpasp.grounding.cone import Cone
from delpasp.grounding.memo import Memo
from delpasp.language.clauses import Argument
from delpasp.limits import check_time


@runtime_checkable
class Criterion(Protocol):
    """A user's own way of comparing arguments. It decides where `prefers` holds one way round and not the other."""

    def prefers(self, first: Argument, second: Argument) -> bool: ...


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

    def admits(self, argument: Arg) -> bool:
        return argument.claim == self.claim and self.must <= argument.rules <= self.may


Test = Callable[[Family, Family], bool | None]


def as_argument(cone: Cone, argument: Arg) -> Argument:
    """The argument as users see it. Its rules run from the claim towards the evidence."""
    by_head = {cone.head[rule]: [rule] for rule in argument.rules}
    ordered = cone.backward([argument.claim], lambda literal: by_head.get(literal, ()))
    rest = sorted(map(cone.clause, argument.rules.difference(ordered)), key=str)
    return Argument(cone.literals[argument.claim], [*map(cone.clause, ordered), *rest])


def as_arg(cone: Cone, argument: Argument) -> Arg | None:
    """The argument in a cone's numbers, or None if the program lacks one of its rules. It may be no argument."""
    rules = [cone.find(rule) for rule in argument.rules]
    return None if None in rules else Arg(cone.number(argument.claim), frozenset(r for r in rules if r is not None))


class Comparison:
    """An explicit `#prefer` first, and then the criteria in order."""

    def __init__(self, cone: Cone, criteria: Sequence[str | Criterion]) -> None:
        self._cone = cone
        self._policy = cone.grounder.program.policy
        self.plain, self.with_tokens = Specificity(cone, tokens=False), Specificity(cone, tokens=True)
        self.ranks: Memo[frozenset[int], frozenset[int]] = Memo(self._ranks)
        self._below: Memo[frozenset[int], set[int]] = Memo(self._policy.below)
        self._factual: Memo[tuple[int, frozenset[int]], bool] = Memo(
            lambda key: is_factual(self.plain.activations[key])
        )
        self._explicit: Memo[int, dict[tuple[Arg, Arg], bool]] = Memo(self._read_preferences)
        self._results: dict[tuple[Family, Family], bool | None] = {}
        self._tests = [test for criterion in criteria for test in self._tests_of(criterion)]

    def _tests_of(self, criterion: str | Criterion) -> list[tuple[str, Test]]:
        if not isinstance(criterion, str):
            return [(type(criterion).__name__, lambda a, b: self._custom(criterion, a, b))]
        tests: dict[str, list[tuple[str, Test]]] = {
            "priority": [("priority", self._priority)] if self._policy.outranks else [],
            "specificity": [("specificity", _specificity(self.plain))],
            "more_specific": [("factual", self._is_factual), ("more_specific", _specificity(self.with_tokens))],
            "none": [],
        }
        return tests[criterion]

    def specificity(self, criterion: str) -> Specificity:
        return self.plain if criterion == "specificity" else self.with_tokens

    def prefers(self, a: Arg, b: Arg) -> bool:
        """Whether a > b."""
        return bool(self.beats(Family.of(a), Family.of(b)))

    def beats(self, a: Family, b: Family) -> bool | None:
        """Whether a > b for all members, or for none."""
        if (a, b) not in self._results:
            check_time()
            stats.counts["comparisons"] += 1
            explicit = self._explicit[a.claim]
            if a.is_single and b.is_single:
                wins = explicit.get((Arg(a.claim, a.may), Arg(b.claim, b.may))) if explicit else None
                outcomes = self._outcomes(a, b) if wins is None else {wins}
            else:
                outcomes = self._outcomes(a, b) | {
                    wins for (x, y), wins in explicit.items() if a.admits(x) and b.admits(y)
                }
            self._results[a, b] = outcomes.pop() if len(outcomes) == 1 else None
        return self._results[a, b]

    def _outcomes(self, a: Family, b: Family) -> set[bool]:
        """The first test that holds one way round and not the other decides."""
        outcomes = set()
        for _, test in self._tests:
            forwards = test(a, b)
            if forwards is False and test is self._tests[-1][1]:
                break
            backwards = test(b, a)
            if forwards is not False and backwards is not True:
                outcomes.add(True)
            if backwards is not False and forwards is not True:
                outcomes.add(False)
            if {forwards, backwards} == {True, False}:
                return outcomes
        return outcomes | {False}

    def deciding_test(self, a: Arg, b: Arg) -> str | None:
        """`#prefer`, or the name of the test that orders the pair one way or the other, if any does."""
        if (a, b) in self._explicit[a.claim]:
            return "#prefer"
        first, second = Family.of(a), Family.of(b)
        return next((name for name, test in self._tests if test(first, second) != test(second, first)), None)

    def _read_preferences(self, claim: int) -> dict[tuple[Arg, Arg], bool]:
        found = {}
        for prefer in self._cone.grounder.program.preferences.about(self._cone.literals[claim]):
            first, second = as_arg(self._cone, prefer.first), as_arg(self._cone, prefer.second)
            if first and second:
                found[first, second], found[second, first] = prefer.relation == ">", False
        return found

    def _ranks(self, rules: frozenset[int]) -> frozenset[int]:
        ranks = self._policy.ranks
        return frozenset(ranks[source] for rule in rules for source in self._cone.sources[rule] if source in ranks)

    def _priority(self, a: Family, b: Family) -> bool | None:
        """Some rule of a outranks some rule of b."""
        if self._below[self.ranks[a.may]].isdisjoint(self.ranks[b.may]):
            return False
        return None if self._below[self.ranks[a.must]].isdisjoint(self.ranks[b.must]) else True

    def _is_factual(self, a: Family, _: Family) -> bool | None:
        if self._factual[a.claim, a.may]:
            return True
        return None if self._factual[a.claim, a.must] else False

    def _custom(self, criterion: Criterion, a: Family, b: Family) -> bool | None:
        if not (a.is_single and b.is_single):
            return None
        first, second = (as_argument(self._cone, Arg(family.claim, family.may)) for family in (a, b))
        return bool(criterion.prefers(first, second))


def _specificity(specificity: Specificity) -> Test:
    """Whatever activates a also activates b. More rules make that harder for a, and easier for b."""
    results: dict[tuple[Family, Family], bool | None] = {}

    def decide(a: Family, b: Family) -> bool | None:
        widest = specificity.activations[a.claim, a.may]
        if specificity.counter_example(widest, specificity.activations[b.claim, b.must]) is None:
            return True
        if a.is_single and b.is_single:
            return False
        easiest = specificity.activations[b.claim, b.may]
        if a.is_single:
            return None if specificity.counter_example(widest, easiest) is None else False
        return None if easiest.follows_from(widest.evidence) and not widest.last_steps_miss(easiest) else False

    def test(a: Family, b: Family) -> bool | None:
        if (a, b) not in results:
            results[a, b] = decide(a, b)
        return results[a, b]

    return test
