"""Comparing two arguments.

An explicit `#prefer` for the pair decides first. Otherwise the criteria give a list of tests, and the first test that
holds one way round and not the other decides. If none does, the two are unrelated.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

from delpasp import stats
from delpasp.dialectics.arguments import Arg, as_arg, as_argument
from delpasp.dialectics.specificity import Specificity
from delpasp.grounding.cone import Cone
from delpasp.grounding.memo import Memo
from delpasp.language.clauses import Argument
from delpasp.limits import check_time


@runtime_checkable
class Criterion(Protocol):
    """A user's own way of comparing arguments. It decides where `prefers` holds one way round and not the other."""

    def prefers(self, first: Argument, second: Argument) -> bool: ...


def criterion_name(criterion: str | Criterion) -> str:
    return criterion if isinstance(criterion, str) else type(criterion).__name__


class Test:
    def __init__(self, kind: str, name: str, holds: Callable[[Arg, Arg], bool]) -> None:
        self.kind = kind
        """priority, specificity, factual, more_specific, or custom for a user's own criterion."""
        self.name, self.holds = name, holds


class Comparison:
    def __init__(self, cone: Cone, criteria: Sequence[str | Criterion], specificity: Callable[[bool], Specificity]):
        """`specificity` gives that test with tokens or without."""
        self._cone, self._specificity = cone, specificity
        self._priorities = cone.grounder.program.settings.priorities
        self.ranks: Memo[frozenset[int], frozenset[int]] = Memo(self._ranks)
        """The places of some rules in the order of priorities."""
        self.below = Memo(self._priorities.below)
        """The places that some others outrank."""
        self.is_factual: Memo[Arg, bool] = Memo(lambda argument: specificity(False).is_factual(argument))
        self.explicit: Memo[int, dict[tuple[Arg, Arg], bool]] = Memo(self._read_preferences)
        """For a claim, the pairs of each `#prefer` that speaks of it, both ways round, and whether the first wins."""
        self.tests = [test for criterion in criteria for test in self._tests_of(criterion)]
        self._decided: Memo[tuple[Arg, Arg], tuple[bool, str | None]] = Memo(lambda pair: self._decide(*pair))

    def _tests_of(self, criterion: str | Criterion) -> list[Test]:
        if not isinstance(criterion, str):
            return [Test("custom", criterion_name(criterion), lambda a, b: self._custom(criterion, a, b))]
        tests: dict[str, dict[str, Callable[[Arg, Arg], bool]]] = {
            "priority": {"priority": lambda a, b: self.outranks(a.rules, b.rules)} if self._priorities.outranks else {},
            "specificity": {"specificity": lambda a, b: self._specificity(False).holds(a, b)},
            "more_specific": {
                "factual": lambda a, _: self.is_factual[a],
                "more_specific": lambda a, b: self._specificity(True).holds(a, b),
            },
            "none": {},
        }
        return [Test(name, name, holds) for name, holds in tests[criterion].items()]

    def prefers(self, a: Arg, b: Arg) -> bool:
        """Whether a > b."""
        return self._decided[a, b][0]

    def deciding_test(self, a: Arg, b: Arg) -> str | None:
        """`#prefer`, or the name of the test that orders the pair one way or the other, if any does."""
        return self._decided[a, b][1]

    def _decide(self, a: Arg, b: Arg) -> tuple[bool, str | None]:
        check_time()
        stats.counts["comparisons"] += 1
        if (a, b) in self.explicit[a.claim]:
            return self.explicit[a.claim][a, b], "#prefer"
        for test in self.tests:
            forwards, backwards = test.holds(a, b), test.holds(b, a)
            if forwards != backwards:
                self._decided[b, a] = backwards, test.name
                return forwards, test.name
        self._decided[b, a] = False, None
        return False, None

    def outranks(self, higher: frozenset[int], lower: frozenset[int]) -> bool:
        """Whether some rule of the first set outranks some rule of the second."""
        return not self.below[self.ranks[higher]].isdisjoint(self.ranks[lower])

    def _ranks(self, rules: frozenset[int]) -> frozenset[int]:
        ranks = self._priorities.ranks
        return frozenset(ranks[source] for rule in rules for source in self._cone.sources[rule] if source in ranks)

    def _custom(self, criterion: Criterion, a: Arg, b: Arg) -> bool:
        return bool(criterion.prefers(as_argument(self._cone, a), as_argument(self._cone, b)))

    def _read_preferences(self, claim: int) -> dict[tuple[Arg, Arg], bool]:
        found = {}
        for prefer in self._cone.grounder.program.preferences.about(self._cone.literals[claim]):
            first, second = as_arg(self._cone, prefer.first), as_arg(self._cone, prefer.second)
            if first and second:
                found[first, second], found[second, first] = prefer.relation == ">", False
        return found
