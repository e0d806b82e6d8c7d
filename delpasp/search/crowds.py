"""Taking over a crowded dispute: list its arguments, have clingo find its defeats, and play the game on them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.criteria import Comparison
from delpasp.dialectics.defeat import Defeats
from delpasp.dialectics.lines import Line
from delpasp.dialectics.specificity import Specificity
from delpasp.search.bitsets import chosen
from delpasp.search.defeat_graph import DefeatGraph, Listing, closed_listing
from delpasp.search.game import Game
from delpasp.search.pools import Pools
from delpasp.search.positions import Moves, Outcome, Position
from delpasp.search.rivals import Rivals
from delpasp.search.verdicts import Dependencies, Verdict

MAX_ARGUMENTS = 10_000
"""The tables of a game grow with the square of this, and at this size take up to 300 MB."""
_MAX_RULES = 300_000
"""The rules of all those arguments together. Reading so many from clingo takes about half a second."""


class Crowds:
    def __init__(
        self, pools: Pools, comparison: Comparison, defeats: Defeats, specificity: Callable[[bool], Specificity]
    ) -> None:
        self._pools, self._comparison, self._defeats, self._specificity = pools, comparison, defeats, specificity
        self._games: dict[int, Game | None] = {}
        """For each claim that has been taken over, a game that has its arguments. None if they were too many."""
        self._rivals: dict[tuple[Arg, ...], Rivals] = {}

    def graph(self, listing: Listing) -> DefeatGraph:
        return DefeatGraph(listing, self._pools, self._defeats, self._rivals_of)

    def _rivals_of(self, arguments: Sequence[Arg]) -> Rivals:
        """Disputes overlap, and so the comparisons are kept."""
        key = tuple(arguments)
        if key not in self._rivals:
            self._rivals[key] = Rivals(key, self._comparison, self._specificity)
        return self._rivals[key]

    def listing(self, claims: Iterable[int], most: int = MAX_ARGUMENTS, rules: int = _MAX_RULES) -> Listing | None:
        """The whole dispute about some claims, unless it has more than so many arguments, or rules in them."""

        def listed(claim: int) -> Sequence[Arg] | None:
            nonlocal most, rules
            pool = self._pools.of[claim]
            first = next(iter(pool), None)
            if first is None or not first.rules:
                return pool.known
            found = pool.listed(min(most, rules // len(first.rules)))
            most, rules = most - len(found or ()), rules - sum(len(argument.rules) for argument in found or ())
            return found

        return closed_listing(claims, self._defeats, listed)

    def has_game(self, line: Line) -> bool:
        return self._games.get(line.last.claim) is not None

    def verdict(self, line: Line, is_thorough: bool, spend: Callable[[], None]) -> Verdict | None:
        """The verdict on the line's last argument, or None if it cannot be found here."""
        claim = line.last.claim
        if claim not in self._games:
            listing = self.listing([claim])
            self._games.update(dict.fromkeys(listing or [claim], listing and Game(self.graph(listing), spend)))
        game = self._games[claim]
        if game is None:
            return None
        return _verdict(game.moves, line, game.outcome if is_thorough else game.briefly)


def _verdict(moves: Moves, line: Line, play: Callable[[Position], Outcome | None]) -> Verdict | None:
    """The game knows only of outright clashes. That may flatter the loser, but the winner's moves must be coherent.

    If they might not be, the winner gives up the few that bring in one of the literals to blame, and must win again.
    """
    graph, position = moves.graph, moves.position(line)
    outcome = play(position)
    is_undefeated = outcome is not None and outcome.denier is None
    side = [move.attacker for move in line.moves[(len(line) - is_undefeated) % 2 :: 2]]
    while outcome and (outcome.denier is None) == is_undefeated:
        blamed = graph.joint_clash([*side, *chosen(graph.arguments, outcome.needs)])
        if not blamed:
            denier = None if outcome.denier is None else graph.defeat(outcome.denier, position.last)
            return Verdict(denier, Dependencies(is_known=False), frozenset())
        needs = outcome.needs
        groups = [group for literal in blamed if (group := graph.holding.get(literal, 0)) & needs]
        if not groups:
            break
        kept = ~min(groups, key=lambda group: (group & needs).bit_count())
        last, needs_proper, mover, waiter = position
        position = Position(last, needs_proper, *((mover, waiter & kept) if is_undefeated else (mover & kept, waiter)))
        outcome = play(position)
    return None
