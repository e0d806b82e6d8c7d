"""How a program's predicates depend on each other, as far as grounding needs to know."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Iterator
from typing import TypeVar

from delpasp.knowledge.predicate import Predicate, is_schematic
from delpasp.language.builtins import is_ready
from delpasp.language.clauses import Clause
from delpasp.language.operators import AGGREGATES, BUILT_INS, COMPUTED, EQUAL, IN, IS
from delpasp.language.terms import Lit, Var, is_ground, opened, variables
from delpasp.stackless import reachable

K = TypeVar("K")
V = TypeVar("V", list[Clause], list[tuple[Clause, int]], dict[str, None])


class Outline:
    """Built from the predicates that have strict rules or are not plain, and the names that plain rules assume."""

    def __init__(self, predicates: Iterable[Predicate], assumed: Iterable[str]) -> None:
        self.schematic: list[Clause] = []
        self.strict_rules: list[Clause] = []
        self.assumed = set(assumed)
        """At least the names that occur under `not`."""
        self.feeds: dict[str, dict[str, None]] = {}
        """For each name in the body of a strict rule, the names in the heads of such rules."""
        self.ground_uses: dict[Lit, list[Clause]] = {}
        self.schematic_uses: dict[str, list[tuple[Clause, int]]] = {}
        """Strict rules by the name and the position of a body literal."""
        for predicate in predicates:
            self.schematic += predicate.schematic
            schematic = set(map(id, predicate.schematic))
            for rule in predicate.rules():
                self.assumed.update(literal[0] for literal in rule.assumed)
                if rule.strict:
                    self.strict_rules.append(rule)
                    self._add_uses(rule, id(rule) in schematic)
        self.aggregates = [(rule, one) for rule in self.schematic for one in rule.body if one[0] in AGGREGATES]
        self.counted = self._counted()
        """The names on which an aggregate in a strict rule rests. Π can gain a literal by losing a clause for one."""
        self.open = self._open_places()
        """The argument places that may hold for every term, because a head variable there is not bound."""
        self.compares_unbound = any(map(self._compares_unbound, self.schematic))
        """Whether a strict rule tests a variable that ranges over all terms, so that any new term could fire it."""

    def changed(self, added: Collection[Clause], cut: Collection[Clause]) -> Outline | None:
        """The outline once some rules are added and cut. None if it must be built afresh."""
        if any(rule.strict or is_schematic(rule) for rule in cut):
            return None
        recorded = [rule for rule in added if rule.strict or is_schematic(rule)]
        assumed = {literal[0] for rule in added for literal in rule.assumed} - self.assumed
        if not recorded and not assumed:
            return self
        from copy import copy

        outline = copy(self)
        outline.assumed = self.assumed | assumed
        if not recorded:
            return outline
        for rule in recorded:
            has_aggregate = any(one[0] in AGGREGATES for one in rule.body)
            if has_aggregate or rule.head[0] in self.counted or _new_open_places(rule, self.open):
                return None
        outline.schematic = self.schematic + [rule for rule in recorded if is_schematic(rule)]
        outline.compares_unbound |= any(map(self._compares_unbound, recorded))
        if strict := [rule for rule in recorded if rule.strict]:
            conditions = [literal for rule in strict for literal in rule.body]
            names = [literal[0] for literal in conditions]
            outline.strict_rules = self.strict_rules + strict
            outline.feeds, outline.schematic_uses = _unshared(self.feeds, names), _unshared(self.schematic_uses, names)
            outline.ground_uses = _unshared(self.ground_uses, conditions)
            for rule in strict:
                outline._add_uses(rule, is_schematic(rule))
        return outline

    def _add_uses(self, rule: Clause, schematic: bool) -> None:
        for position, literal in enumerate(rule.body):
            if literal[0] not in COMPUTED:
                self.feeds.setdefault(literal[0], {})[rule.head[0]] = None
                if schematic:
                    self.schematic_uses.setdefault(literal[0], []).append((rule, position))
                else:
                    self.ground_uses.setdefault(literal, []).append(rule)

    def _counted(self) -> set[str]:
        counted = [name for rule, one in self.aggregates if rule.strict for name in (one[0], *names_read([one]))]
        reads: dict[str, list[str]] = {}
        for rule in self.strict_rules if counted else ():
            reads.setdefault(rule.head[0], []).extend(names_read(rule.body))
        return set(reachable(counted, lambda name: reads.get(name, ())))

    def _open_places(self) -> set[tuple[str, int]]:
        places: set[tuple[str, int]] = set()
        pending = self.schematic.copy()
        users: dict[str, list[Clause]] = {}
        for rule in pending:
            for literal in rule.body:
                users.setdefault(literal[0], []).append(rule)
        for rule in pending:
            if new := _new_open_places(rule, places):
                places.update(new)
                pending += users.get(rule.head[0], ())
        return places

    def _compares_unbound(self, rule: Clause) -> bool:
        tests = [literal for literal in rule.body if literal[0] in COMPUTED] if rule.strict else []
        return bool(tests) and not bound_variables(rule.body, self.open).issuperset(variables(*tests))


def _unshared(index: dict[K, V], keys: Iterable[K]) -> dict[K, V]:
    """A copy of an index, in which the entries for these keys may be changed."""
    return index | {key: index[key].copy() for key in keys if key in index}


def _new_open_places(rule: Clause, known: Container[tuple[str, int]]) -> list[tuple[str, int]]:
    bound = bound_variables(rule.body, known)
    places = (
        (rule.head[0], n) for n, t in enumerate(rule.head) if t not in bound and not bound.issuperset(variables(t))
    )
    return [place for place in places if place not in known]


def bound_variables(
    body: Iterable[Lit], open_places: Container[tuple[str, int]], known: Iterable[Var] = ()
) -> set[Var]:
    """The variables to which some conditions give values, with those that are known before."""
    bound, waiting = set(known), []
    for one in body:
        if one[0] in COMPUTED:
            waiting.append(one)
        else:
            bound.update(variables(*[term for n, term in enumerate(one) if n and (one[0], n) not in open_places]))
    while ready := [
        one for one in waiting if (is_ready(one, bound) if one[0] in BUILT_INS else bound >= {*variables(*one[2:])})
    ]:
        bound.update(variables(*ready))
        waiting = [one for one in waiting if one not in ready]
    return bound


def tuple_rule(aggregate: Lit) -> Clause:
    """An aggregate's conditions as a rule, whose head holds the tuple. Its local variables are ordinary ones there."""
    from delpasp.language.aggregates import Aggregate

    parts = Aggregate.of(opened(aggregate))
    return Clause(("", *parts.terms), parts.conditions, parts.absent)


