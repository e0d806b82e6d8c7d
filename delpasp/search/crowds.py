"""Taking over a crowded dispute: list its arguments, have clingo find its defeats, and play the game on them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.criteria import Comparison
from delpasp.dialectics.defeat import Defeats
from delpasp.dialectics.lines import Line
from delpasp.dialectics.specificity import Specificity
from delpasp.grounding.memo import Memo
from delpasp.search.bitsets import chosen
from delpasp.search.defeat_graph import DefeatGraph, Listing, closed_listing
from delpasp.search.game import Game
from delpasp.search.pools import MAX_LISTED, Pools
from delpasp.search.positions import GameState, Moves, Proof
from delpasp.search.premises import Premise, premises
from delpasp.search.rivals import Rivals
from delpasp.search.samples import Sample
from delpasp.search.verdicts import Dependencies, Verdict

_MAX_RULES = 300_000
"""The rules of all the arguments of a dispute together. Reading so many from clingo takes about half a second."""

RuleNumbers = frozenset[int]


class Crowds:
    def __init__(
        self, pools: Pools, comparison: Comparison, defeats: Defeats, specificity: Callable[[bool], Specificity]
    ) -> None:
        self._pools, self._comparison, self._defeats, self._specificity = pools, comparison, defeats, specificity
        self._games: dict[int, Game] = {}
        """For each claim that has been taken over, a game that has its arguments."""
        self._more_than: dict[int, int] = {}
        """For the others, how many arguments were not enough."""
        self._premises: Memo[int, tuple[RuleNumbers, list[Premise]]] = Memo(
            lambda claim: premises(claim, pools.supports, defeats, comparison, specificity(False))
        )
        self._rivals: dict[tuple[Arg, ...], Rivals] = {}

    def graph(self, listing: Listing) -> DefeatGraph:
        return DefeatGraph(listing, self._pools, self._defeats, self._rivals_of)

    def _rivals_of(self, arguments: Sequence[Arg]) -> Rivals:
        """Disputes overlap, and so the comparisons are kept."""
        key = tuple(arguments)
        if key not in self._rivals:
            self._rivals[key] = Rivals(key, self._comparison, self._specificity)
        return self._rivals[key]

    def listing(
        self, claims: Iterable[int], most: int = MAX_LISTED, rules: int = _MAX_RULES, allowed: RuleNumbers | None = None
    ) -> Listing | None:
        """The whole dispute about some claims, unless it has more than so many arguments, or rules in them."""

        def listed(claim: int) -> Sequence[Arg] | None:
            nonlocal most, rules
            pool = self._pools.of[claim] if allowed is None else self._pools.within(claim, allowed)
            first = next(iter(pool), None)
            if first is None or not first.rules:
                return pool.known
            found = pool.listed(min(most, rules // len(first.rules)))
            most, rules = most - len(found or ()), rules - sum(len(argument.rules) for argument in found or ())
            return found

        return closed_listing(claims, self._defeats, listed)

    def has_game(self, line: Line) -> bool:
        return line.last.claim in self._games

    def verdict(self, line: Line, is_thorough: bool, most: int, spend: Callable[[], None]) -> Verdict | None:
        """The verdict on the line's last argument, or None if it cannot be found here with so many arguments."""
        claim = line.last.claim
        if not self.has_game(line) and most > self._more_than.get(claim, 0):
            if listing := self.listing([claim], most):
                self._games.update(dict.fromkeys(listing, Game(self.graph(listing), spend)))
            self._more_than[claim] = most
        game = self._games.get(claim)
        if game is None:
            return None
        return _verdict(game.moves, line, game.outcome if is_thorough else game.briefly)

    def on_sample(self, line: Line, spend: Callable[[], None]) -> Verdict | None:
        """The same from a few derivations of each shared premise, unless the whole dispute has been listed."""
        if self.has_game(line):
            return None
        rules, found = self._premises[line.moves[0].attacker.claim]
        sample = Sample(self._pools.cone, line, found)
        if not sample.rules:
            return None
        listing = self.listing([line.last.claim], allowed=rules - sample.rules | sample.first)
        variants: dict[int, list[Arg]] = {}
        room = _MAX_RULES
        for argument in (argument for arguments in (listing or {}).values() for argument in arguments):
            for variant in sample.variants(argument):
                variants.setdefault(argument.claim, []).append(variant)
                if (room := room - len(variant.rules) - _MAX_RULES // MAX_LISTED) < 0:
                    return None
        if not variants:
            return None
        game = Game(self.graph(variants), spend)
        verdict = _verdict(game.moves, line, sample.player(game))
        if verdict and all(sample.rules.isdisjoint(move.attacker.rules) for move in line.moves[:-1]):
            return verdict._replace(shared_by=line.last.rules - sample.rules)
        return verdict


def _verdict(moves: Moves, line: Line, play: Callable[[GameState], Proof | None]) -> Verdict | None:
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
        position = GameState(last, needs_proper, *((mover, waiter & kept) if is_undefeated else (mover & kept, waiter)))
        outcome = play(position)
    return None
