"""The mark of a line's last argument, found by a search that stops at the first undefeated reply.

The two procedures below call each other by yielding, so that a long line never deepens Python's stack.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from delpasp.asp.problems import Region
from delpasp.dialectics.arguments import Arg, Arguments, Search
from delpasp.dialectics.defeat import Defeat, Defeats
from delpasp.dialectics.learning import Learner
from delpasp.dialectics.lines import Condition, Exclusion, Line, opening
from delpasp.dialectics.pairing import Pairer, Pairing
from delpasp.stackless import Procedure, run

_MAX_GROUNDS = 500
_REMEMBERED = 4


class Grounds:
    """What a mark owes to the earlier part of its line. The mark holds on any line that provides the same."""

    __slots__ = ("is_known", "moves", "repeats", "side")

    def __init__(self) -> None:
        self.moves: set[Arg] = set()
        """The winning side's later moves, which the line must not exclude."""
        self.repeats: set[frozenset[int]] = set()
        """Moves of the losing side that were excluded because the line contains them."""
        self.side: set[int] = set()
        """Rules of the losing side that excluded its own moves as incoherent."""
        self.is_known = True
        """False once there is too much to keep."""

    def include(self, other: Grounds) -> None:
        size = max(len(one.moves) + len(one.repeats) for one in (self, other))
        self.is_known = self.is_known and other.is_known and size < _MAX_GROUNDS
        if self.is_known:
            self.moves |= other.moves
            self.repeats |= other.repeats
            self.side |= other.side

    def rest_on(self, move: Arg, exclusion: Exclusion) -> None:
        """Note that a move of the losing side was excluded."""
        if exclusion.condition is Condition.REPEATS:
            self.repeats.add(move.rules)
        else:
            self.side |= exclusion.rules - move.rules

    def settle(self, argument: Arg, is_loser: bool) -> frozenset[int]:
        """Drop what the argument itself provides, and give those of its rules."""
        provided = {rules for rules in self.repeats if rules <= argument.rules}
        self.repeats -= provided
        shared = self.side & argument.rules if is_loser else set()
        self.side -= shared
        return frozenset(shared.union(*provided))

    def hold_on(self, line: Line, winner: int) -> bool:
        """`winner` is any position at which the winning side moves."""
        return (
            all(map(line.contains, self.repeats))
            and all(line.side_uses(winner + 1, rule) for rule in self.side)
            and not any(line.contains(move.rules) for move in self.moves)
            and line.conflict(winner, self.moves) is None
        )


class Verdict(NamedTuple):
    denier: Defeat | None
    """A child marked U. Without one, the argument is marked U itself."""
    grounds: Grounds
    relied_on: frozenset[int]
    """The argument's own rules that excluded moves further down."""


class Warrant:
    def __init__(self, arguments: Arguments, defeats: Defeats, learner: Learner) -> None:
        self._arguments = arguments
        self._defeats = defeats
        self._learner = learner
        self._verdicts: dict[tuple[frozenset[int], bool], list[Verdict]] = {}
        """By an argument's rules, which alone decide what attacks it, and by whether it was a blocking defeater."""
        self._pairer = Pairer(arguments, defeats)
        self._promising: dict[int, Arg] = {}
        """For each claim, the argument to try first: the one that last won."""
        self._recurring: set[int] = set()
        """The claims that one side has made twice running."""

    def denier(self, line: Line) -> Defeat | None:
        """A child marked U of the line's last argument, which is marked U exactly if there is none."""
        return run(self._judge(line)).denier

    def undefeated(self, line: Line, search: Search, by_size: bool = False) -> Iterator[Defeat]:
        """The search's arguments that extend the line, or start it if it is empty, and are marked U there."""
        candidates = search.by_size() if by_size else search.candidates()
        while found := run(self._first_undefeated(line, search, candidates, Grounds())):
            yield found[0]

    def _judge(self, line: Line) -> Procedure[Verdict]:
        argument = line.last
        remembered = self._verdicts.setdefault((argument.rules, line.needs_proper), [])
        for verdict in remembered:
            if verdict.grounds.hold_on(line, len(line) - (verdict.denier is None)):
                return verdict
        if len(line) > 2 and line.moves[-3].attacker.claim == argument.claim:
            self._recurring.add(argument.claim)
        paired = self._pairer.pair(line) if argument.claim in self._recurring else None
        grounds, denier = Grounds(), None
        if isinstance(paired, Pairing):
            grounds.moves.update(paired.answers)
            for objection, exclusion in paired.excluded.items():
                grounds.rest_on(objection, exclusion)
        elif paired:
            self._promising[paired.claim] = paired
        for claim in () if isinstance(paired, Pairing) else self._defeats.attacks[argument]:
            search = Search(self._arguments.pools[claim])
            candidates = search.candidates(self._promising.get(claim))
            if found := (yield from self._first_undefeated(line, search, candidates, grounds)):
                denier, grounds = found[0], Grounds()
                grounds.include(found[1])
                grounds.moves.add(denier.attacker)
                self._promising[claim] = denier.attacker
                break
        verdict = Verdict(denier, grounds, grounds.settle(argument, is_loser=denier is not None))
        if grounds.is_known:
            remembered[:] = verdict, *remembered[: _REMEMBERED - 1]
        return verdict

    def _first_undefeated(
        self, line: Line, search: Search, candidates: Iterator[Arg], grounds: Grounds
    ) -> Procedure[tuple[Defeat, Grounds] | None]:
        """The next candidate that is U, with its grounds. Why each one before it failed is added to `grounds`."""
        pool = search.pool
        defeat = self._defeats.proper_defeat if line.needs_proper else self._defeats.defeat
        for candidate in candidates:
            region = None
            learn = not pool.is_complete
            move = defeat(candidate, line.last) if line.moves else opening(candidate)
            if move is None:
                region = self._learner.too_weak(pool, candidate, line) if learn else None
            elif not (exclusion := line.excludes(move)):
                line.push(move)
                verdict: Verdict = yield self._judge(line)
                line.pop()
                if verdict.denier is None:
                    return move, verdict.grounds
                grounds.include(verdict.grounds)
                if learn and verdict.grounds.is_known:
                    later = verdict.grounds.moves
                    region = self._learner.beaten(pool, move, line, verdict.denier, later, verdict.relied_on)
            else:
                grounds.rest_on(candidate, exclusion)
                region = Region(exclusion.rules & candidate.rules) if learn else None
            if region is not None:
                search.rule_out(region)
        return None
