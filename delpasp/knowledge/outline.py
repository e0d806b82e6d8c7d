"""How a program's predicates depend on each other, as far as grounding needs to know."""

from __future__ import annotations

from collections.abc import Iterable

from delpasp.knowledge.predicate import Predicate
from delpasp.language.clauses import Clause
from delpasp.language.terms import BUILT_INS, Lit, Var, variables


class Outline:
    """Built from the predicates that have strict rules or are not plain, and the names that plain rules assume."""

    def __init__(self, predicates: Iterable[Predicate], assumed: Iterable[str]) -> None:
        self.schematic: list[Clause] = []
        self.strict_rules: list[Clause] = []
        self.assumed = set(assumed)
        """The names that occur under `not`."""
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
        self.open = self._open_places()
        self.compares_unbound = any(map(self._compares_unbound, self.schematic))
        """Whether a strict rule tests a variable that ranges over all terms, so that any new term could fire it."""

    def _add_uses(self, rule: Clause, schematic: bool) -> None:
        for position, literal in enumerate(rule.body):
            if literal[0] not in BUILT_INS:
                self.feeds.setdefault(literal[0], {})[rule.head[0]] = None
                if schematic:
                    self.schematic_uses.setdefault(literal[0], []).append((rule, position))
                else:
                    self.ground_uses.setdefault(literal, []).append(rule)

    def _open_places(self) -> set[tuple[str, int]]:
        """The argument places that may hold for every term, because a head variable there is not bound."""
        places: set[tuple[str, int]] = set()
        size = -1
        while size < len(places):
            size = len(places)
            for rule in self.schematic:
                bound = _bound(rule, places)
                places.update((rule.head[0], n) for n, t in enumerate(rule.head) if not bound.issuperset(variables(t)))
        return places

    def _compares_unbound(self, rule: Clause) -> bool:
        tests = [literal for literal in rule.body if literal[0] in BUILT_INS]
        return rule.strict and bool(tests) and not _bound(rule, self.open).issuperset(variables(*tests))


def _bound(rule: Clause, open_places: set[tuple[str, int]]) -> set[Var]:
    """The variables to which the body gives values."""
    literals = [literal for literal in rule.body if literal[0] not in BUILT_INS]
    bound = set(variables(*(t for one in literals for n, t in enumerate(one) if (one[0], n) not in open_places)))
    flows = [(literal[2], literal[1]) for literal in rule.body if literal[0] in ("is", "=")]
    flows += [literal[1:] for literal in rule.body if literal[0] == "="]
    for source, target in flows * len(flows):
        if bound.issuperset(variables(source)):
            bound.update(variables(target))
    return bound
