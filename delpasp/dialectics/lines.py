"""Argumentation lines, and the conditions for extending one."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.closure import Closure
from delpasp.dialectics.defeat import Defeat
from delpasp.grounding.cone import Cone


class Condition(StrEnum):
    """Why a defeater does not extend a line."""

    BLOCKING = "blocking-after-blocking"
    REPEATS = "sub-argument-of-the-line"
    DISCORDANT = "incoherent-with-its-side"


class Exclusion(NamedTuple):
    condition: Condition
    rules: frozenset[int] = frozenset()
    """The rules that are to blame, of the defeater and of its side."""


class Line:
    """A line, as a stack. Each step costs as much as one argument, however long the line is."""

    def __init__(self, cone: Cone, root: Arg | None = None) -> None:
        self.moves: list[Defeat] = []
        """Each argument, and how it defeats the one before. The root counts as a proper move."""
        self._sides = Closure(cone), Closure(cone)
        self._sizes: list[tuple[int, int]] = []
        self._positions: dict[int, list[int]] = {}
        if root is not None:
            self.push(opening(root))

    def __len__(self) -> int:
        return len(self.moves)

    @property
    def last(self) -> Arg:
        return self.moves[-1].attacker

    @property
    def needs_proper(self) -> bool:
        """Whether the last argument is a blocking defeater, which only a proper one may answer."""
        return bool(self.moves) and not self.moves[-1].is_proper

    def push(self, move: Defeat) -> None:
        position = len(self.moves)
        side = self._sides[position % 2]
        self._sizes.append(side.size())
        side.add(move.attacker.rules)
        for rule in move.attacker.rules:
            self._positions.setdefault(rule, []).append(position)
        self.moves.append(move)

    def pop(self) -> None:
        for rule in self.moves.pop().attacker.rules:
            self._positions[rule].pop()
        self._sides[len(self.moves) % 2].shrink(self._sizes.pop())

    def excludes(self, defeat: Defeat) -> Exclusion | None:
        """The condition that keeps a defeater of the last argument from extending the line, if any does."""
        if self.needs_proper and not defeat.is_proper:
            return Exclusion(Condition.BLOCKING)
        if self.contains(defeat.attacker.rules):
            return Exclusion(Condition.REPEATS, defeat.attacker.rules)
        blamed = self.conflict(len(self), defeat.attacker.rules)
        return None if blamed is None else Exclusion(Condition.DISCORDANT, blamed)

    def contains(self, rules: frozenset[int]) -> bool:
        """Whether one argument of the line has all these rules."""
        fewest: list[int] | None = None
        for rule in rules:
            positions = self._positions.get(rule)
            if not positions:
                return False
            if fewest is None or len(positions) < len(fewest):
                fewest = positions
        return any(rules <= self.moves[position].attacker.rules for position in fewest or ())

    def conflict(self, position: int, rules: Iterable[int]) -> frozenset[int] | None:
        """The rules to blame if these are not coherent with the side that moves at the position."""
        side = self._sides[position % 2]
        size = side.size()
        blamed = side.add(rules)
        side.shrink(size)
        return blamed

    def side_uses(self, position: int, rule: int) -> bool:
        return any((position - other) % 2 == 0 for other in self._positions.get(rule, ()))


def opening(root: Arg) -> Defeat:
    """The first move of a line."""
    return Defeat(root, True, None)
