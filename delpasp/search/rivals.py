"""Comparing all the arguments for one claim with all those for another, at far less than one comparison for each pair.

Only specificity is hard. An argument B is not activated by a set H if H misses a *failure* of B: a set of literals that
holds B's claim, and a part of the body of every rule for one of its members. For `q -< m, b` with `m -< a`, the
failures are {q, m, a} and {q, b}. So A is less specific than B, or unrelated, exactly if A's claim still follows from
what its closure holds outside one of B's failures. That can be worked out for all the A's at once, as a bit set.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from delpasp import stats
from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.criteria import Comparison, Test
from delpasp.dialectics.specificity import Specificity
from delpasp.grounding.memo import Memo
from delpasp.limits import check_time
from delpasp.search.bitsets import bitset, members, transposed

STEPS_PER_PAIR = 4
"""One comparison of a pair costs about as much as so many steps in the search for failures."""


class _TooManyFailures(Exception):
    pass


class Rivals:
    """Some arguments for one claim. Bit i of a result stands for argument i."""

    def __init__(self, arguments: Sequence[Arg], comparison: Comparison, specificity: Callable[[bool], Specificity]):
        self.arguments, self.claim = arguments, arguments[0].claim
        self.everyone = (1 << len(arguments)) - 1
        self._comparison = comparison
        self._cuts: Memo[bool, _Cuts] = Memo(lambda tokens: _Cuts(arguments, specificity(tokens)))
        self._outranking: Memo[frozenset[int], int] = Memo(self._outranking_ranks)

    def compared(self, others: Rivals) -> tuple[list[int], list[int]]:
        """For each of the others, those of these that are preferred to it, and those to which it is preferred."""
        stats.counts["comparisons"] += len(self.arguments) * len(others.arguments)
        better, worse = [0] * len(others.arguments), [0] * len(others.arguments)
        undecided = [self.everyone] * len(others.arguments)
        for (a, b), wins in self._comparison.explicit[self.claim].items():
            if a in self.arguments and b in others.arguments:
                bit, other = 1 << self.arguments.index(a), others.arguments.index(b)
                undecided[other] &= ~bit
                better[other] |= bit * wins
                worse[other] |= bit * self._comparison.explicit[self.claim][b, a]
        for test in self._comparison.tests:
            across = transposed(undecided, len(self.arguments))
            rows = [others._passing(test, a, wanted) for a, wanted in zip(self.arguments, across, strict=True)]
            for other, backwards in enumerate(transposed(rows, len(others.arguments))):
                forwards = self._passing(test, others.arguments[other], undecided[other])
                better[other] |= forwards & ~backwards
                worse[other] |= backwards & ~forwards
                undecided[other] &= ~(forwards ^ backwards)
        return better, worse

    def _passing(self, test: Test, b: Arg, wanted: int) -> int:
        """Those of the wanted arguments for which the test holds over `b`."""
        check_time()
        if not wanted:
            return 0
        if test.kind == "priority":
            return wanted & self._outranking[self._comparison.ranks[b.rules]]
        if test.kind == "factual":
            return wanted & self._factual
        try:
            if test.kind != "custom":
                return self._cuts[test.kind == "more_specific"].as_specific(b, wanted)
        except _TooManyFailures:
            pass
        return bitset(a for a in members(wanted) if test.holds(self.arguments[a], b))

    @cached_property
    def _factual(self) -> int:
        return bitset(n for n, argument in enumerate(self.arguments) if self._comparison.is_factual[argument])

    @cached_property
    def _by_ranks(self) -> dict[frozenset[int], int]:
        groups: dict[frozenset[int], int] = {}
        for n, argument in enumerate(self.arguments):
            ranks = self._comparison.ranks[argument.rules]
            groups[ranks] = groups.get(ranks, 0) | 1 << n
        return groups

    def _outranking_ranks(self, lower: frozenset[int]) -> int:
        below = self._comparison.below
        return sum(group for ranks, group in self._by_ranks.items() if not below[ranks].isdisjoint(lower))


class _Cuts:
    """Which of some arguments for one claim are still activated when a set of literals is cut from their closures."""

    def __init__(self, arguments: Sequence[Arg], specificity: Specificity) -> None:
        self._specificity, self._claim = specificity, arguments[0].claim
        users: dict[int, int] = {}
        for n, argument in enumerate(arguments):
            for rule in specificity.activations[argument].fired:
                users[rule] = users.get(rule, 0) | 1 << n
        self._rules: dict[int, list[tuple[frozenset[int], int]]] = {}
        """For a literal, the body of each rule for it, and the arguments in which that rule fires."""
        for rule, bits in users.items():
            self._rules.setdefault(specificity.cone.head[rule], []).append((frozenset(specificity.body[rule]), bits))
        self._literals = frozenset([self._claim]).union(*(body for rules in self._rules.values() for body, _ in rules))
        self._surviving: Memo[frozenset[int], int] = Memo(self._survivors)
        self._steps = 0

    def as_specific(self, b: Arg, wanted: int) -> int:
        """Those of the wanted arguments that are at least as specific as `b`."""
        specificity = self._specificity
        self._steps = STEPS_PER_PAIR * (wanted.bit_count() + 8)
        # H must also miss a failure of the strict rules alone, or else it would activate the argument trivially.
        for strict in self._failures(self._claim, specificity.strict_rules.__getitem__, lambda _: True):

            def refuted(failure: frozenset[int], strict: frozenset[int] = strict) -> int:
                return wanted & self._surviving[(failure | strict) & self._literals]  # noqa: B023

            for failure in self._failures(b.claim, specificity.activations[b].rules_for, refuted):
                wanted &= ~refuted(failure)
        return wanted

    def _failures(
        self, claim: int, rules_for: Callable[[int], list[int]], is_promising: Callable[[frozenset[int]], object]
    ) -> Iterator[frozenset[int]]:
        """The failures of a claim under some rules. One that is half built is dropped unless it is promising."""
        body = self._specificity.body
        pending = [(frozenset([claim]), rules_for(claim))]
        while pending:
            failure, rules = pending.pop()
            self._steps -= 1
            if self._steps < 0:
                raise _TooManyFailures
            if is_promising(failure):
                rules = [rule for rule in rules if failure.isdisjoint(body[rule])]
                if rules:
                    pending += [(failure | {part}, rules[1:] + rules_for(part)) for part in body[rules[0]]]
                else:
                    yield failure

    def _survivors(self, cut: frozenset[int]) -> int:
        """The arguments whose rules derive the claim from the rest of their closures. The claim is in the cut."""
        deriving = dict.fromkeys(cut, 0)
        is_growing = True
        while is_growing:
            is_growing = False
            for literal in cut:
                found = 0
                for body, bits in self._rules.get(literal, ()):
                    for part in body & cut:
                        bits &= deriving[part]
                    found |= bits
                if found != deriving[literal]:
                    deriving[literal], is_growing = found, True
        return deriving[self._claim]
