"""From one argument that failed to a whole region of arguments that fail for the same reason.

Take a ladder whose step i has the rules `ai -< a(i-1), li` and `ai -< a(i-1), ri`, and the objection `~a100 -< x`. It
blocks the first argument for a200 at its sub-argument for a100. We then allow more and more of the other rules, for as
long as the criteria still give that verdict for the whole family. Here they do for all rules, so the region is every
argument whose closure holds a100, and clingo finds none outside it. Had a rule `a7 -< a6, x` changed the comparison,
the region would have left that rule out, and clingo would offer an argument with it next.
"""

from __future__ import annotations

from collections.abc import Callable

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.defeat import Defeat, Defeats
from delpasp.dialectics.lines import Line
from delpasp.grounding.memo import Memo
from delpasp.search.families import Family, FamilyComparison
from delpasp.search.pools import Pool, Pools, Region
from delpasp.search.verdicts import Verdict

Allowed = frozenset[int]


class RegionLearner:
    def __init__(self, pools: Pools, families: FamilyComparison, defeats: Defeats) -> None:
        self._pools = pools
        self._cone = pools.cone
        self._beats = families.beats
        self._defeats = defeats
        self._families: Memo[tuple[int, Allowed], Family] = Memo(lambda key: self._family(*key))

    def too_weak(self, pool: Pool, attacker: Arg, line: Line) -> Region | None:
        """Arguments that, like this one, do not defeat the line's last argument, or not properly when they must."""
        points = list(map(Family.of, self._defeats.points(pool.claim, line.last)))

        def all_fail(allowed: Allowed) -> bool:
            family = self._families[pool.claim, allowed]
            if line.needs_proper:
                return all(self._beats(family, point) is False for point in points)
            return all(self._beats(point, family) for point in points)

        unused = self._widen(pool, attacker, all_fail)
        return None if unused is None else Region(frozenset(), unused)

    def beaten(self, pool: Pool, move: Defeat, line: Line, verdict: Verdict) -> Region | None:
        """Arguments that the same reply beats, when they take this move's place at the end of the line.

        They keep the rules that excluded answers to the reply, and exclude none of the later moves that defended it.
        """
        reply, dependencies, relied_on, shared_by = verdict
        if shared_by is not None:
            return Region(shared_by)
        if reply is None or not dependencies.is_known:
            return None
        loser, winner, cone = move.attacker, Family.of(reply.attacker), self._cone
        unused = frozenset(
            min(other.rules - loser.rules)
            for other in dependencies.moves
            if other != reply.attacker and other.rules <= pool.defeasible
        )
        if reply.point is None:
            return Region(relied_on | {self._pools.closures[loser.rules].assumed[winner.claim]}, unused)
        point = reply.point.claim

        def all_lose(allowed: Allowed) -> bool:
            points = self._families[point, allowed]
            if reply.is_proper:
                return bool(self._beats(winner, points))
            return (
                self._beats(points, winner) is False
                and self._stays_blocking(winner, allowed)
                and self._stays_proper(move, line, allowed)
            )

        if not reply.is_proper:
            unused |= {rule for rule in pool.defeasible if winner.claim in cone.assumed[rule]}
        banned = self._widen(pool, loser, all_lose)
        if banned is None:
            return Region(relied_on | reply.point.rules, unused) if reply.is_proper else None
        return Region(relied_on, unused | banned, point)

    def _stays_blocking(self, winner: Family, allowed: Allowed) -> bool:
        """A reply that turned proper could be answered by blocking defeaters, which were never looked at."""
        families = (self._families[claim, allowed] for claim in self._defeats.disagreeing(winner.claim))
        return all(not points.may or self._beats(winner, points) is False for points in families)

    def _stays_proper(self, move: Defeat, line: Line, allowed: Allowed) -> bool:
        """A move that turned blocking could not be answered by a blocking reply."""
        if move.point is None or line.needs_proper:
            return True
        return bool(self._beats(self._families[move.attacker.claim, allowed], Family.of(move.point)))

    def _family(self, claim: int, allowed: Allowed) -> Family:
        """The arguments for a claim from the allowed rules. They all have the rules that no derivation can avoid."""
        cone = self._cone
        by_head: dict[int, list[int]] = {}
        pool = self._pools.of.get(claim)
        is_whole = pool is not None and pool.defeasible <= allowed
        for rule in pool.support if pool and is_whole else self._pools.supports.support(claim, frozenset(allowed)):
            by_head.setdefault(cone.head[rule], []).append(rule)
        must, unavoidable, seen = set(), [claim] if by_head else [], {claim}
        for literal in unavoidable:
            first, *others = by_head[literal]
            if not others and not cone.strict[first]:
                must.add(first)
            shared = set(cone.needs[first]).intersection(*(cone.needs[rule] for rule in others)) - seen
            seen |= shared
            unavoidable += shared
        may = frozenset(rule for rules in by_head.values() for rule in rules if not cone.strict[rule])
        return Family(claim, frozenset(must), may)

    def _widen(self, pool: Pool, argument: Arg, holds: Callable[[Allowed], bool]) -> frozenset[int] | None:
        """A few rules to ban, none of them the argument's, so that the rest pass the test. None if none will do."""
        if holds(pool.defeasible):
            return frozenset()
        if not holds(argument.rules):
            return None
        others: dict[int, list[int]] = {}
        for rule in sorted(pool.defeasible - argument.rules):
            others.setdefault(self._cone.head[rule], []).append(rule)
        on_path = {self._cone.head[rule] for rule in argument.rules}
        groups = [[rules for head, rules in others.items() if (head in on_path) == wanted] for wanted in (True, False)]
        # Halving finds each rule that must be banned in a logarithmic number of tries. This is enough for a few.
        allowed, tries = argument.rules, 8 + 6 * len(others).bit_length()
        while groups and tries:
            group = groups.pop()
            if group:
                tries -= 1
                wider = allowed.union(*group)
                if holds(wider):
                    allowed = wider
                elif len(group) > 1:
                    groups += group[: len(group) // 2], group[len(group) // 2 :]
        return pool.defeasible - allowed
