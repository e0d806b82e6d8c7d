"""Argumentation lines, and the conditions for extending one."""

from __future__ import annotations

from collections.abc import Collection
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
        self._sizes: tuple[list[tuple[int, int]], ...] = [], []
        """For each side, its size before each of its moves. Moves are added only when a question needs them."""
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
        for rule in move.attacker.rules:
            self._positions.setdefault(rule, []).append(len(self.moves))
        self.moves.append(move)

    def pop(self) -> None:
        for rule in self.moves.pop().attacker.rules:
            self._positions[rule].pop()
        earlier, side = divmod(len(self.moves), 2)
        if len(self._sizes[side]) > earlier:
            self._sides[side].shrink(self._sizes[side].pop())

    def cut(self, length: int) -> None:
        while len(self.moves) > length:
            self.pop()

    def excludes(self, defeat: Defeat) -> Exclusion | None:
        """The condition that keeps a defeater of the last argument from extending the line, if any does."""
        if self.needs_proper and not defeat.is_proper:
            return Exclusion(Condition.BLOCKING)
        if self.contains(defeat.attacker.rules):
            return Exclusion(Condition.REPEATS, defeat.attacker.rules)
        blamed = self.conflict(len(self), [defeat.attacker])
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

    def conflict(self, position: int, arguments: Collection[Arg]) -> frozenset[int] | None:
        """The rules to blame if the arguments are not coherent together with the side that moves at the position."""
        parity = position % 2
        if len(arguments) + (len(self.moves) > parity) < 2 or not arguments:
            return None
        side, sizes = self._sides[parity], self._sizes[parity]
        for move in self.moves[parity + 2 * len(sizes) :: 2]:
            sizes.append(side.size())
            side.add(move.attacker.rules)
        size = side.size()
        blamed = side.add(rule for argument in arguments for rule in argument.rules)
        side.shrink(size)
        return blamed

    def to_blame(self, attacker: Arg, exclusion: Exclusion) -> list[Arg]:
        """The arguments of the line that hold an excluded attacker's rules, or that it is not coherent with."""
        arguments = [move.attacker for move in self.moves]
        if exclusion.condition is Condition.REPEATS:
            return [one for one in arguments if attacker.rules <= one.rules][:1]
        return [one for one in arguments[len(self) % 2 :: 2] if one.rules & (exclusion.rules - attacker.rules)]

    def side_uses(self, position: int, rule: int) -> bool:
        return any((position - other) % 2 == 0 for other in self._positions.get(rule, ()))


def opening(root: Arg) -> Defeat:
    """The first move of a line."""
    return Defeat(root, True, None)
