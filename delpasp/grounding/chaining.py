"""Forward chaining, for rules and literals of any type.

Each rule counts the conditions that it still waits for, so a whole run takes time in proportion to the size of the
rules. The caller says when a literal is settled. Here `c` is settled by the first rule for it:

>>> rules = {"r1": ("b", ["a"]), "r2": ("c", ["a", "b"]), "r3": ("d", ["c", "x"])}
>>> chainer = Chainer(((rule, body) for rule, (_, body) in rules.items()), known={"a"})
>>> for rule in chainer.ready:
...     print(rule, "makes ready", chainer.settle(rules[rule][0]))
r1 makes ready ['r2']
r2 makes ready []
>>> chainer.is_awaited("x")
True
"""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import Any, Generic, TypeVar

L = TypeVar("L")
R = TypeVar("R")


class Chainer(Generic[R, L]):
    """Takes each rule with its conditions. Those that are `known` are settled from the start."""

    def __init__(self, rules: Iterable[tuple[R, Iterable[L]]], known: Container[L] = ()) -> None:
        self.ready: list[R] = []
        """The rules whose conditions are all settled. It grows, so a loop over it also meets the later ones."""
        self._waiting: dict[L, list[list[Any]]] = {}
        self._known = known
        self.extend(rules)

    def extend(self, rules: Iterable[tuple[R, Iterable[L]]]) -> None:
        """More rules. Those of their conditions that have been settled must be among the known ones by now."""
        known, waiting = self._known, self._waiting
        for rule, conditions in rules:
            counter: list[Any] = [0, rule]
            for literal in conditions:
                if literal not in known:
                    counter[0] += 1
                    waiting.setdefault(literal, []).append(counter)
            if not counter[0]:
                self.ready.append(rule)

    def settle(self, literal: L) -> list[R]:
        """Stop waiting for a literal, and give the rules that this makes ready. A second time, it does nothing."""
        new = []
        for counter in self._waiting.pop(literal, ()):
            counter[0] -= 1
            if not counter[0]:
                new.append(counter[1])
        self.ready += new
        return new

    def is_awaited(self, literal: L) -> bool:
        """Whether the literal is a condition of some rule, and is not settled."""
        return literal in self._waiting


def derive(rules: Iterable[tuple[R, L, Iterable[L]]], known: Container[L] = ()) -> dict[L, R]:
    """What some (rule, head, body) derive, breadth first: each new literal, and the rule that first gave it.

    >>> derive([(7, 2, [1]), (8, 3, [2, 4]), (9, 5, [1, 2])], known={1})
    {2: 7, 5: 9}
    """
    chainer = Chainer([(entry, entry[2]) for entry in rules], known)
    derived: dict[L, R] = {}
    for rule, head, _ in chainer.ready:
        if head not in derived and head not in known:
            derived[head] = rule
            chainer.settle(head)
    return derived
