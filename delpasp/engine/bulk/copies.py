"""Keeping one of several instances of a rule whose disputes are copies of each other.

    hide(P) -< report(P, U), reliable(U).      reliable(U) -< karma(U).      ~reliable(U) -< karma(U), warned(U).

A post with five reports has five disputes about `reliable`, but at most two different ones. What can be reached only
through an instance is *private* to it. Instances are copies if their private parts are the same up to renaming, and
meet the rest of the dispute at facts alone. An argument uses at most one copy, and is attacked in it only by that
copy's own rules. The rule must not be read whole, which means that specificity never tells two of its instances apart.

So each line maps to a line with one copy, unless that repeats an argument or makes a side incoherent, where the real
line would use another copy. `miniatures.may_differ` looks for both.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable

from delpasp.engine.bulk.walk import GroundRule, Shape
from delpasp.engine.dispute import Condition

_RISKS = Condition.REPEATS, Condition.DISCORDANT


def without_copies(shape: Shape) -> Shape | None:
    """None if it has no copies."""
    counts = Counter((step.rule, step.head) for step in shape.steps if not (step.is_whole or step.is_strict))
    if not any(count > 1 for count in counts.values()):
        return None
    links = _StepsByLiteral(shape)
    firsts: dict[Hashable, list[GroundRule]] = {}
    copies: set[int] = set()
    merged: set[int] = set()
    for step in shape.steps:
        if counts[step.rule, step.head] > 1 and (found := links.form(step)):
            first = firsts.setdefault(*found)
            if first[0] is not step:
                copies.add(id(step))
                merged.update(map(id, first))
    return links.renumbered(copies, merged) if copies else None


class _StepsByLiteral:
    def __init__(self, shape: Shape) -> None:
        self._shape, self._facts = shape, set(shape.facts)
        self._opposites = dict(shape.complements) | {second: first for first, second in shape.complements}
        self._rules: dict[int, list[GroundRule]] = {}
        self._uses: dict[int, list[int]] = {}
        for step in shape.steps:
            self._rules.setdefault(step.head, []).append(step)
            for literal in step.body if step.is_strict else ():
                if literal not in self._facts:
                    self._uses.setdefault(literal, []).append(step.head)

    def _reached(self, start: Iterable[int], skipped: set[int], known: Iterable[int] = ()) -> dict[int, int]:
        """A number for each literal, in the order of meeting them. `skipped` has the identities of steps."""
        pending, barred = list(start), set(known)
        numbers: dict[int, int] = {}
        for literal in pending:
            if literal not in numbers and literal not in barred:
                numbers[literal] = len(numbers)
                pending += self._uses.get(literal, ())
                pending += [self._opposites[literal]] if literal in self._opposites else ()
                for step in self._rules.get(literal, ()):
                    pending += () if id(step) in skipped else step.body + step.assumed
        return numbers

    def form(self, step: GroundRule) -> tuple[Hashable, list[GroundRule]] | None:
        """What copies have in common, and the step with its private ones. None if those need more than facts."""
        shared = self._reached([0, 1], {id(step)})
        private = self._reached(step.body + step.assumed, set(), shared)
        below = [one for literal in private for one in self._rules.get(literal, ())]
        needs = (literal for one in below for literal in one.body + one.assumed if literal in shared)
        if step.head in private or any(literal in self._rules and literal not in self._facts for literal in needs):
            return None
        names = {literal: ~number for literal, number in private.items()}
        outline = [(one in self._facts, names.get(self._opposites.get(one, 0))) for one in private]
        return (*outline, *(_renamed(one, names) for one in (step, *below))), [step, *below]

    def renumbered(self, skipped: set[int], merged: set[int]) -> Shape:
        numbers = self._reached([0, 1], skipped)
        steps = [step for literal in numbers for step in self._rules.get(literal, ()) if id(step) not in skipped]
        steps = [step._replace(risks=_RISKS) if id(step) in merged else step for step in steps]
        pairs = [(number, numbers[self._opposites[one]]) for one, number in numbers.items() if one in self._opposites]
        facts = [number for literal, number in numbers.items() if literal in self._facts]
        complements = tuple(pair for pair in pairs if pair[0] > pair[1])
        return Shape(tuple(facts), complements, tuple(_renamed(step, numbers) for step in steps))


def _renamed(step: GroundRule, names: dict[int, int]) -> GroundRule:
    body, assumed = (tuple([names.get(one, one) for one in part]) for part in (step.body, step.assumed))
    return step._replace(head=names.get(step.head, step.head), body=body, assumed=assumed)
