"""A transitive order, such as the priorities between rules or the trust in experts.

Asking what is below something must not walk the order each time, and listing it takes quadratic memory for a long
chain. So the members are numbered depth first, each after all that it outranks, and what is below a member is kept as
ranges of those numbers. With `a > b > c` and `d > c`, the numbers are c = 0, b = 1, a = 2 and d = 3. Below a is the
range from 0 to 1, and below d the range from 0 to 0. Chains, trees and tiers need about one range for each member.

>>> order = Ranking().with_pairs([("a", "b", None), ("b", "c", None), ("d", "c", None)])
>>> order.is_above("a", "c"), order.is_above("d", "b")
(True, False)
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Generic, TypeVar

from delpasp.knowledge.overlay import updated
from delpasp.stackless import reachable

M = TypeVar("M", bound=Hashable)
D = TypeVar("D")
Ranges = list[int]
"""The starts and ends of ranges, in rising order. An end is the first number that is outside."""


class Lower:
    """The ranks that some others outrank."""

    __slots__ = ("_numbers", "_ranges")

    def __init__(self, numbers: Mapping[int, int], ranges: Ranges) -> None:
        self._numbers, self._ranges = numbers, ranges

    def __contains__(self, rank: int) -> bool:
        return bisect(self._ranges, self._numbers[rank]) % 2 == 1

    def isdisjoint(self, ranks: Iterable[int]) -> bool:
        return not (self._ranges and any(map(self.__contains__, ranks)))


class Ranking(Generic[M, D]):
    """Members, and the declarations that put one above another. It never changes: `with_pairs` gives a new one."""

    def __init__(self) -> None:
        self.ranks: Mapping[M, int] = {}
        """A number for each member. It says nothing about the order."""
        self.outranks: Mapping[int, dict[int, D]] = {}
        """The declared pairs, without those that follow from them."""
        self._outranked: Mapping[int, None] = {}
        self._size = 0

    def with_pairs(self, pairs: Iterable[tuple[M, M, D]]) -> Ranking[M, D]:
        """Each is the higher member, the lower, and the declaration."""
        ranks: dict[M, int] = {}
        outranks: dict[int, dict[int, D]] = {}
        outranked: dict[int, None] = {}

        def rank(member: M) -> int:
            known = self.ranks.get(member) if self.ranks else None
            return ranks.setdefault(member, self._size + len(ranks)) if known is None else known

        for first, second, declaration in pairs:
            higher, lower = rank(first), rank(second)
            if higher not in outranks:
                outranks[higher] = dict(self.outranks.get(higher, {}))
            outranks[higher][lower] = declaration
            outranked[lower] = None
        ranking: Ranking[M, D] = Ranking()
        ranking.ranks, ranking.outranks = updated(self.ranks, ranks), updated(self.outranks, outranks)
        ranking._outranked, ranking._size = updated(self._outranked, outranked), self._size + len(ranks)
        return ranking

    def below(self, ranks: Iterable[int]) -> Lower:
        """Every rank that one of these outranks."""
        numbers, ranges = self._numbered
        return Lower(numbers, _united([ranges[rank] for rank in ranks]))

    def height(self, rank: int) -> int:
        """A number that is larger than that of every rank which this one outranks."""
        return self._numbered[0][rank]

    def is_above(self, higher: M, lower: M) -> bool:
        return higher in self.ranks and lower in self.ranks and self.ranks[lower] in self.below([self.ranks[higher]])

    @cached_property
    def _numbered(self) -> tuple[dict[int, int], dict[int, Ranges]]:
        """The depth-first number of each rank, and the ranges below it."""
        outranks = dict(self.outranks.items())
        numbers: dict[int, int] = {}
        ranges: dict[int, Ranges] = {}
        entered: set[int] = set()
        pending = sorted(outranks, key=lambda rank: rank not in self._outranked)  # The highest are taken first.
        while pending:
            rank = pending[-1]
            if rank not in entered:
                entered.add(rank)
                pending += [lower for lower in outranks.get(rank, ()) if lower not in entered]
            elif pending.pop() not in numbers:
                done = [lower for lower in outranks.get(rank, ()) if lower in numbers]
                ranges[rank] = _united([*map(ranges.__getitem__, done), *([numbers[n], numbers[n] + 1] for n in done)])
                numbers[rank] = len(numbers)
        return numbers, ranges

    def cycles(self, new: Collection[M]) -> Iterator[list[D]]:
        """The declarations of each cycle, given the higher members of the pairs that are new since there was none."""
        starts = [rank for rank in map(self.ranks.__getitem__, new) if rank in self._outranked]
        below = reachable(starts, lambda rank: self.outranks.get(rank, ()))
        edges = {rank: dict(self.outranks[rank]) for rank in below if rank in self.outranks}
        if not edges:
            return
        from graphlib import CycleError, TopologicalSorter

        while True:
            try:
                TopologicalSorter(edges).prepare()
                return
            except CycleError as error:
                yield [edges[higher].pop(lower) for higher, lower in pairwise(reversed(error.args[1]))]


def _united(parts: list[Ranges]) -> Ranges:
    if len(parts) == 1:
        return parts[0]
    united: Ranges = []
    for start, end in sorted([pair for part in parts for pair in zip(part[::2], part[1::2], strict=True)]):
        if united and start <= united[-1]:
            united[-1] = max(united[-1], end)
        else:
            united += start, end
    return united
