"""Which literals some of a cone's rules derive."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from delpasp.grounding.chaining import Chainer
from delpasp.grounding.cone import Cone
from delpasp.grounding.recursion import UNREACHED

LONG_WALK = 12
"""A walk back that has met so many literals looks for a trail to follow. Most disputes are over by then."""


class Derivable:
    """Each literal is decided once, for all later queries. The strict truths are given.

    `rules_for` may leave out only rules that something in the program could attack.
    """

    def __init__(self, cone: Cone, rules_for: Callable[[int], Iterable[int]]) -> None:
        self._cone = cone
        self._rules_for = rules_for
        self._yes: set[int] = set()
        self._decided: set[int] = set()
        self._steps = 0

    def __call__(self, literal: int) -> bool:
        """The literal must not be a strict truth."""
        if literal not in self._decided and self._cone.has_rules(literal):
            if self._cone.floor(literal) is None:
                self._walk(literal)
            if literal not in self._decided:
                self._descend(literal)
        return literal in self._yes

    def _walk(self, literal: int) -> None:
        """Decide all that lies behind the literal, unless a trail turns up on the way."""
        cone, decided = self._cone, self._decided
        visited: list[int] = []
        has_trail, has_variables = False, bool(cone.grounder.program.outline.schematic)

        def undecided_rules(one: int) -> Iterable[int]:
            nonlocal has_trail
            if has_trail or one in decided or (has_variables and self._is_settled_by_tables(one)):
                return ()
            visited.append(one)
            has_trail = len(visited) % LONG_WALK == 0 and cone.grounder.follow_trail(cone.literals[one])
            return self._rules_for(one)

        rules = cone.backward([literal], undecided_rules)
        if not has_trail:
            self._yes.update(cone.derive(rules, self._yes))
            decided.update(visited)

    def _is_settled_by_tables(self, literal: int) -> bool:
        """Tables find what a transitive rule derives without its instances, of which there are cubically many."""
        grounder, written = self._cone.grounder, self._cone.literals[literal]
        if not grounder.is_plain_closure[written[0]]:
            return False
        self._decided.add(literal)
        if grounder.defeasible.answers(written):
            self._yes.add(literal)
        return True

    def _descend(self, goal: int) -> None:
        """Go back by the lowest floors first, and stop as soon as the goal is derived.

        What is left undecided may be walked again. So once that has cost as much as the cone, no descent stops early.
        """
        from heapq import heappop, heappush

        cone, yes, decided = self._cone, self._yes, self._decided
        chainer: Chainer[int, int] = Chainer((), yes)
        heap, seen = [(0, goal)], {goal}
        while heap and not (goal in yes and self._steps < len(cone.literals)):
            self._steps += 1
            literal = heappop(heap)[1]
            if cone.floor(literal) == UNREACHED:
                continue
            for rule in self._rules_for(literal):
                chainer.extend([(rule, cone.needs[rule])])
                for part in cone.needs[rule]:
                    if part not in seen and part not in decided:
                        seen.add(part)
                        heappush(heap, (cone.floor(part) or 0, part))
            while chainer.ready:
                head = cone.head[chainer.ready.pop()]
                yes.add(head)
                decided.add(head)
                chainer.settle(head)
        if not heap:
            decided.update(seen)
