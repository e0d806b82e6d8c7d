"""The part of a large support that holds its shallow derivations. In a graph, those are the nearly shortest paths.

The depth of a derivation is the number of defeasible rules along its longest branch.
"""

from __future__ import annotations

from collections.abc import Callable
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from delpasp.grounding.chaining import Chainer
from delpasp.grounding.recursion import UNREACHED
from delpasp.search.supports import Supports


class Shallow(NamedTuple):
    rules: list[int]
    is_whole: bool
    """No rule was left out for being too deep."""


class Depths:
    def __init__(self, supports: Supports) -> None:
        self._supports = supports
        self._cone = supports.cone
        self._least: dict[int, int] = {}

    def least(self, claim: int) -> int:
        """The depth of the shallowest derivation of a derivable claim. In a large graph it may be too low."""
        if claim not in self._least:
            self._measure(claim)
        return self._least[claim]

    def _through(self, rule: int) -> int:
        return max(map(self.least, self._cone.needs[rule]), default=0) + (not self._cone.strict[rule])

    def _measure(self, claim: int) -> None:
        """Dijkstra's algorithm, as Knuth extended it to rules with several premises."""
        cone, least, viable = self._cone, self._least, self._supports.viable

        def unmeasured_rules(literal: int) -> list[int]:
            if literal not in least and (floor := cone.floor(literal)) is not None:
                least[literal] = floor
            return [] if literal in least else viable[literal]

        rules = cone.backward([claim], unmeasured_rules)
        chainer = Chainer(((rule, cone.needs[rule]) for rule in rules), known=least)
        heap = [(self._through(rule), cone.head[rule]) for rule in chainer.ready]
        heapify(heap)
        while heap:
            depth, literal = heappop(heap)
            if literal not in least:
                least[literal] = depth
                for rule in chainer.settle(literal):
                    if cone.head[rule] not in least:
                        heappush(heap, (self._through(rule), cone.head[rule]))

    def shallow(self, claim: int, bound: int, is_open: Callable[[int], bool]) -> Shallow:
        """The open rules of every derivation that is no deeper than the bound."""
        cone = self._cone
        self.least(claim)
        rules, is_whole = [], True
        heap, seen = [(0, claim)], set()
        while heap:
            above, literal = heappop(heap)
            if literal in seen:
                continue
            seen.add(literal)
            for rule in filter(is_open, self._supports.usable(literal)):
                # In a large graph, the floor saves finding a derivation for each rule that is too deep anyway.
                floor = max([cone.floor(part) or 0 for part in cone.needs[rule]], default=0)
                is_too_deep = above + floor + (not cone.strict[rule]) > bound and floor > 0
                if floor == UNREACHED or not (is_too_deep or all(map(self._supports.derivable, cone.needs[rule]))):
                    continue
                if is_too_deep or above + self._through(rule) > bound:
                    is_whole = False
                    continue
                rules.append(rule)
                for part in cone.needs[rule]:
                    heappush(heap, (above + (not cone.strict[rule]), part))
        return Shallow(self._supports.firing(claim, rules), is_whole)
