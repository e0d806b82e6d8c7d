"""closure(R), and coherence.

closure(R) is all that forward chaining derives from Π and the defeasible rules R. R is coherent if its closure holds no
complementary pair, and no L for which a rule of R says `not L`.
"""

from __future__ import annotations

from collections.abc import Iterable

from delpasp.grounding.cone import Cone

PREMISE = -1
"""Stands in place of a rule, for a literal that is taken as given."""


class Closure:
    """What Π derives with some arguments, beyond what it derives alone. It can grow, and shrink back.

    Every rule of an argument fires, so the closure starts from their heads. Strict rules are followed only where they
    could lead to a conflict.
    """

    def __init__(self, cone: Cone) -> None:
        self._cone = cone
        self.held: dict[int, int] = {}
        """Each literal, and the rule that gave it."""
        self.assumed: dict[int, int] = {}
        """Each L for which a rule says `not L`, and that rule."""
        self.clash: list[int] = []
        """After a failure: the complementary pair, or the literal that is both derived and assumed not to be."""

    def size(self) -> tuple[int, int]:
        return len(self.held), len(self.assumed)

    def shrink(self, size: tuple[int, int]) -> None:
        for entries, length in zip((self.held, self.assumed), size, strict=True):
            while len(entries) > length:
                entries.popitem()

    def add(self, rules: Iterable[int]) -> frozenset[int] | None:
        """Add the rules of arguments. If the whole is not coherent, stop, and give the rules that are to blame."""
        cone = self._cone
        new = []
        for rule in rules:
            new.append((cone.head[rule], rule))
            for literal in cone.assumed[rule]:
                if literal in self.held or cone.is_strict_truth[literal]:
                    return self._blame([literal], [rule])
                self.assumed.setdefault(literal, rule)
        return self.spread(new)

    def spread(self, new: list[tuple[int, int]]) -> frozenset[int] | None:
        """The same for literals, each with its rule or PREMISE."""
        cone, held = self._cone, self.held
        for literal in cone.forward(new, held):
            if literal ^ 1 in held or cone.is_strict_truth[literal ^ 1]:
                return self._blame([literal, literal ^ 1], [])
            if literal in self.assumed:
                return self._blame([literal], [self.assumed[literal]])
        return None

    def _blame(self, literals: list[int], rules: list[int]) -> frozenset[int]:
        self.clash, seen = literals.copy(), set(literals)
        for literal in literals:
            rule = self.held.get(literal, PREMISE)
            if rule == PREMISE:
                continue
            if self._cone.strict[rule]:
                new = [part for part in self._cone.needs[rule] if part not in seen]
                seen.update(new)
                literals += new
            else:
                rules.append(rule)
        return frozenset(rules)
