"""Which of many arguments for one claim are at least as specific as another argument B, worked out for all at once.

A set H fails to activate B if it misses a *failure* of B: a set of literals that holds B's claim, and a part of the
body of every rule for one of its members. For `q -< m, b` with `m -< a`, the failures are {q, m, a} and {q, b}. So A is
not as specific as B exactly if A *survives* the cut of some failure: its claim still follows from the rest of its
closure. The cut also takes in a failure of the strict rules for A's claim, so that H does not activate A trivially.

Each step treats all the A's together, as a bit set.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.specificity import Activation, Specificity
from delpasp.search.bitsets import index

STEPS_PER_PAIR = 100
"""Leaving one pair to clingo costs about as much as so many steps in the search for failures."""

SharedRule = tuple[int, Collection[int], int]
"""A rule's head and body, and the arguments for which it counts."""


class Cuts:
    def __init__(self, arguments: Sequence[Arg], specificity: Specificity) -> None:
        self._specificity, self._claim, self._cone = specificity, arguments[0].claim, specificity.cone
        activations = [specificity.activations[argument] for argument in arguments]
        self._resting_on = index(activation.evidence for activation in activations)
        self._users = index(activation.fired for activation in activations)
        self._steps: dict[int, list[SharedRule]] = {}
        for rule, users in self._users.items():
            head = self._cone.head[rule]
            self._steps.setdefault(head, []).append((head, specificity.body[rule], users))
        self._needing = index(map(self._leaves, activations))
        """For a fact or a token, the arguments whose last step cannot do without it, and so do not survive its cut."""

    def _leaves(self, activation: Activation) -> set[int]:
        body, head = self._specificity.body, self._cone.head
        first, *others = (set(body[rule]) for rule in activation.fired if head[rule] == self._claim)
        return {part for part in first.intersection(*others) if part not in self._steps}

    def as_specific(self, b: Arg, wanted: int) -> tuple[int, bool]:
        """The wanted arguments that have no counter-example against `b`, and whether every failure was tried."""
        specificity, cone = self._specificity, self._cone
        body, activation = specificity.body, specificity.activations[b]
        # For most arguments, their own evidence is a counter-example.
        steps = [(cone.head[rule], body[rule], wanted) for rule in reversed(activation.all_rules)]
        wanted &= _derived(steps, self._resting_on).get(b.claim, 0)
        if 5 * STEPS_PER_PAIR * wanted.bit_count() < len(self._users):  # A step would look at too many rules.
            return wanted, not wanted
        foreign = self._foreign(b, wanted)
        pending = [(frozenset([b.claim]), frozenset([self._claim]), activation.rules_for(b.claim), False)]
        for _ in range(STEPS_PER_PAIR * wanted.bit_count()):
            if not (pending and wanted):
                break
            failure, extra, rules, is_trivial = pending.pop()
            survivors = self._survivors(failure, extra, foreign, wanted)
            if not survivors:
                continue
            cut = failure | extra if is_trivial else failure
            rules = sorted((rule for rule in rules if cut.isdisjoint(body[rule])), key=cone.strict.__getitem__)
            if not rules and is_trivial:
                wanted &= ~survivors
            elif not rules:
                pending.append((failure, extra, specificity.strict_rules[self._claim], True))
            elif is_trivial:
                strict = specificity.strict_rules
                pending += [(failure, extra | {part}, rules[1:] + strict[part], True) for part in body[rules[0]]]
            else:
                parts = (part for part in body[rules[0]] if survivors & ~self._needing.get(part, 0))
                pending += [(failure | {part}, extra, rules[1:] + activation.rules_for(part), False) for part in parts]
        return wanted, not (pending and wanted)

    def _foreign(self, b: Arg, wanted: int) -> dict[int, int]:
        """For a literal, the arguments that derive it with some rule that `b` lacks. The others fail where `b` does."""
        cone = self._cone
        own: dict[int, int] = {}
        through: list[SharedRule] = []
        for rule, users in reversed(self._users.items()):
            if users := users & wanted:
                head = cone.head[rule]
                if cone.strict[rule] or rule in b.rules:
                    through += [(head, (part,), users) for part in cone.body[rule] if part in self._steps]
                else:
                    own[head] = own.get(head, 0) | users
        return _derived(through, own)

    def _survivors(
        self, failure: frozenset[int], extra: frozenset[int], foreign: Mapping[int, int], wanted: int
    ) -> int:
        """Those that may survive any cut that completes this one. Only paths down from the claim matter."""
        cut, found, steps = failure | extra, [self._claim], []
        for literal in found:
            allowed = foreign.get(literal, 0) if literal in failure else wanted
            for head, body, users in self._steps.get(literal, ()) if allowed & wanted else ():
                if users := users & allowed & wanted:
                    below = cut.intersection(body)
                    steps.append((head, below, users))
                    found += below.difference(found)
        return _derived(steps[::-1], {}).get(self._claim, 0)


def _derived(steps: Sequence[SharedRule], given: Mapping[int, int]) -> dict[int, int]:
    """For each literal, the arguments for which it is given or follows. It is quickest if bodies come before heads."""
    derived, is_growing = dict(given), True
    while is_growing:
        is_growing = False
        for head, body, bits in steps:
            for part in body:
                bits &= derived.get(part, 0)
            if bits & ~derived.get(head, 0):
                derived[head] = derived.get(head, 0) | bits
                is_growing = True
    return derived
