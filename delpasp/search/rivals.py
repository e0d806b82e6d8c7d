"""Comparing all the arguments for one claim with all those for another, at far less than one comparison for each pair.

Each test gives a whole row of results as a bit set. Priority and factuality are the same for many arguments, and
specificity has `cuts`. Only a user's own criterion is asked about every pair.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from delpasp import stats
from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.criteria import Comparison, Test
from delpasp.dialectics.specificity import Specificity
from delpasp.grounding.memo import Memo
from delpasp.limits import check_time
from delpasp.search.bitsets import bitset, index, members, transposed
from delpasp.search.cuts import Cuts


class Rivals:
    """Some arguments for one claim. Bit i of a result stands for argument i."""

    def __init__(self, arguments: Sequence[Arg], comparison: Comparison, specificity: Callable[[bool], Specificity]):
        self.arguments, self.claim = arguments, arguments[0].claim
        self.everyone = (1 << len(arguments)) - 1
        self._comparison = comparison
        self._cuts: Memo[bool, Cuts] = Memo(lambda tokens: Cuts(arguments, specificity(tokens)))
        self.compared = Memo(self._compare).__getitem__
        """Given other rivals: for each of these, the others that are preferred to it, and then the reverse."""
        self._outranking: Memo[frozenset[int], int] = Memo(self._outranking_ranks)

    def _compare(self, others: Rivals) -> tuple[list[int], list[int]]:
        ours, theirs = len(self.arguments), len(others.arguments)
        stats.counts["comparisons"] += ours * theirs
        better, worse, undecided = [0] * theirs, [0] * theirs, [self.everyone] * theirs
        explicit = self._comparison.explicit[self.claim]
        for a, b in explicit:
            if a in self.arguments and b in others.arguments:
                bit, other = 1 << self.arguments.index(a), others.arguments.index(b)
                undecided[other] &= ~bit
                better[other] |= bit * explicit[a, b]
                worse[other] |= bit * explicit[b, a]
        for test in self._comparison.tests:
            across = transposed(undecided, ours)
            rows = [others._passing(test, a, wanted) for a, wanted in zip(self.arguments, across, strict=True)]
            for other, backwards in enumerate(transposed(rows, theirs)):
                forwards = self._passing(test, others.arguments[other], undecided[other])
                better[other] |= forwards & ~backwards
                worse[other] |= backwards & ~forwards
                undecided[other] &= ~(forwards ^ backwards)
        return transposed(worse, ours), better

    def _passing(self, test: Test, b: Arg, wanted: int) -> int:
        """Those of the wanted arguments for which the test holds over `b`."""
        check_time()
        if not wanted:
            return 0
        if test.kind == "priority":
            return wanted & self._outranking[self._comparison.ranks[b.rules]]
        if test.kind == "factual":
            return wanted & self._factual
        if test.kind != "custom":
            wanted, is_sure = self._cuts[test.kind == "more_specific"].as_specific(b, wanted)
            if is_sure:
                return wanted
        return bitset(a for a in members(wanted) if test.holds(self.arguments[a], b))

    @cached_property
    def _factual(self) -> int:
        return bitset(n for n, argument in enumerate(self.arguments) if self._comparison.is_factual[argument])

    @cached_property
    def _by_ranks(self) -> dict[frozenset[int], int]:
        return index([self._comparison.ranks[rules]] for _, rules in self.arguments)

    def _outranking_ranks(self, lower: frozenset[int]) -> int:
        below = self._comparison.below
        return sum(group for ranks, group in self._by_ranks.items() if not below[ranks].isdisjoint(lower))
