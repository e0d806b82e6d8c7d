"""The comparisons by specificity that an argument's own evidence decides, with no call to clingo.

Take `p -< a` and `~p -< a, b`. The evidence {a} of the first does not activate the second, so it is a counter-example
already. The other way round, any set that activates the second must fire its one rule, whose body activates the first,
so there is no counter-example.
"""

from __future__ import annotations

from collections.abc import Collection

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.specificity import Specificity
from delpasp.grounding.cone import Cone
from delpasp.grounding.memo import Memo


class EvidenceFirst(Specificity):
    def __init__(self, cone: Cone, tokens: bool) -> None:
        super().__init__(cone, tokens)
        self._steps: Memo[Arg, set[int] | None] = Memo(self._only_steps)

    def counter_example(self, a: Arg, b: Arg) -> Collection[int] | None:
        evidence = self.activations[a].evidence
        if not self.activates(evidence, b):
            return evidence
        return None if self._refines(a, b) else super().counter_example(a, b)

    def activates(self, literals: Collection[int], argument: Arg) -> bool:
        steps, activation = self._steps[argument], self.activations[argument]
        if steps is not None and steps.isdisjoint(literals):
            return activation.evidence.issubset(literals)
        return activation.follows_from(literals)

    def _only_steps(self, argument: Arg) -> set[int] | None:
        """The literals between the evidence and the claim, if there is just one way and the evidence is all facts."""
        cone, activation = self.cone, self.activations[argument]
        rules = activation.upper_rules if len(activation.rules_for(argument.claim)) == 1 else []
        heads = {cone.head[rule] for rule in rules}
        is_single = 0 < len(heads) == len(rules) and all(heads.issuperset(cone.needs[rule]) for rule in rules)
        return heads if is_single and not any(map(self.may_derive.__getitem__, activation.evidence)) else None

    def _refines(self, a: Arg, b: Arg) -> bool:
        """Whether the one rule of `a` that `b` lacks must fire, and its body activates `b`."""
        if len(a.rules) > len(b.rules) + 1 or len(own := a.rules - b.rules) != 1:
            return False
        (rule,) = own
        must_fire = len(a.rules) == 1 or self.activations[a].rules_for(a.claim) == [rule]
        return must_fire and self.activates(set(self.body[rule]), b)