def literals_read(conditions: Iterable[Lit]) -> Iterator[Lit]:
    """The conditions that are no built-ins, with an aggregate's own in its place."""
    for condition in conditions:
        if condition[0] in AGGREGATES:
            from delpasp.language.aggregates import Aggregate

            parts = Aggregate.of(condition)
            yield from literals_read([*parts.conditions, *parts.absent])
        elif condition[0] not in BUILT_INS:
            yield condition


def written_literals(rule: Clause) -> Iterator[Lit]:
    """A rule's literals with each aggregate taken apart, and with ordinary variables for the local ones."""
    for literal in map(opened, rule.literals):
        yield from [literal[:2], *tuple_rule(literal).literals] if literal[0] in AGGREGATES else [literal]


def names_read(conditions: Iterable[Lit]) -> list[str]:
    return [literal[0] for literal in literals_read(conditions)]


def makes_terms(rule: Clause, functions: Container[str]) -> bool:
    """Whether the rule can produce a term that is written nowhere."""
    built = [*rule.head[1:]]
    for name, *terms in rule.body:
        if name == IS or name in AGGREGATES or name in functions:
            return True
        if name == EQUAL or (name == IN and isinstance(terms[1], tuple)):
            built += terms if name == EQUAL else terms[1]
    return any(isinstance(term, tuple) and not is_ground(term) for term in built)
