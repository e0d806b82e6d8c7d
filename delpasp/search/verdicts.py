"""What a mark depends on, so that it can be used again on another line.

Suppose that B was marked U after A, because its defeater C was answered by D, and its other defeater E was excluded as
a sub-argument of A. B is then U on any line that allows D and that contains E. Nothing else about the line matters.
"""

from __future__ import annotations

from typing import NamedTuple

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.defeat import Defeat
from delpasp.dialectics.lines import Condition, Exclusion, Line

_MAX_KEPT = 500
"""Each node copies the dependencies of its children, so beyond this a long line would take quadratic time."""


class Dependencies:
    """What a mark owes to the earlier part of its line. The mark holds on any line that provides the same."""

    __slots__ = ("is_known", "moves", "repeats", "side")

    def __init__(self, is_known: bool = True) -> None:
        self.moves: set[Arg] = set()
        """The winning side's later moves, which the line must not exclude."""
        self.repeats: set[frozenset[int]] = set()
        """Moves of the losing side that were excluded because the line contains them."""
        self.side: set[int] = set()
        """Rules of the losing side that excluded its own moves as incoherent."""
        self.is_known = is_known
        """False once there is too much to keep."""

    def include(self, other: Dependencies) -> None:
        size = max(len(one.moves) + len(one.repeats) for one in (self, other))
        self.is_known = self.is_known and other.is_known and size < _MAX_KEPT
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
    dependencies: Dependencies
    relied_on: frozenset[int]
    """The argument's own rules that excluded moves further down."""
    shared_by: frozenset[int] | None = None
    """Any argument that has all these rules is known to have the same mark in its place."""
