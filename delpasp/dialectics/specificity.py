"""Generalized specificity, and the variant of it that treats presumptions and assumptions as evidence.

Let G be the strict rules without the facts. A set H of literals *activates* ⟨R, h⟩ if G, R and H derive h. A is at
least as specific as B if every H within A's closure that activates A, and that G alone does not lead to A's claim from,
also activates B. With `flies -< bird` and `~flies -< bird, chicken`, the set {bird} activates the first and not the
second, so the first is not as specific. `encodings/specificity.lp` has clingo look for such a counter-example.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING

from delpasp.dialectics.arguments import Arg
from delpasp.grounding.chaining import derive
from delpasp.grounding.cone import Cone
from delpasp.grounding.memo import Memo

if TYPE_CHECKING:
    from delpasp.asp.problems import Side


def assumption_token(literal: int) -> int:
    """Tokens are negative, and so are never the number of a literal."""
    return -2 * literal - 1


def presumption_token(head: int) -> int:
    return -2 * head - 2


class Specificity:
    """With `tokens`, each `not L` and each empty body stands for a token, which H may contain like a literal."""

    def __init__(self, cone: Cone, tokens: bool) -> None:
        self.cone = cone
        self._tokens = tokens
        self.body: Memo[int, Collection[int]] = Memo(self._body)
        """A rule's body, with its tokens."""
        self.may_derive: Memo[int, bool] = Memo(
            lambda literal: literal >= 0 and cone.grounder.predicates[cone.literals[literal][0]].has_strict_rules
        )
        """Whether G has rules for a literal's predicate."""
        self.strict_rules: Memo[int, list[int]] = Memo(
            lambda literal: (
                [r for r in cone.rules[literal] if cone.strict[r] and cone.body[r]] if self.may_derive[literal] else []
            )
        )
        """The rules of G for a literal."""
        self.activations: Memo[Arg, Activation] = Memo(lambda argument: Activation(self, argument))

    def _body(self, rule: int) -> Collection[int]:
        cone = self.cone
        if not self._tokens or (cone.body[rule] and not cone.assumptions[rule]):
            return cone.body[rule]
        parts = *cone.body[rule], *map(assumption_token, cone.assumptions[rule])
        return parts or [presumption_token(cone.head[rule])]

    def holds(self, a: Arg, b: Arg) -> bool:
        """Whether `a` is at least as specific as `b`."""
        return self.counter_example(a, b) is None

    def counter_example(self, a: Arg, b: Arg) -> Collection[int] | None:
        """A set H that activates `a` and not `b`, if there is one."""
        from delpasp.asp.problems import counter_example

        first, second = self.activations[a], self.activations[b]
        candidates = dict.fromkeys(part for rule in first.fired for part in self.body[rule])
        return counter_example(first.side(first.fired), candidates, second.side(second.reachable_from(candidates)))

    def is_factual(self, argument: Arg) -> bool:
        """Whether G and those of the rules that have no `not` fail to derive the claim, when there are no facts."""
        return not self.activations[argument].follows_from((), assuming=False)


class Activation:
    """The ways in which some defeasible rules and G lead to a claim, with no facts assumed."""

    def __init__(self, specificity: Specificity, argument: Arg) -> None:
        self.cone, self._specificity, self._body = specificity.cone, specificity, specificity.body
        self.claim, self.rules = argument
        self.by_head: dict[int, list[int]] = {}
        for rule in sorted(self.rules):
            self.by_head.setdefault(self.cone.head[rule], []).append(rule)

    def rules_for(self, literal: int) -> list[int]:
        return self.by_head.get(literal, []) + self._specificity.strict_rules[literal]

    def _rules_given(self, literal: int, available: Collection[int]) -> list[int]:
        """At least those of `rules_for` that can fire when only the available literals need no strict rule."""
        cone = self.cone
        found = cone.rules_given(literal, available) if self._specificity.may_derive[literal] else ()
        return self.by_head.get(literal, []) + [rule for rule in found if cone.strict[rule] and cone.body[rule]]

    @cached_property
    def all_rules(self) -> list[int]:
        """The rules that could lead to the claim, nearest first."""
        return self.cone.backward([self.claim], self.rules_for, full=True)

    @cached_property
    def fired(self) -> list[int]:
        """Those that lead to it from the facts."""
        return self._firing(full=True)

    @cached_property
    def upper_rules(self) -> list[int]:
        """The rules that could lead to the claim from what Π derives alone."""
        return self.cone.backward([self.claim], self.rules_for)

    @cached_property
    def evidence(self) -> set[int]:
        """The tokens and the strict truths that the rules rest on directly. They always activate the argument."""
        is_strict_truth = self.cone.is_strict_truth
        parts = set().union(*map(self._body.__getitem__, self._firing(full=False)))
        return {part for part in parts if part < 0 or is_strict_truth[part]}

    def _firing(self, full: bool) -> list[int]:
        """The rules towards the claim that fire in the closure of the argument, as all of its own rules do."""
        rules = self.cone.backward([self.claim], lambda literal: self._rules_given(literal, self.by_head), full)
        if self.rules.issuperset(rules):
            return rules
        derived = self.cone.derive(rules)
        return [rule for rule in rules if all(part in derived for part in self.cone.needs[rule])]

    def reachable_from(self, literals: Collection[int], stop: bool = False) -> list[int]:
        """The rules that could lead from some of the literals to the claim, or with `stop` from all of them."""
        body, may_derive = self._body, self._specificity.may_derive
        available = {*literals, *self.by_head}

        def rules_for(literal: int) -> list[int]:
            return [
                rule
                for rule in ([] if stop and literal in literals else self._rules_given(literal, available))
                if all(part in available or may_derive[part] for part in body[rule])
            ]

        return self.cone.backward([self.claim], rules_for, full=True)

    def follows_from(self, literals: Collection[int], assuming: bool = True) -> bool:
        """Whether the literals activate the argument. Rules that have `not` take part only if `assuming`."""
        cone = self.cone
        rules = (rule for rule in self.reachable_from(literals, stop=True) if assuming or not cone.assumptions[rule])
        derived = derive(((rule, cone.head[rule], self._body[rule]) for rule in rules), literals)
        return self.claim in literals or self.claim in derived

    def side(self, rules: list[int]) -> Side:
        """Some of the rules, as the encoding wants them."""
        head, strict = self.cone.head, self.cone.strict
        steps = [(rule, head[rule], self._body[rule]) for rule in rules]
        return self.claim, [step for step in steps if not strict[step[0]]], [step for step in steps if strict[step[0]]]
