"""A program's rules by predicate, and how the predicates depend on each other."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice

from delpasp.engine.bulk.patterns import fits_any
from delpasp.engine.bulk.unsupported import Unsupported
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.operators import COMPUTED, EQUAL
from delpasp.language.terms import Lit, Var, opposite, substitute, unify
from delpasp.stackless import reachable

Name = tuple[str, int]
"""A signed name, and its arity."""

_MOST_RULES = 2000
"""Rules are compared in pairs here. A program with more than this is no policy over tables."""


def name_of(literal: Lit) -> Name:
    return literal[0], len(literal) - 1


def opposite_of(name: Name) -> Name:
    return opposite(name[0]), name[1]


def pattern_for(name: Name) -> Lit:
    return name[0], *(Var(f"X{place}") for place in range(name[1]))


@dataclass(frozen=True, eq=False)
class Rule:
    """A written clause with its equations solved."""

    written: Clause
    head: Lit
    body: tuple[Lit, ...]
    assumed: tuple[Lit, ...]
    strict: bool
    barred: tuple[Lit, ...] = ()
    """An instance for which one of these holds is left out; see `layers`."""


def may_coincide(first: Rule, second: Rule) -> bool:
    """Whether one ground rule might be an instance of both."""
    sides = [([first.head], [second.head]), (first.body, second.body), (first.assumed, second.assumed)]
    return first.strict == second.strict and all(
        fits_any(literal, other) for pair in sides for one, other in (pair, pair[::-1]) for literal in one
    )


def _rules_of(program: Program) -> Iterator[Rule]:
    clauses = list(islice(program.rules(), _MOST_RULES + 1))
    if len(clauses) > _MOST_RULES:
        raise Unsupported("the program has too many rules")
    for clause in dict.fromkeys(clauses):
        if (equal := unify(literal[1:] for literal in clause.body if literal[0] == EQUAL)) is not None:
            head, body, assumed = substitute((clause.head, clause.body, clause.assumed), equal)
            yield Rule(clause, head, tuple(dict.fromkeys(body)), assumed, clause.strict)


class RuleSet:
    """A name is *settled* if no defeasible rule feeds it, so that all its literals are strict truths."""

    def __init__(self, program: Program, rules: Iterable[Rule] | None = None, unopposed: Iterable[Name] = ()) -> None:
        self.program = program
        self.all = list(_rules_of(program) if rules is None else rules)
        self.unopposed = frozenset(unopposed)
        """Names whose opposites are known to defeat none of their arguments."""
        self._by_head: dict[Name, list[Rule]] = {}
        for rule in self.all:
            self._by_head.setdefault(name_of(rule.head), []).append(rule)
        self.beneath = cache(self._beneath)
        self.is_settled = cache(self._is_settled)
        self.uses = cache(self._uses)
        self.with_rules_beneath = cache(self._with_rules_beneath)

    def rules(self, *names: Name) -> list[Rule]:
        return [rule for name in names for rule in self._by_head.get(name, ())]

    def is_supplied(self, name: Name) -> bool:
        predicate = self.program.predicate(name[0])
        return name in self._by_head or bool(predicate.blocks or predicate.function)

    def is_computed(self, literal: Lit) -> bool:
        return literal[0] in COMPUTED or literal[0] in self.program.functions

    def _conditions(self, name: Name) -> Iterator[Name]:
        return (name_of(one) for rule in self.rules(name) for one in rule.body if one[0] not in COMPUTED)

    def _beneath(self, name: Name) -> dict[Name, None]:
        """The names that the rules for this one need, at any depth."""
        return dict.fromkeys(reachable(self._conditions(name), self._conditions))

    def _is_settled(self, name: Name) -> bool:
        return all(rule.strict for rule in self.rules(name, *self.beneath(name)))

    def circle(self, name: Name) -> tuple[Name, ...]:
        """The names that it is recursive with, itself included, or none."""
        return tuple(sorted(other for other in self.beneath(name) if name in self.beneath(other)))

    def unsettled(self, literals: Iterable[Lit]) -> list[Name]:
        return [name for name in map(name_of, literals) if not self.is_settled(name)]

    def unsettled_beneath(self, rule: Rule) -> list[Name]:
        names = dict.fromkeys(one for name in self.unsettled(rule.body) for one in (name, *self.beneath(name)))
        return [name for name in names if not self.is_settled(name)]

    @cached_property
    def _clashing(self) -> dict[Name, None]:
        """The unsettled names from which strict rules, or none, lead to one that has both signs."""
        two_signed = [name for name in self._by_head if self.is_supplied(opposite_of(name))]
        return dict.fromkeys(
            reachable(
                two_signed,
                lambda name: (one for rule in self.rules(name) if rule.strict for one in self.unsettled(rule.body)),
            )
        )

    def _uses(self, name: Name) -> list[Rule]:
        """The strict rules that lead from an unsettled name towards a possible conflict."""
        return [rule for rule in self.rules(*self._clashing) if rule.strict and name in self.unsettled(rule.body)]

    def has_strict_steps(self, name: Name) -> bool:
        """Whether a strict rule can derive it from what is only defeasibly so."""
        return any(rule.strict and self.unsettled(rule.body) for rule in self.rules(name))

    def is_entangled(self, name: Name) -> bool:
        """Whether strict rules can make one of its literals disagree with more than its own complement."""
        return bool(self.uses(name)) or (name in self._clashing and self.has_strict_steps(name))

    def dispute(self, *names: Name) -> dict[Name, None]:
        """Every unsettled name that can take part in a dispute about these."""

        def step(name: Name) -> Iterator[Name]:
            if not self.is_settled(opposite_of(name)):
                yield opposite_of(name)
            for rule in self.rules(name):
                yield from self.unsettled([*rule.body, *rule.assumed])
            yield from (name_of(rule.head) for rule in self.uses(name))

        return {name: None for name in reachable(names, step) if not self.is_settled(name)}

    def reach(self, name: Name) -> dict[Name, None]:
        """Every name that the rules of its dispute need or assume, at any depth."""

        def step(one: Name) -> Iterator[Name]:
            return (name_of(literal) for rule in self.rules(one) for literal in (*rule.body, *rule.assumed))

        return dict.fromkeys(reachable([name, opposite_of(name), *self.dispute(name, opposite_of(name))], step))

    def quiet(self, disputed: Iterable[Name]) -> set[Name]:
        """Those names of a dispute whose arguments can neither attack nor be attacked, at any point."""
        names = list(disputed)
        loud = {name for rule in self.rules(*names) for name in self.unsettled(rule.assumed)}
        for name in names:
            is_opposed = self.is_supplied(opposite_of(name)) and name not in self.unopposed
            if is_opposed or self.uses(name) or any(self.unsettled(rule.assumed) for rule in self.rules(name)):
                loud.add(name)
        return {name for name in names if name not in loud and loud.isdisjoint(self.beneath(name))}

    def outranks(self, higher: Iterable[Rule], lower: Iterable[Rule]) -> bool:
        """Whether one of the first outranks one of the second."""
        priorities = self.program.settings.priorities
        above, below = ([priorities.ranks.get(rule.written) for rule in rules] for rules in (higher, lower))
        outranked = priorities.below([rank for rank in above if rank is not None])
        return not outranked.isdisjoint([rank for rank in below if rank is not None])

    def _with_rules_beneath(self, rule: Rule) -> list[Rule]:
        """The rules of which an argument that ends in this one can hold an instance, down to the settled names."""
        alike = [other for other in self.rules(name_of(rule.head)) if may_coincide(rule, other)]
        return list(dict.fromkeys([rule, *alike, *self.rules(*self.unsettled_beneath(rule))]))

    def overrides(self, rule: Rule, other: Rule) -> bool:
        """Whether by priority every argument that ends in the one rule beats every argument that ends in the other."""
        return self.outranks([rule], [other]) and not self.outranks(*map(self.with_rules_beneath, (other, rule)))
