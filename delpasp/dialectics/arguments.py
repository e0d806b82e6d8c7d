"""Arguments: minimal coherent sets of defeasible rules for a claim. clingo finds them wherever there is a choice."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from delpasp import stats
from delpasp.asp.problems import ArgumentProblem, ArgumentSolver, Region
from delpasp.dialectics.closure import Closure
from delpasp.grounding.cone import Cone
from delpasp.grounding.memo import Memo
from delpasp.limits import check_time
from delpasp.search.depths import Depths
from delpasp.search.supports import Supports

BATCH = 64
"""About so many arguments for a claim are listed at once. Where there are more, they are searched for."""
SMALL_SUPPORT = 500
"""Listing is tried only for a claim whose support has at most so many rules."""


class Arg(NamedTuple):
    """⟨rules, claim⟩, in the numbers of a cone."""

    claim: int
    rules: frozenset[int]


class Arguments(Supports):
    """The arguments of one program."""

    def __init__(self, cone: Cone) -> None:
        super().__init__(cone)
        self.depths = Depths(self)
        self.pools: Memo[int, Pool] = Memo(lambda claim: Pool(self, claim, self.small_support(claim, SMALL_SUPPORT)))
        self.closures: Memo[frozenset[int], Closure] = Memo(self._closure)
        """The closure of each argument's rules."""
        self._within: Memo[tuple[int, frozenset[int]], Pool] = Memo(
            lambda key: Pool(self, key[0], self.support(key[0], key[1].__contains__))
        )

    def within(self, claim: int, rules: frozenset[int]) -> Pool:
        """The arguments for a claim that use only these rules."""
        return self._within[claim, rules]

    def defeasible(self, support: Iterable[int]) -> frozenset[int]:
        return frozenset([rule for rule in support if not self.cone.strict[rule]])

    def minimised(self, claim: int, rules: frozenset[int]) -> frozenset[int]:
        """A minimal part of a coherent derivation."""
        support = self.support(claim, rules.__contains__)
        if not self.has_choice(support):
            return self.defeasible(support)
        return ArgumentProblem(self.cone, claim, support, ()).derivations(1, minimal=True)[0]

    def problem(self, claim: int, support: Sequence[int]) -> ArgumentProblem:
        return ArgumentProblem(self.cone, claim, support, self.consequences(support))

    def sub_arguments(self, argument: Arg, claim: int) -> Iterator[Arg]:
        return iter([argument] if claim == argument.claim else self.within(claim, argument.rules))

    def is_argument(self, candidate: Arg) -> bool:
        return next(iter(self.within(*candidate)), None) == candidate

    def _closure(self, rules: frozenset[int]) -> Closure:
        closure = Closure(self.cone)
        closure.add(sorted(rules))
        return closure

    def lies_in(self, argument: Arg, region: Region) -> bool:
        return (
            region.used <= argument.rules
            and region.unused.isdisjoint(argument.rules)
            and (region.holds is None or region.holds in self.closures[argument.rules].held)
        )


