"""All the arguments of one dispute, and every defeat between them, from one run of `encodings/defeats.lp`.

Arguments are numbered, and a set of them is a bit set. The dispute is closed: whatever can attack one of its arguments
is one of them too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from operator import and_, or_

from delpasp.asp.problems import DefeatProblem
from delpasp.dialectics.arguments import Arg, Arguments
from delpasp.dialectics.defeat import Defeat, Defeats
from delpasp.limits import check_time
from delpasp.search.bitsets import bitset, index, members
from delpasp.search.rivals import Rivals
from delpasp.stackless import reachable

Listing = Mapping[int, Sequence[Arg]]
"""The arguments for each claim."""


def closed_listing(
    claims: Iterable[int], defeats: Defeats, listed: Callable[[int], Sequence[Arg] | None]
) -> Listing | None:
    """The arguments for some claims, for the claims that attack those, and so on. None if `listed` refuses a claim."""
    listing: dict[int, Sequence[Arg]] = {}

    def attacking(claim: int) -> Iterator[int]:
        for argument in listing.get(claim, ()):
            check_time()
            yield from defeats.attacks[argument]

    for claim in reachable(claims, attacking):
        arguments = listed(claim)
        if arguments is None:
            return None
        if arguments:
            listing[claim] = arguments
    return listing


class DefeatGraph:
    def __init__(
        self, listing: Listing, arguments: Arguments, defeats: Defeats, rivals: Callable[[Sequence[Arg]], Rivals]
    ) -> None:
        self._closures, self._defeats = arguments.closures, defeats
        self.cone = arguments.cone
        self.arguments = [argument for group in listing.values() for argument in group]
        self.numbers = {argument: number for number, argument in enumerate(self.arguments)}
        self.everyone = (1 << len(self.arguments)) - 1
        self._first = {claim: self.numbers[group[0]] for claim, group in listing.items()}
        self.claiming = {claim: (1 << len(group)) - 1 << self._first[claim] for claim, group in listing.items()}
        """The arguments for each claim."""
        self._using = index(rules for _, rules in self.arguments)
        self._preferred = self._compare({claim: rivals(group) for claim, group in listing.items()})
        self.proper, self.defeaters = self._solve()
        """For each argument, its proper defeaters, and all its defeaters."""

    def _disagreeing(self, claim: int) -> list[int]:
        return [other for other in self._defeats.disagreeing(claim) if other in self._first]

    def _compare(self, rivals: dict[int, Rivals]) -> list[int]:
        """For each argument, those that are preferred to it, among the ones whose claims disagree with its own."""
        preferred = [0] * len(self.arguments)
        for claim, first in self._first.items():
            for other in self._disagreeing(claim):
                if other >= claim:
                    over_these, over_those = rivals[claim].compared(rivals[other])
                    for number, bits in enumerate(over_these, first):
                        preferred[number] |= bits << self._first[other]
                    for number, bits in enumerate(over_those, self._first[other]):
                        preferred[number] |= bits << first
        return preferred

    def _solve(self) -> tuple[list[int], list[int]]:
        problem, first = DefeatProblem(), self._first
        for claim, number in first.items():
            problem.disagree(number, map(first.__getitem__, self._disagreeing(claim)))
        for number, (claim, rules) in enumerate(self.arguments):
            check_time()
            assumed = [first[literal] for literal in self._closures[rules].assumed if literal in first]
            around = members(self.around[number]) if self._disagreeing(claim) else ()
            problem.argument(number, first[claim], assumed, around, members(self._preferred[number]))
        proper, attackers, weak = ([0] * len(self.arguments) for _ in range(3))
        for name, source, target in problem.solve():
            if name == "attacks":
                attackers[target] |= self.claiming[self.arguments[source].claim]
            else:
                (proper if name == "proper" else weak)[target] |= 1 << source
        return proper, [strong | rest & ~feeble for strong, rest, feeble in zip(proper, attackers, weak, strict=True)]

    def defeat(self, attacker: int, target: int) -> Defeat:
        """One of the graph's defeats, with the point that decides it."""
        first, second = self.arguments[attacker], self.arguments[target]
        is_proper = bool(self.proper[target] >> attacker & 1)
        if self._defeats.denies_assumption(first.claim, second):
            return Defeat(first, is_proper, None)

        def decides(point: int) -> bool:
            return bool((self._preferred[point] >> attacker if is_proper else ~self._preferred[attacker] >> point) & 1)

        points = map(self.numbers.__getitem__, self._defeats.points(first.claim, second))
        return Defeat(first, is_proper, self.arguments[next(filter(decides, points))])

    def defeats(self, target: Arg) -> list[Defeat]:
        """Those of an argument, claim by claim."""
        number = self.numbers[target]
        groups = (self.defeaters[number] & self.claiming.get(claim, 0) for claim in self._defeats.attacks[target])
        return [self.defeat(attacker, number) for group in groups for attacker in members(group)]

    @cached_property
    def around(self) -> list[int]:
        """For each argument, those of which it is a sub-argument."""
        return [reduce(and_, map(self._using.__getitem__, rules), self.everyone) for _, rules in self.arguments]

    def within(self, argument: Arg) -> int:
        """The sub-arguments of any argument."""
        if argument in self.numbers:
            return self._within[self.numbers[argument]]
        return bitset(number for number, (_, rules) in enumerate(self.arguments) if rules <= argument.rules)

    @cached_property
    def _within(self) -> dict[int, int]:
        return index(map(members, self.around))

    @cached_property
    def holding(self) -> dict[int, int]:
        """For a literal, the arguments whose closures hold it."""
        return index(self._closures[rules].held for _, rules in self.arguments)

    @cached_property
    def assuming(self) -> dict[int, int]:
        return index(self._closures[rules].assumed for _, rules in self.arguments)

    def discordant(self, argument: Arg) -> int:
        """Those whose closures clash outright with that of any argument. Strict rules may make more clash with it."""
        closure, holding, assuming = self._closures[argument.rules], self.holding, self.assuming
        clashing = [holding.get(literal ^ 1, 0) | assuming.get(literal, 0) for literal in closure.held]
        return reduce(or_, [*clashing, *(holding.get(literal, 0) for literal in closure.assumed)], 0)

    def joint_clash(self, arguments: Iterable[Arg]) -> list[int]:
        """Literals by which some of these could be incoherent together, though no two of them clash outright.

        That takes a strict rule whose premises come from different arguments, and which leads on to a conflict.
        """
        cone = self.cone
        closures = [self._closures[rules] for rules in {rules for _, rules in arguments}]
        holders = index(closure.held for closure in closures)
        assumed = {literal for closure in closures for literal in closure.assumed}
        # A rule adds nothing if one of its premises only ever comes together with its head.
        start = [
            (cone.head[rule], rule)
            for rule in {rule for literal in holders for rule in cone.uses[literal]}
            if all(holders.get(part, 0) & ~holders.get(cone.head[rule], 0) for part in cone.needs[rule])
        ]
        new: dict[int, int] = {}

        def holds(literal: int) -> bool:
            return literal in new or literal in holders or cone.is_strict_truth[literal]

        for literal in cone.forward(start, new, holds):
            if holds(literal ^ 1) or literal in assumed:
                rules = cone.backward([literal], lambda one: [new[one]] if one in new else [])
                return [literal ^ 1, *(part for rule in rules for part in cone.needs[rule])]
        return []
