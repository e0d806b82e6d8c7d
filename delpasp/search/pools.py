"""The arguments for each claim, found only as far as they are needed.

A claim with one derivation for each of its rules needs no search. One with a few more has them listed by a single call
to clingo. A claim at the top of a ladder of 200 steps with two rules each has 2^200 arguments. Its pool starts with a
handful, and asks clingo for more only when a scan has used those up, outside the regions that the scan has ruled out.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from delpasp import stats
from delpasp.dialectics.arguments import Arg, Arguments
from delpasp.grounding.cone import Cone
from delpasp.grounding.memo import Memo
from delpasp.limits import check_time
from delpasp.search.supports import MANY, Supports

if TYPE_CHECKING:
    from delpasp.asp.problems import ArgumentProblem, ArgumentSolver
    from delpasp.search.depths import Depths

BATCH = 64
"""About so many arguments for a claim are listed at once. Trying that many costs about as much as learning regions."""
SMALL_SUPPORT = 500
"""Listing is tried only for a support of at most so many rules, which clingo grounds in a few milliseconds."""
MAX_LISTED = 10_000
"""The arguments of a whole dispute. The tables of its game grow with the square of this, and then take up to 300 MB."""


class Region(NamedTuple):
    """The arguments that have all of some rules and none of some others, and whose closure holds a literal."""

    used: frozenset[int]
    unused: frozenset[int] = frozenset()
    holds: int | None = None


class Pools(Arguments):
    def __init__(self, cone: Cone) -> None:
        super().__init__(cone)
        self.supports = supports = Supports(cone)
        self.of: Memo[int, Pool] = Memo(lambda claim: Pool(self, claim, supports.small_support(claim, SMALL_SUPPORT)))
        """The pool for a claim."""
        self._within: Memo[tuple[int, frozenset[int]], Pool] = Memo(
            lambda key: Pool(self, key[0], supports.support(key[0], key[1]))
        )

    @cached_property
    def depths(self) -> Depths:
        from delpasp.search.depths import Depths

        return Depths(self.supports)

    def within(self, claim: int, rules: frozenset[int]) -> Pool:
        return self._within[claim, rules]

    def defeasible(self, support: Iterable[int]) -> frozenset[int]:
        return frozenset([rule for rule in support if not self.cone.strict[rule]])

    def minimised(self, claim: int, rules: frozenset[int]) -> frozenset[int]:
        """A minimal part of a coherent derivation."""
        support = self.supports.support(claim, rules)
        if not self.supports.has_choice(support):
            return self.defeasible(support)
        return self.problem(claim, support, follows_on=False).derivations(1, minimal=True)[0]

    def problem(self, claim: int, support: Sequence[int], follows_on: bool = True) -> ArgumentProblem:
        """Unless it `follows_on` over the strict rules, the caller must see to it that a derivation is coherent."""
        from delpasp.asp.problems import ArgumentProblem

        return ArgumentProblem(self.cone, claim, support, self.cone.consequences(support) if follows_on else ())

    def lies_in(self, argument: Arg, region: Region) -> bool:
        return (
            region.used <= argument.rules
            and region.unused.isdisjoint(argument.rules)
            and (region.holds is None or region.holds in self.closures[argument.rules].held)
        )


class Pool:
    """The arguments for one claim, as far as they have been found. A large support is gathered only if it must be."""

    def __init__(self, pools: Pools, claim: int, support: list[int] | None) -> None:
        self.pools, self.claim = pools, claim
        self.known: list[Arg] = []
        self.is_complete = False
        self._is_large = support is None
        if support is None:
            return
        self.support = support
        if not pools.supports.has_choice(support):
            self.is_complete = True
            if (support and not pools.closures[self.defeasible].clash) or pools.cone.is_strict_truth[claim]:
                self._record([self.defeasible])
        elif len(support) <= SMALL_SUPPORT:
            # Longer arguments cost more to read and to compare, so fewer are listed, unless that is all of them.
            self._list(int(self.most) if self._has_few else max(1, BATCH * 32 // max(32, len(support))))

    @property
    def _has_few(self) -> bool:
        """Whether the arguments grow in number only as the support does."""
        return self.most <= BATCH * len(self.support) // 32

    def _list(self, most: int) -> None:
        """If every derivation is listed, their closures tell which are coherent. That spares clingo the strict rules
        that lead on from the support, which may be many more than its own."""
        pools, is_all = self.pools, self.most <= most
        found = pools.supports.one_for_each_rule(self.claim, self.support) if is_all else None
        if found is None:
            problem = pools.problem(self.claim, self.support, follows_on=False) if is_all else self._problem
            found = problem.derivations(most + 1, minimal=pools.supports.may_be_redundant(self.support))
        self.is_complete = len(found) <= most
        known = {argument.rules for argument in self.known}
        new = [rules for rules in found if rules not in known and not (is_all and pools.closures[rules].clash)]
        self._record(sorted(new, key=self._promise))

    def listed(self, most: int) -> list[Arg] | None:
        """All the arguments, or None if there are more than so many, or that is likely and would take long to see."""
        if not self.is_complete and len(self.known) <= most:
            if self._is_large and self.pools.supports.small_support(self.claim, 4 * most) is None:
                return None
            if self.most == MANY:
                return None
            self._list(most)
        return self.known if self.is_complete and len(self.known) <= most else None

    def __iter__(self) -> Iterator[Arg]:
        return PoolScan(self).candidates()

    @cached_property
    def support(self) -> list[int]:
        return self.pools.supports.support(self.claim)

    @cached_property
    def defeasible(self) -> frozenset[int]:
        return self.pools.defeasible(self.support)

    @cached_property
    def most(self) -> float:
        return self.pools.supports.most_derivations(self.claim, self.support)

    @cached_property
    def _problem(self) -> ArgumentProblem:
        return self.pools.problem(self.claim, self.support)

    @cached_property
    def _solver(self) -> ArgumentSolver:
        return self._problem.opened()

    @cached_property
    def _optimiser(self) -> ArgumentSolver:
        return self._problem.opened(smallest=True)

    def _promise(self, rules: frozenset[int]) -> tuple[object, ...]:
        """Arguments that are ranked high come first, and then short ones with much evidence, as those tend to win."""
        cone = self.pools.cone
        priorities = cone.grounder.program.settings.priorities
        ranked = (priorities.ranks.get(source) for rule in rules for source in cone.sources[rule] if priorities.ranks)
        height = max((priorities.height(rank) for rank in ranked if rank is not None), default=0)
        return -height, len(rules), -sum([len(cone.body[rule]) for rule in rules]), sorted(rules)

    def _record(self, found: list[frozenset[int]]) -> None:
        stats.counts["arguments"] += len(found)
        self.known += [Arg(self.claim, rules) for rules in found]

    def extend(self, scan: PoolScan) -> bool:
        """Find more arguments outside the regions that a scan has ruled out. False if there are none."""
        if self.is_complete or scan.is_exhausted:
            return False
        known = [argument.rules for argument in self.known]
        limit = 1 if scan.regions else max(1, min(len(known), 1000, 100_000 // len(known[-1]) if known else 1))
        found = None if known or scan.regions else self._along_legs()
        found = found or self._among_shallow(known, scan.regions, limit, smallest=False)
        if found is None and self._has_few:
            self._list(int(self.most))
            return len(self.known) > len(known)
        if found is None:
            found = self._solver.derivations(known, scan, scan.regions, limit)
        self._record(list(dict.fromkeys(self.pools.minimised(self.claim, rules) for rules in found)))
        self.is_complete = not found and not scan.regions
        return bool(found)

    def smallest(self, scan: PoolScan) -> Arg | None:
        """A derivation with the fewest rules outside those regions, made minimal."""
        found = [] if scan.is_exhausted else self._among_shallow([], scan.regions, 1, smallest=True)
        if found is None:
            found = self._optimiser.derivations([], scan, scan.regions, 1)
        stats.counts["arguments"] += len(found)
        return Arg(self.claim, self.pools.minimised(self.claim, found[0])) if found else None

    def _along_legs(self) -> list[frozenset[int]] | None:
        pools = self.pools
        support = pools.supports.along_legs(self.claim, SMALL_SUPPORT) if self._is_large else None
        return None if not support or pools.closures[rules := pools.defeasible(support)].clash else [rules]

    def _among_shallow(
        self, known: list[frozenset[int]], regions: list[Region], limit: int, smallest: bool
    ) -> list[frozenset[int]] | None:
        """Settle the matter on a small part of a large support, deepened step by step. None if it stops being small."""
        if not self._is_large:
            return None
        head, depths = self.pools.cone.head, self.pools.depths
        simple = [region for region in regions if not region.unused]
        banned = {rule for used, _, holds in simple if len(used) == 1 and holds is None for rule in used}
        barred = {holds for used, _, holds in simple if not used}
        least, slack = depths.least(self.claim), 0
        while True:
            check_time()
            bound = least + slack
            rules, is_whole = depths.shallow(self.claim, bound, lambda r: r not in banned and head[r] not in barred)
            if len(rules) > SMALL_SUPPORT and self.pools.supports.small_support(self.claim, 4 * len(rules)) is not None:
                return None
            solver = self.pools.problem(self.claim, rules).opened(smallest) if rules else None
            found = solver.derivations(known, self, regions, limit) if solver else []
            if is_whole or (found and not (smallest and len(found[0]) > bound + 1)):  # No smaller one is deeper.
                return found
            slack += 1 + slack // 3


class PoolScan:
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
        return not self.regions or not any(self.pool.pools.lies_in(argument, region) for region in self.regions)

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
        if self.pool.is_complete or (any(self.pool) and self.pool.is_complete):  # The first may bring all the others.
            yield from filter(self._is_open, sorted(self.pool.known, key=lambda argument: len(argument.rules)))
            return
        while argument := self.pool.smallest(self):
            if self._is_open(argument):
                yield argument
            self.regions.append(Region(argument.rules))
