"""The marks in a crowded dispute, found by playing its game on the whole defeat graph.

Most positions have a short proof, which a brief search finds if it tries the best moves first. The others are
pigeonhole games, in which one side tries to use up the other's answers. A matching either wins those for the side that
answers, or points the other side to the weak spot; see `pairing`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from math import inf

from delpasp.search.defeat_graph import DefeatGraph
from delpasp.search.pairing import pair
from delpasp.search.positions import OPEN, GameState, Moves, Proof
from delpasp.stackless import Procedure, run

BRIEF = 100
"""So many positions are looked at in a brief search, which then costs about as much as one matching."""
_GLANCE = 8
"""Enough for a move, its few replies, and a winning answer to each."""
_REMEMBERED = 8
"""Proofs are looked up one by one, so only the latest few are kept for each argument."""

Judge = Callable[[GameState], Procedure[Proof | None]]


class Game:
    def __init__(self, graph: DefeatGraph, spend: Callable[[], None]) -> None:
        """`spend` is called for each position, and may end the search by raising an exception."""
        self.moves, self._spend = Moves(graph), spend
        self._outcomes: dict[tuple[int, bool], list[Proof]] = {}
        self._misses: Counter[tuple[int, bool]] = Counter()
        self._budget = 0

    def briefly(self, position: GameState) -> Proof | None:
        """What a brief search and one matching can tell."""
        found = self._searched(position, BRIEF) or self._paired(position)
        return found if isinstance(found, Proof) else None

    def within(self, position: GameState, turns: int) -> Proof | None:
        """What can be told from the next few turns alone, with no outcome remembered from elsewhere."""
        self._budget = BRIEF * BRIEF
        return run(self._search(position, turns))

    def outcome(self, position: GameState) -> Proof:
        return run(self._solve(position))

    def _solve(self, position: GameState) -> Procedure[Proof]:
        found = self._searched(position, BRIEF) or self._paired(position)
        if isinstance(found, Proof):
            return found
        order = [move for _, _, move, _ in self.moves.options(position) if position.mover >> move & 1]
        for move in order:
            glimpse = self._searched(self.moves.after(position, move), _GLANCE)
            if glimpse and glimpse.denier is None:
                found = move
                break
        outcome = yield from self._tried(position, sorted(order, key=found.__ne__), self._solve)
        assert outcome is not None
        return outcome

    def _paired(self, position: GameState) -> Proof | int:
        found = pair(self.moves, position, self._refutation)
        return self._remember(position, found) if isinstance(found, Proof) else found

    def _refutation(self, position: GameState) -> int:
        """Each search that comes to nothing leaves less budget for the next one against the same objection."""
        options, key = self.moves.options(position), (position.last, position.needs_proper)
        is_promising = options and options[0].prospect < OPEN
        outcome = self._searched(position, 1 + (BRIEF // 4 ** self._misses[key] if is_promising else 0))
        self._misses[key] += outcome is None
        return outcome.needs if outcome and outcome.denier is not None else 0

    def _searched(self, position: GameState, budget: int) -> Proof | None:
        self._budget = budget
        return run(self._search(position, inf))

    def _search(self, position: GameState, turns: float) -> Procedure[Proof | None]:
        """None if the budget or the turns run out."""
        last, needs_proper, mover, waiter = position
        for known in self._outcomes.get((last, needs_proper), ()) if turns == inf else ():
            winner, loser = (waiter, mover) if known.denier is None else (mover, waiter)
            if not (known.needs & ~winner or known.lacks & loser):
                return known
        if self._budget <= 0 or turns <= 0:
            return None
        self._spend()
        self._budget -= 1
        options = self.moves.options(position)
        for _, _, move, replies in options:
            if not replies & waiter and mover >> move & 1:
                return self._remember(position, Proof(move, 1 << move, replies))
        order = (move for _, _, move, _ in options if mover >> move & 1)
        return (yield from self._tried(position, order, lambda after: self._search(after, turns - 1)))

    def _tried(self, position: GameState, order: Iterable[int], judge: Judge) -> Procedure[Proof | None]:
        """Try the moves until one wins. What a move itself excludes is no longer asked of the line before it."""
        moves, is_sure = self.moves, True
        needs, lacks = 0, moves.candidates(position) & ~position.mover
        for move in order:
            outcome: Proof | None = yield judge(moves.after(position, move))
            if outcome is None:
                if self._budget <= 0:
                    return None
                is_sure = False
            elif outcome.denier is None:
                won = Proof(move, outcome.needs | 1 << move, outcome.lacks & ~moves.within[move])
                return self._remember(position, won)
            else:
                needs |= outcome.needs
                lacks |= outcome.lacks & ~moves.within[move] & ~moves.discordant[move]
        return self._remember(position, Proof(None, needs, lacks)) if is_sure else None

    def _remember(self, position: GameState, outcome: Proof) -> Proof:
        known = self._outcomes.setdefault((position.last, position.needs_proper), [])
        known[:] = outcome, *known[: _REMEMBERED - 1]
        return outcome
