"""A dispute over interchangeable premises, played with just a few derivations of each.

With `p -< a200. ~p -< a200, x.`, call the arguments that use derivation s P(s) and N(s). The root N(s) loses in three
turns: P(t), N(t), P(s). A proof so short cannot tell four unused derivations from 2^200, so four are enough.

Now add `~p -< a200, y.`, whose arguments are M(s). The lines of N(s) are as long as the derivations are many, but each
objection P(t) has the answer M(t), with the same derivation. A pairing of that kind for one unused derivation can be
copied to all the others.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.lines import Line
from delpasp.grounding.cone import Cone
from delpasp.search.bitsets import bitset, members
from delpasp.search.game import Game
from delpasp.search.pairing import pair
from delpasp.search.positions import GameState, Proof
from delpasp.search.premises import Premise

TURNS = 3
"""A search of so many turns also looks at the replies to the last one, and so needs one more unused derivation."""

Derivation = frozenset[int]


class Sample:
    """The derivations that are kept of each premise: those of a line, one spare, and the *generic* ones, which stand
    for all the rest. A premise that has no more than that is left whole."""

    def __init__(self, cone: Cone, line: Line, premises: Sequence[Premise]) -> None:
        self._kept: dict[Derivation, list[Derivation]] = {}
        """By the rules of each premise. The generic derivations come last."""
        for premise in premises:
            used = dict.fromkeys(filter(None, (move.attacker.rules & premise.rules for move in line.moves)))
            unused = list(islice((one for one in premise.derivations(cone) if one not in used), TURNS + 1))
            if len(unused) > TURNS:
                self._kept[premise.rules] = [*used, *unused]
        self.rules = frozenset[int]().union(*self._kept)
        """Those of all the premises."""
        self.first = frozenset[int]().union(*(kept[0] for kept in self._kept.values()))
        """One derivation of each."""

    def variants(self, argument: Arg) -> Iterator[Arg]:
        """The argument with each choice of kept derivations."""
        choices = [kept for rules, kept in self._kept.items() if not rules.isdisjoint(argument.rules)]
        return (Arg(argument.claim, (argument.rules - self.rules).union(*chosen)) for chosen in product(*choices))

    def _generic(self, argument: Arg) -> frozenset[Derivation]:
        return frozenset(one for kept in self._kept.values() for one in kept[-TURNS:] if one <= argument.rules)

    def _standard(self, argument: Arg) -> Arg:
        """The argument with the last generic derivation in place of any other."""
        rules = argument.rules
        for own, kept in self._kept.items():
            rules = rules - own | kept[-1] if rules & own in kept[-TURNS:] else rules
        return Arg(argument.claim, rules)

    def player(self, game: Game) -> Callable[[GameState], Proof | None]:
        """Gives the outcomes on the variants' graph that also hold in the whole dispute."""
        moves, graph = game.moves, game.moves.graph
        generic = list(map(self._generic, graph.arguments))
        standard = [graph.numbers[self._standard(argument)] for argument in graph.arguments]
        matching = {key: bitset(n for n, other in enumerate(generic) if other == key) for key in set(generic)}

        def last_word(turn: GameState) -> int:
            for _, _, move, replies in moves.options(turn):
                if turn.mover >> move & 1 and not replies & turn.waiter and generic[move] <= generic[turn.last]:
                    return 1 << move
            return 0

        def with_standard(objections: int) -> int:
            return objections | bitset(standard[objection] for objection in members(objections))

        def copied_pairing(position: GameState) -> Proof | None:
            found = pair(moves, position, last_word, lambda objection: matching[generic[objection]], with_standard)
            return found if isinstance(found, Proof) else None

        def play(position: GameState) -> Proof | None:
            if outcome := game.within(position, 1) or copied_pairing(position) or game.within(position, TURNS):
                return outcome
            for move in members(moves.candidates(position) & position.mover & matching[frozenset()]):
                if outcome := copied_pairing(moves.after(position, move)):
                    return Proof(move, outcome.needs | 1 << move, outcome.lacks)
            return None

        return play
