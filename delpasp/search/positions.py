"""A dialectical tree as a game on a defeat graph.

The two sides take turns to extend a line, and the side that cannot has lost. So an argument is marked U exactly if the
side that has to answer it loses. All that matters of a line is its last argument, how that defeated the one before, and
which arguments each side may still use.
"""

from __future__ import annotations

from typing import NamedTuple

from delpasp.dialectics.lines import Line
from delpasp.grounding.memo import Memo
from delpasp.search.bitsets import chosen, members, transposed
from delpasp.search.defeat_graph import DefeatGraph

OPEN = 10**6
"""The prospect of a move after which neither side can force an end. One that loses has a still larger number."""


class GameState(NamedTuple):
    last: int
    needs_proper: bool
    mover: int
    """The arguments that the side to move may still use."""
    waiter: int
    """Those of the other side."""


class Proof(NamedTuple):
    """Who wins. That is so in any position with this last argument where the sides have what is given here."""

    denier: int | None
    """A move that wins, or None if the side to move loses."""
    needs: int
    """Every argument that the winner may have to use."""
    lacks: int
    """The arguments that the loser must be unable to use."""


class Option(NamedTuple):
    """A move. The best sort first."""

    prospect: int
    """In how many turns it would win if lines excluded nothing, or else OPEN, or more if it would lose."""
    reply_count: int
    move: int
    replies: int
    """The arguments that could answer it, on a line that excludes none."""


class Moves:
    """Where each move leads, and which ones look best."""

    def __init__(self, graph: DefeatGraph) -> None:
        self.graph, self.proper, self.defeaters = graph, graph.proper, graph.defeaters
        self.within = list(map(graph.within, graph.arguments))
        """A move takes its sub-arguments from both sides."""
        self.discordant = list(map(graph.discordant, graph.arguments))
        """It also takes these from its own side."""
        self._replies = [
            [bits & ~within for bits, within in zip(table, self.within, strict=True)]
            for table in (self.proper, self.defeaters)
        ]
        self._blocking_options, self._proper_options = (
            [Option(prospects[move], bits.bit_count(), move, bits) for move, bits in enumerate(replies)]
            for prospects, replies in zip(self._looking_ahead(), self._replies, strict=True)
        )
        self._options: Memo[tuple[int, int], list[Option]] = Memo(lambda key: self._ordered(*key))

    def position(self, line: Line) -> GameState:
        graph = self.graph
        sides = [graph.everyone, graph.everyone]
        for index, move in enumerate(line.moves):
            sides = [side & ~graph.within(move.attacker) for side in sides]
            sides[index % 2] &= ~graph.discordant(move.attacker)
        return GameState(graph.numbers[line.last], line.needs_proper, sides[len(line) % 2], sides[1 - len(line) % 2])

    def after(self, position: GameState, move: int) -> GameState:
        last, _, mover, waiter = position
        unused = ~self.within[move]
        return GameState(
            move, not self.proper[last] >> move & 1, waiter & unused, mover & unused & ~self.discordant[move]
        )

    def candidates(self, position: GameState) -> int:
        """The defeaters that may follow the last argument, on a line that excludes none."""
        return (self.proper if position.needs_proper else self.defeaters)[position.last]

    def options(self, position: GameState) -> list[Option]:
        """The same, with the best first."""
        return self._options[self.candidates(position), self.proper[position.last]]

    def _ordered(self, candidates: int, proper: int) -> list[Option]:
        return sorted([*chosen(self._proper_options, proper), *chosen(self._blocking_options, candidates & ~proper)])

    def _looking_ahead(self) -> list[list[int]]:
        """The prospects of each argument, as a blocking move and as a proper one, worked back from the ends."""
        count = len(self.within)
        beaten, blocked = transposed(self.proper, count), transposed(self.defeaters, count)
        prospects = [[OPEN] * count, [OPEN] * count]
        loses_blocking = loses_proper = 0
        pending, turns = [(is_proper, move) for is_proper in (0, 1) for move in range(count)], 0
        while True:
            winners = [
                (is_proper, move)
                for is_proper, move in pending
                if not self._replies[is_proper][move] & ~(loses_blocking | loses_proper & self.proper[move])
            ]
            if not winners:
                break
            for is_proper, move in winners:
                prospects[is_proper][move] = turns
                loses_blocking |= beaten[move] * is_proper
                loses_proper |= beaten[move] if is_proper else blocked[move] & ~beaten[move]
            pending, turns = [(kind, move) for kind, move in pending if prospects[kind][move] == OPEN], turns + 1
        for table, losing in zip(prospects, (loses_blocking, loses_proper), strict=True):
            for move in members(losing):
                table[move] = 2 * OPEN
        return prospects