class Pool:
    """The arguments for one claim, as far as they have been found. A large support is gathered only if it must be."""

    def __init__(self, arguments: Arguments, claim: int, support: list[int] | None) -> None:
        self.arguments, self.claim = arguments, claim
        self.known: list[Arg] = []
        self.is_complete = False
        self._is_large = support is None
        if support is None:
            return
        self.support = support
        if not arguments.has_choice(support):
            self.is_complete = True
            if (support and not arguments.closures[self.defeasible].clash) or arguments.cone.is_strict_truth[claim]:
                self._record([self.defeasible])
        elif len(support) <= SMALL_SUPPORT:
            is_few = self.most <= BATCH * len(support) // 32
            limit = self.most + 1 if is_few else max(1, BATCH * 32 // max(32, len(support)))
            found = self._problem.derivations(limit, minimal=arguments.may_be_redundant(support))
            self._record(sorted(found, key=self._promise))
            self.is_complete = len(found) < limit

    def __iter__(self) -> Iterator[Arg]:
        return Search(self).candidates()

    @cached_property
    def support(self) -> list[int]:
        return self.arguments.support(self.claim)

    @cached_property
    def defeasible(self) -> frozenset[int]:
        return self.arguments.defeasible(self.support)

    @cached_property
    def most(self) -> int:
        return self.arguments.most_derivations(self.claim, self.support)

    @cached_property
    def _problem(self) -> ArgumentProblem:
        return self.arguments.problem(self.claim, self.support)

    @cached_property
    def _solver(self) -> ArgumentSolver:
        return ArgumentSolver(self._problem)

    @cached_property
    def _optimiser(self) -> ArgumentSolver:
        return ArgumentSolver(self._problem, smallest=True)

    def _promise(self, rules: frozenset[int]) -> tuple[object, ...]:
        """Short arguments with much evidence come first, because they tend to win."""
        return len(rules), -sum([len(self.arguments.cone.body[rule]) for rule in rules]), sorted(rules)

    def _record(self, found: list[frozenset[int]]) -> None:
        stats.counts["arguments"] += len(found)
        self.known += [Arg(self.claim, rules) for rules in found]

    def extend(self, search: Search) -> bool:
        """Find more arguments outside the regions that a search has ruled out. False if there are none."""
        if self.is_complete or search.is_exhausted:
            return False
        known = [argument.rules for argument in self.known]
        limit = 1 if search.regions else max(1, min(len(known), 1000, 100_000 // len(known[-1]) if known else 1))
        found = self._among_shallow(known, search.regions, limit, smallest=False)
        if found is None:
            found = self._solver.derivations(known, search, search.regions, limit)
        self._record(list(dict.fromkeys(self.arguments.minimised(self.claim, rules) for rules in found)))
        self.is_complete = not found and not search.regions
        return bool(found)

    def smallest(self, search: Search) -> Arg | None:
        """A derivation with the fewest rules outside those regions, made minimal."""
        found = [] if search.is_exhausted else self._among_shallow([], search.regions, 1, smallest=True)
        if found is None:
            found = self._optimiser.derivations([], search, search.regions, 1)
        stats.counts["arguments"] += len(found)
        return Arg(self.claim, self.arguments.minimised(self.claim, found[0])) if found else None

    def _among_shallow(
        self, known: list[frozenset[int]], regions: list[Region], limit: int, smallest: bool
    ) -> list[frozenset[int]] | None:
        """Settle the matter on a small part of a large support, deepened step by step. None if it stops being small."""
        if not self._is_large:
            return None
        head, depths = self.arguments.cone.head, self.arguments.depths
        simple = [region for region in regions if not region.unused]
        banned = {rule for used, _, holds in simple if len(used) == 1 and holds is None for rule in used}
        barred = {holds for used, _, holds in simple if not used}
        least, slack = depths.least(self.claim), 0
        while True:
            check_time()
            bound = least + slack
            rules, is_whole = depths.shallow(self.claim, bound, lambda r: r not in banned and head[r] not in barred)
            if len(rules) > SMALL_SUPPORT and 4 * len(rules) > len(self.support):
                return None
            solver = ArgumentSolver(self.arguments.problem(self.claim, rules), smallest) if rules else None
            found = solver.derivations(known, self, regions, limit) if solver else []
            if is_whole or (found and not (smallest and len(found[0]) > bound + 1)):  # No smaller one is deeper.
                return found
            slack += 1 + slack // 3


class Search:
    """One pass over the arguments of a pool, which leaves out every region that it is told to rule out."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.regions: list[Region] = []
        self.is_exhausted = False
        """Whether one region covers every argument."""

    def rule_out(self, region: Region) -> None:
        stats.counts["regions ruled out"] += 1
        self.regions.append(region)
        self.is_exhausted |= not (region.used or region.unused) and region.holds in (None, self.pool.claim)

    def _is_open(self, argument: Arg) -> bool:
        return not self.regions or not any(self.pool.arguments.lies_in(argument, region) for region in self.regions)

    def candidates(self, first: Arg | None = None) -> Iterator[Arg]:
        pool, done = self.pool, 0
        if first is not None and self._is_open(first):
            yield first
        while not self.is_exhausted and (done < len(pool.known) or pool.extend(self)):
            check_time()
            argument = pool.known[done]
            done += 1
            if argument != first and self._is_open(argument):
                yield argument

    def by_size(self) -> Iterator[Arg]:
        """The same, with the fewest rules first."""
        if self.pool.is_complete:
            yield from filter(self._is_open, sorted(self.pool.known, key=lambda argument: len(argument.rules)))
            return
        while argument := self.pool.smallest(self):
            if self._is_open(argument):
                yield argument
            self.regions.append(Region(argument.rules))
