"""Arguments: minimal coherent sets of defeasible rules for a claim. clingo finds them wherever there is a choice."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from delpasp import stats
from delpasp.asp.problems import ArgumentProblem, ArgumentSolver, Region
from delpasp.dialectics.closure import Closure, is_coherent
from delpasp.grounding.cone import Cone, Derivable, Memo
from delpasp.limits import check_time

BATCH = 64
"""A claim with fewer arguments than this has them listed at once. Beyond it they are searched for."""
SMALL_SUPPORT = 500
"""Listing is tried only for a claim whose support has at most so many rules."""


class Arg(NamedTuple):
    """⟨rules, claim⟩, in the numbers of a cone."""

    claim: int
    rules: frozenset[int]


class Arguments:
    """The arguments of one program."""

    def __init__(self, cone: Cone) -> None:
        self.cone = cone
        self.derivable = Derivable(cone, self.usable)
        self.pools: Memo[int, Pool] = Memo(lambda claim: Pool(self, claim, self.support(claim)))
        self.closures: Memo[Arg, Closure] = Memo(self._closure)
        self._viable: Memo[int, list[int]] = Memo(
            lambda literal: [rule for rule in self.usable(literal) if all(map(self.derivable, cone.needs[rule]))]
        )
        self._within: Memo[tuple[int, frozenset[int]], Pool] = Memo(
            lambda key: Pool(self, key[0], self.support(key[0], key[1].__contains__))
        )

    def usable(self, literal: int) -> Sequence[int]:
        """The rules for a literal, less those that Π refutes outright."""
        cone = self.cone
        rules = cone.rules[literal]
        if rules and cone.given[literal ^ 1]:
            return ()
        return [rule for rule in rules if not (cone.assumed[rule] and any(cone.given[a] for a in cone.assumed[rule]))]

    def support(self, claim: int, allowed: Callable[[int], bool] | None = None) -> list[int]:
        """The rules that can take part in deriving a claim, with only the allowed ones among the defeasible."""
        cone, viable = self.cone, self._viable
        if cone.given[claim]:
            return []
        if allowed is None:
            return cone.backward([claim], viable.__getitem__)
        rules = cone.backward([claim], lambda one: [r for r in viable[one] if cone.strict[r] or allowed(r)])
        derived = cone.derive(rules)
        fired = {rule for rule in rules if all(part in derived for part in cone.needs[rule])}
        return rules if len(fired) == len(rules) else self.only(claim, fired)

    def only(self, claim: int, rules: set[int]) -> list[int]:
        return self.cone.backward([claim], lambda one: [rule for rule in self._viable[one] if rule in rules])

    def within(self, claim: int, rules: frozenset[int]) -> Pool:
        """The arguments for a claim that use only these rules."""
        return self._within[claim, rules]

    def sub_arguments(self, argument: Arg, claim: int) -> Iterator[Arg]:
        return iter([argument] if claim == argument.claim else self.within(claim, argument.rules))

    def is_argument(self, candidate: Arg) -> bool:
        return next(iter(self.within(*candidate)), None) == candidate

    def _closure(self, argument: Arg) -> Closure:
        closure = Closure(self.cone)
        closure.add(sorted(argument.rules))
        return closure

    def lies_in(self, argument: Arg, region: Region) -> bool:
        return (
            region.used <= argument.rules
            and region.unused.isdisjoint(argument.rules)
            and (region.holds is None or region.holds in self.closures[argument].held)
        )


class Pool:
    """The arguments for one claim from some rules, as far as they have been found."""

    def __init__(self, arguments: Arguments, claim: int, support: list[int]) -> None:
        self.arguments, self.claim, self.support = arguments, claim, support
        self.known: list[Arg] = []
        self.is_complete = True
        cone = arguments.cone
        self.defeasible = frozenset([rule for rule in support if not cone.strict[rule]])
        if len({cone.head[rule] for rule in support}) == len(support):  # There is nothing to choose.
            if (support and is_coherent(cone, self.defeasible)) or cone.given[claim]:
                self._record([self.defeasible])
        elif len(support) <= SMALL_SUPPORT:
            found = self._problem.derivations(BATCH, minimal=self._may_be_redundant)
            self._record(sorted(found, key=self._promise))
            self.is_complete = len(found) < BATCH
        else:
            self.is_complete = False

    def __iter__(self) -> Iterator[Arg]:
        return Search(self).candidates()

    def _promise(self, rules: frozenset[int]) -> tuple[object, ...]:
        """Short arguments with much evidence come first, because they tend to win."""
        return len(rules), -sum([len(self.arguments.cone.body[rule]) for rule in rules]), sorted(rules)

    @cached_property
    def _may_be_redundant(self) -> bool:
        """One rule for each literal makes a minimal set, unless a strict rule can stand in for another rule."""
        cone = self.arguments.cone
        first = {cone.head[rule]: rule for rule in self.support}
        choices = {cone.head[rule] for rule in self.support if first[cone.head[rule]] != rule}
        return any(cone.strict[rule] and cone.head[rule] in choices for rule in self.support)

    @cached_property
    def consequences(self) -> list[int]:
        """The strict rules that could lead from these arguments to a conflict."""
        cone = self.arguments.cone
        reached = dict.fromkeys(cone.head[rule] for rule in self.support)
        pending, rules = list(reached), {}
        for literal in pending:
            for rule in cone.uses[literal]:
                if rule not in rules and all(part in reached for part in cone.needs[rule]):
                    rules[rule] = cone.head[rule]
                    if cone.head[rule] not in reached:
                        reached[cone.head[rule]] = None
                        pending.append(cone.head[rule])
        return list(rules)

    @cached_property
    def _problem(self) -> ArgumentProblem:
        return ArgumentProblem(self.arguments.cone, self.claim, self.support, self.consequences)

    @cached_property
    def _solver(self) -> ArgumentSolver:
        return ArgumentSolver(self._problem)

    @cached_property
    def _optimiser(self) -> ArgumentSolver:
        return ArgumentSolver(self._problem, smallest=True)

    def _record(self, found: list[frozenset[int]]) -> None:
        stats.counts["arguments"] += len(found)
        self.known += [Arg(self.claim, rules) for rules in found]

    def minimised(self, rules: frozenset[int]) -> frozenset[int]:
        """A minimal part of a coherent derivation."""
        if not self._may_be_redundant:
            return rules
        cone = self.arguments.cone
        support = self.arguments.support(self.claim, rules.__contains__)
        if len({cone.head[rule] for rule in support}) == len(support):
            return frozenset(rule for rule in support if not cone.strict[rule])
        return ArgumentProblem(cone, self.claim, support, ()).derivations(1, minimal=True)[0]

    def extend(self, search: Search) -> bool:
        """Find more arguments outside the regions that a search has ruled out. False if there are none."""
        if self.is_complete:
            return False
        known = [argument.rules for argument in self.known]
        found = self._shallow(known, search.regions)
        if found is None:
            limit = 1 if search.regions else max(1, min(len(known), 20_000 // len(self.support) + 4))
            found = self._solver.derivations(known, search, search.regions, limit)
        self._record(list(dict.fromkeys(map(self.minimised, found))))
        self.is_complete = not found and not search.regions
        return bool(found)

    def smallest(self, search: Search) -> Arg | None:
        """A derivation with the fewest rules outside those regions, made minimal."""
        found = self._shallow([], search.regions, certainly_smallest=True)
        if found is None:
            found = self._optimiser.derivations([], search, search.regions, 1)
        return Arg(self.claim, self.minimised(found[0])) if found else None

    def _shallow(
        self, known: list[frozenset[int]], regions: list[Region], certainly_smallest: bool = False
    ) -> list[frozenset[int]] | None:
        """Settle the matter on the few rules of the shallowest derivations, as in a large graph. None if that fails."""
        if len(self.support) <= SMALL_SUPPORT:
            return None
        cone = self.arguments.cone
        simple = [region for region in regions if not region.unused]
        banned = {rule for used, _, holds in simple if len(used) == 1 and holds is None for rule in used}
        barred = {holds for used, _, holds in simple if not used}
        rules = [rule for rule in self.support if rule not in banned and cone.head[rule] not in barred]
        depth: dict[int, int] = {}

        def depth_by(rule: int) -> int:
            return 1 + max([depth.get(part, len(rules)) for part in cone.needs[rule]], default=0)

        for literal, rule in cone.derive(rules).items():
            depth[literal] = depth_by(rule)
        if self.claim not in depth:
            return []
        shallow = self.arguments.only(self.claim, {r for r in rules if depth_by(r) == depth.get(cone.head[r])})
        if 2 * len(shallow) > len(self.support):
            return None
        problem = ArgumentProblem(cone, self.claim, shallow, self.consequences)
        found = ArgumentSolver(problem).derivations(known, self, regions, 1)
        if (
            certainly_smallest
            and found
            and (len(found[0]), len(self.defeasible)) != (depth[self.claim], len(self.support))
        ):
            return None
        return found or None


class Search:
    """One pass over the arguments of a pool, which leaves out every region that it is told to rule out."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.regions: list[Region] = []

    def rule_out(self, region: Region) -> None:
        stats.counts["regions ruled out"] += 1
        self.regions.append(region)

    def _is_open(self, argument: Arg) -> bool:
        return not self.regions or not any(self.pool.arguments.lies_in(argument, region) for region in self.regions)

    def candidates(self, first: Arg | None = None) -> Iterator[Arg]:
        pool, done = self.pool, 0
        if first is not None and self._is_open(first):
            yield first
        while done < len(pool.known) or pool.extend(self):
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
