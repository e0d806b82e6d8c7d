"""The mark of a line's last argument, found by a search that stops at the first undefeated reply.

`_judge` and `_first_undefeated` call each other by yielding, so that a long line never deepens Python's stack.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple

from delpasp.asp.problems import Region
from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.defeat import Defeat, Defeats
from delpasp.dialectics.lines import Line, opening
from delpasp.search.pairing import Pairer, Pairing
from delpasp.search.pools import Pools, Scan
from delpasp.search.regions import RegionLearner
from delpasp.search.verdicts import Dependencies
from delpasp.stackless import Procedure, run

FIRST_BUDGET = 100
"""So many nodes of a crowded dispute are judged before another depth is tried."""
_REMEMBERED = 4


class Verdict(NamedTuple):
    denier: Defeat | None
    """A child marked U. Without one, the argument is marked U itself."""
    dependencies: Dependencies
    relied_on: frozenset[int]
    """The argument's own rules that excluded moves further down."""


class _Found(NamedTuple):
    """What a search among candidates came to. Without a move, it is sure only if no candidate was cut short."""

    move: Defeat | None
    dependencies: Dependencies
    is_sure: bool = True


class _OutOfBudget(Exception):
    pass


class _GaveUp(Exception):
    pass


class Warrant:
    def __init__(self, pools: Pools, defeats: Defeats, learner: RegionLearner) -> None:
        self._pools = pools
        self._defeats = defeats
        self._learner = learner
        self._pairer = Pairer(pools, defeats)
        self._verdicts: dict[tuple[frozenset[int], bool], list[Verdict]] = {}
        """By an argument's rules, which alone decide what attacks it, and by whether it was a blocking defeater."""
        self._promising: dict[int, Arg] = {}
        """For each claim, the argument to try first: the one that last won."""
        self._crowded: set[int] = set()
        """The claims that one side has made twice running."""
        self._budget = 0
        self._effort: float = inf
        self._horizon: float = inf

    def denier(self, line: Line) -> Defeat | None:
        """A child marked U of the line's last argument, which is marked U exactly if there is none."""
        return self._decide(line).denier

    def settles(self, line: Line, effort: int) -> bool:
        """Whether the mark of the line's last argument is found by judging at most so many nodes."""
        length, self._effort = len(line), effort
        try:
            self._decide(line)
        except _GaveUp:
            while len(line) > length:
                line.pop()
            return False
        finally:
            self._effort = inf
        return True

    def undefeated(self, line: Line, scan: Scan, by_size: bool = False) -> Iterator[Defeat]:
        """The scan's arguments that extend the line, or start it if it is empty, and are marked U there."""
        candidates = scan.by_size() if by_size else scan.candidates()
        while move := run(self._first_undefeated(line, scan, candidates, Dependencies(), is_top=True)).move:
            yield move

    def _decide(self, line: Line) -> Verdict:
        """A crowded dispute can hide a short proof behind a long detour, so searches take turns on a growing budget."""
        budget, depth = FIRST_BUDGET, 2
        while True:
            self._budget = budget
            if verdict := self._attempt(line, inf):
                return verdict
            self._budget = budget
            while self._budget >= 0:
                if verdict := self._attempt(line, len(line) + depth):
                    return verdict
                depth += self._budget >= 0
                self._budget -= 1
            budget *= 2

    def _attempt(self, line: Line, horizon: float) -> Verdict | None:
        length, self._horizon = len(line), horizon
        try:
            return run(self._judge(line))
        except _OutOfBudget:
            while len(line) > length:
                line.pop()
            return None

    def _judge(self, line: Line) -> Procedure[Verdict | None]:
        """None if the horizon hides the verdict."""
        self._effort -= 1
        if self._effort < 0:
            raise _GaveUp
        argument = line.last
        remembered = self._verdicts.setdefault((argument.rules, line.needs_proper), [])
        for verdict in remembered:
            if verdict.dependencies.hold_on(line, len(line) - (verdict.denier is None)):
                return verdict
        if len(line) > 2 and line.moves[-3].attacker.claim == argument.claim:
            self._crowded.add(argument.claim)
        dependencies, denier, is_sure = Dependencies(), None, True
        claims: Iterable[int] = self._defeats.attacks[argument]
        if argument.claim in self._crowded:
            if len(line) > self._horizon:
                return None
            claims = self._claims_after_pairing(line, dependencies)
        for claim in claims:
            scan = Scan(self._pools.of[claim])
            candidates = scan.candidates(self._promising.get(claim))
            found = yield from self._first_undefeated(line, scan, candidates, dependencies)
            if found.move:
                denier, dependencies, is_sure = found.move, Dependencies(), True
                dependencies.include(found.dependencies)
                dependencies.moves.add(denier.attacker)
                self._promising[claim] = denier.attacker
                break
            is_sure = is_sure and found.is_sure
        if not is_sure:
            return None
        verdict = Verdict(denier, dependencies, dependencies.settle(argument, is_loser=denier is not None))
        if dependencies.is_known:
            remembered[:] = verdict, *remembered[: _REMEMBERED - 1]
        return verdict

    def _claims_after_pairing(self, line: Line, dependencies: Dependencies) -> Iterable[int]:
        """The attacking claims that are left to search, which is none if a pairing answers them all."""
        self._budget -= 1
        if self._budget < 0:
            raise _OutOfBudget
        paired, claims = self._pairer.pair(line), self._defeats.attacks[line.last]
        if isinstance(paired, Pairing):
            dependencies.moves.update(paired.answers)
            for objection, exclusion in paired.excluded.items():
                dependencies.rest_on(objection, exclusion)
            return ()
        if paired is None:
            return claims
        self._promising[paired.claim] = paired
        return sorted(claims, key=paired.claim.__ne__)

    def _first_undefeated(
        self, line: Line, scan: Scan, candidates: Iterator[Arg], dependencies: Dependencies, is_top: bool = False
    ) -> Procedure[_Found]:
        """The next candidate that is U, with its dependencies. Why each one before it failed is added to `dependencies`."""
        pool, is_sure = scan.pool, True
        defeat = self._defeats.proper_defeat if line.needs_proper else self._defeats.defeat
        for candidate in candidates:
            region = None
            learn = not pool.is_complete
            move = defeat(candidate, line.last) if line.moves else opening(candidate)
            if move is None:
                region = self._learner.too_weak(pool, candidate, line) if learn else None
            elif exclusion := line.excludes(move):
                dependencies.rest_on(candidate, exclusion)
                region = Region(exclusion.rules & candidate.rules) if learn else None
            else:
                line.push(move)
                verdict: Verdict | None = self._decide(line) if is_top else (yield self._judge(line))
                line.pop()
                if verdict is None:
                    is_sure = False
                    if learn:  # Nothing can be learned from it, and the others may be too many to try.
                        break
                    continue
                if verdict.denier is None:
                    return _Found(move, verdict.dependencies)
                dependencies.include(verdict.dependencies)
                if learn and verdict.dependencies.is_known:
                    later = verdict.dependencies.moves
                    region = self._learner.beaten(pool, move, line, verdict.denier, later, verdict.relied_on)
            if region is not None:
                scan.rule_out(region)
        return _Found(None, dependencies, is_sure)
