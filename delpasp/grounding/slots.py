"""Where each constant and variable of a rule stands in the rows of its join, and how literals are built from those."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import itemgetter

from delpasp.grounding.steps import Filter, FromRow, JoinRow, nothing
from delpasp.language.operators import COMPUTED
from delpasp.language.terms import Binding, Lit, Term, Var, check_size, has_locals, is_ground, match, variables


class Slots(dict[Term, int]):
    """It starts with the constants of some literals, and gains a variable once a step of the plan gives it a value."""

    def __init__(self, literals: Iterable[Lit]) -> None:
        # Local variables with different names can be equal, so they may not share a slot.
        parts = (part for literal in literals for part in literal if is_ground(part) and not has_locals((part,)))
        self.constants = tuple(dict.fromkeys([None, *parts]))
        self.update((constant, n) for n, constant in enumerate(self.constants))
        self.width = len(self.constants)
        """How long a row is after the steps so far."""

    def unbound(self, *terms: Term) -> list[Var]:
        return [var for var in variables(*terms) if var not in self]

    def bind(self, variable: Var) -> None:
        """Give a variable the next slot."""
        self[variable] = self.width
        self.width += 1

    def is_linked(self, goal: Lit) -> bool:
        return any(var in self for var in variables(goal))

    def known(self) -> dict[Var, int]:
        return {var: slot for var, slot in self.items() if type(var) is Var}

    def receive(self, pattern: Lit, places: Iterable[int]) -> Filter | None:
        """Give slots to the variables of a literal that is appended to the row, and say how to check the rest."""
        offset, self.width = self.width, self.width + len(pattern)
        checks: list[tuple[Term, int]] = []
        for n in places:
            if type(pattern[n]) is Var and pattern[n] not in self:
                self[pattern[n]] = offset + n
            else:
                checks.append((pattern[n], offset + n))
        if not checks:
            return None
        known = [(var, self[var]) for var in variables(*(t for t, _ in checks)) if var in self]
        new = self.unbound(*(term for term, _ in checks))
        for var in new:
            self.bind(var)

        def accept(row: JoinRow) -> JoinRow | None:
            binding: Binding = {var: row[slot] for var, slot in known}
            for term, slot in checks:
                if not match(term, row[slot], binding):
                    return None
            return (*row, *[binding[var] for var in new])

        return accept

    def builder(self, literal: Lit) -> FromRow:
        if is_ground(literal):
            return lambda _: literal
        if all(part in self for part in literal):
            return itemgetter(*(self[part] for part in literal))
        build = self.substituter(literal)
        return build if literal[0] in COMPUTED else lambda row: check_size(build(row))

    def substituter(self, term: Term) -> FromRow:
        """Variables that have no value yet stay as they are."""
        if type(term) is Var and term in self:
            return itemgetter(self[term])
        if not is_pattern(term):
            return lambda _: term
        return _all_of([self.substituter(part) for part in term])

    def each(self, literals: Sequence[Lit]) -> FromRow:
        return _all_of([self.builder(literal) for literal in literals])


def _all_of(builders: Sequence[FromRow]) -> FromRow:
    match builders:
        case []:
            return nothing
        case [only]:
            return lambda row: (only(row),)
        case [first, second]:
            return lambda row: (first(row), second(row))
        case [first, second, third]:
            return lambda row: (first(row), second(row), third(row))
    return lambda row: tuple([build(row) for build in builders])


def is_pattern(term: Term) -> bool:
    """Whether it is a compound term with a variable inside."""
    return isinstance(term, tuple) and not is_ground(term)
