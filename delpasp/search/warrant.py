"""The mark of a line's last argument, found by a search that stops at the first undefeated reply.

The search takes arguments from their pools one at a time, so it works where they are far too many to list. If it finds
itself meeting the same arguments or claims again and again, the dispute is crowded, and it hands over to `crowds`.

`_judge` and `_first_undefeated` call each other by yielding, so that a long line never deepens Python's stack.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.criteria import Comparison
from delpasp.dialectics.defeat import Defeat, Defeats
from delpasp.dialectics.lines import Line, opening
from delpasp.limits import check_time
from delpasp.search.evidence import EvidenceFirst
from delpasp.search.pools import MAX_LISTED, Pools, PoolScan, Region
from delpasp.search.verdicts import Dependencies, Verdict
from delpasp.stackless import Procedure, run

if TYPE_CHECKING:
    from delpasp.search.crowds import Crowds
    from delpasp.search.regions import RegionLearner

CROWDED = 150
"""When repeats outnumber new arguments by so many, the search has cost about as much as a small defeat graph would."""
_FIRST_SIZE = 2500
"""A graph of more arguments takes seconds, so the search first goes on until it has had as many repeats."""
_SIGN = 15
"""A side that makes the same claim again, or a scan that learns yet another region, weighs as so many repeats."""
_FEW_CLAIMS = 8
"""A few attacking claims are tried in the order of the program. Of more, those with the fewest rules come first."""
_REMEMBERED = 4
"""Verdicts are checked against a line one by one, so only the latest few are kept for each argument."""


class _Crowded(Exception):
    pass


class _GaveUp(Exception):
    pass


class Warrant:
    def __init__(
        self, pools: Pools, defeats: Defeats, comparison: Comparison, specificity: Callable[[bool], EvidenceFirst]
    ) -> None:
        self._pools, self._defeats, self._comparison, self._specificity = pools, defeats, comparison, specificity
        self._has_handed_over = False
        self._verdicts: dict[tuple[frozenset[int], bool], list[Verdict]] = {}
        """By an argument's rules, which alone decide what attacks it, and by whether it was a blocking defeater."""
        self._promising: dict[int, Arg] = {}
        """For each claim, the argument to try first: the one that last won."""
        self._met: set[Arg] = set()
        self._repeats = self._signs = 0
        self._threshold: float = CROWDED
        self._last_winner: dict[int, int] = {}
        """For each claim, the claim of the reply that last beat an argument for it."""
        self._effort: float = inf

    @cached_property
    def learner(self) -> RegionLearner:
        """Most queries need neither this nor `crowds`, and start sooner without importing them."""
        from delpasp.search.families import FamilyComparison
        from delpasp.search.regions import RegionLearner

        return RegionLearner(self._pools, FamilyComparison(self._comparison, self._specificity), self._defeats)

    @cached_property
    def crowds(self) -> Crowds:
        from delpasp.search.crowds import Crowds

        return Crowds(self._pools, self._comparison, self._defeats, self._specificity)

    def denier(self, line: Line) -> Defeat | None:
        """A child marked U of the line's last argument, which is marked U exactly if there is none."""
        self._start()
        verdict = self._decide(line, is_thorough=True)
        assert verdict is not None
        return verdict.denier

    def settles(self, line: Line, effort: int) -> bool:
        """Whether the mark of the line's last argument is found by judging at most so many nodes."""
        length, self._effort = len(line), effort
        try:
            self.denier(line)
        except _GaveUp:
            line.cut(length)
            return False
        finally:
            self._effort = inf
        return True

    def undefeated(self, line: Line, scan: PoolScan, by_size: bool = False) -> Iterator[Defeat]:
        """The scan's arguments that extend the line, or start it if it is empty, and are marked U there.

        Unless they are wanted by size, those whose marks are hard to find are left until last.
        """
        self._start()
        hard: list[Arg] = []
        for candidates, is_thorough in (scan.by_size() if by_size else scan.candidates(), by_size), (hard, True):
            for candidate in candidates:
                self._repeats -= 1
                self._met.add(candidate)
                if move := self._move(line, scan, candidate, Dependencies()):
                    line.push(move)
                    verdict = self._decide(line, is_thorough)
                    line.pop()
                    if verdict is None:
                        hard.append(candidate)
                    elif verdict.denier is None:
                        yield move
                    elif not scan.pool.is_complete:
                        self._rule_out(scan, self.learner.beaten(scan.pool, move, line, verdict))

    def _start(self) -> None:
        self._met.clear()
        self._repeats = self._signs = 0

    def _spend(self) -> None:
        check_time()
        self._effort -= 1
        if self._effort < 0:
            raise _GaveUp

    def _decide(self, line: Line, is_thorough: bool) -> Verdict | None:
        """None if the dispute is crowded, the mark is hard to find, and we are not to be thorough."""
        length = len(line)
        for threshold, most in ((CROWDED, _FIRST_SIZE), (_FIRST_SIZE, MAX_LISTED)):
            self._threshold = threshold
            if not (self._has_handed_over and self.crowds.has_game(line)):
                try:
                    return run(self._judge(line))
                except _Crowded:
                    line.cut(length)
            self._has_handed_over = True
            verdict = self.crowds.on_sample(line, self._spend) if most == _FIRST_SIZE else None
            verdict = verdict or self.crowds.verdict(line, is_thorough, most, self._spend)
            if verdict or (self.crowds.has_game(line) and not is_thorough):
                return verdict
            if self.crowds.has_game(line):
                break
        self._threshold = inf
        return run(self._judge(line))

    def _judge(self, line: Line) -> Procedure[Verdict]:
        argument = line.last
        remembered = self._verdicts.setdefault((argument.rules, line.needs_proper), [])
        for verdict in remembered:
            if verdict.dependencies.hold_on(line, len(line) - (verdict.denier is None)):
                return verdict
        self._spend()
        if len(line) > 2 and line.moves[-3].attacker.claim == argument.claim:  # Of countless arguments, once is enough.
            self._signs += _SIGN if self._pools.of[argument.claim].is_complete else CROWDED + 1
        dependencies, denier = Dependencies(), None
        for claim in self._attacking_claims(argument):
            if found := (yield from self._first_undefeated(line, claim, dependencies)):
                denier, dependencies = found[0], Dependencies()
                dependencies.include(found[1])
                dependencies.moves.add(denier.attacker)
                self._promising[claim], self._last_winner[argument.claim] = denier.attacker, claim
                break
        verdict = Verdict(denier, dependencies, dependencies.settle(argument, is_loser=denier is not None))
        if dependencies.is_known:
            remembered[:] = verdict, *remembered[: _REMEMBERED - 1]
        return verdict

    def _attacking_claims(self, argument: Arg) -> Iterator[int]:
        """Arguments for one claim tend to fall to the same reply. Finding all the other claims may cost much more."""
        first = self._last_winner.get(argument.claim)
        if first is not None and any(self._defeats.points(first, argument)):
            yield first
        else:
            first = None
        claims, rules = self._defeats.attacks[argument], self._pools.cone.rules
        ordered = sorted(claims, key=lambda claim: len(rules[claim])) if len(claims) > _FEW_CLAIMS else claims
        yield from (claim for claim in ordered if claim != first)

    def _first_undefeated(
        self, line: Line, claim: int, failures: Dependencies
    ) -> Procedure[tuple[Defeat, Dependencies] | None]:
        """The first reply with this claim that is U. What the failures before it depend on is added to `failures`."""
        scan = PoolScan(self._pools.of[claim])
        for candidate in scan.candidates(self._promising.get(claim)):
            self._repeats += 1 if candidate in self._met else -1
            self._met.add(candidate)
            if max(self._repeats, self._signs) > self._threshold:
                raise _Crowded
            if move := self._move(line, scan, candidate, failures):
                line.push(move)
                verdict: Verdict = yield self._judge(line)
                line.pop()
                if verdict.denier is None:
                    return move, verdict.dependencies
                failures.include(verdict.dependencies)
                if not scan.pool.is_complete:
                    self._rule_out(scan, self.learner.beaten(scan.pool, move, line, verdict))
        return None

    def _move(self, line: Line, scan: PoolScan, candidate: Arg, failures: Dependencies) -> Defeat | None:
        """How the candidate extends the line. If it does not, a scan of a large pool skips those that fail alike."""
        defeat = self._defeats.proper_defeat if line.needs_proper else self._defeats.defeat
        move = defeat(candidate, line.last) if line.moves else opening(candidate)
        if move is None:
            if not scan.pool.is_complete:
                self._rule_out(scan, self.learner.too_weak(scan.pool, candidate, line))
        elif exclusion := line.excludes(move):
            failures.rest_on(candidate, exclusion)
            if not scan.pool.is_complete:
                self._rule_out(scan, Region(exclusion.rules & candidate.rules))
            return None
        return move

    def _rule_out(self, scan: PoolScan, region: Region | None) -> None:
        if region is not None:
            scan.rule_out(region)
            self._signs += _SIGN
