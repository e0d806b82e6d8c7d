"""The plain facts of one predicate, which are read whole only once that is cheaper than searching the text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from delpasp.language.bulk.statements import FEW_RUNS, SEARCHES, PlainStatements
from delpasp.language.terms import Lit


class PlainFacts(Mapping[Lit, None]):
    """Asking whether it holds a fact searches the text. Iterating, and `len`, read all of it.

    >>> from delpasp.language.source import Source
    >>> facts = PlainFacts(PlainStatements(Source("".join(f"owes(c{n}, {n}).\\n" for n in range(9000)))), "owes")
    >>> facts.search(("owes", "c17", None)), ("owes", "c17", 18) in facts
    ([('owes', 'c17', 17)], False)
    """

    def __init__(self, statements: PlainStatements, name: str) -> None:
        self._statements, self._name = statements, name
        self._rows: dict[Lit, None] | None = None
        self._found: dict[Lit, list[Lit]] = {}

    def search(self, goal: tuple[Any, ...]) -> list[Lit] | None:
        """The facts that fit a goal, which has None for each unknown argument. None says to use `read` instead."""
        if self._rows is not None:
            return None
        if goal not in self._found:
            runs = self._statements.facts[self._name]
            if len(self._found) >= SEARCHES or len(runs) < FEW_RUNS:
                return None
            likely = self._statements.runs_that_may_hold(goal)
            if len(likely) * FEW_RUNS > len(runs):
                return None
            rows = self._statements.read_facts(self._name, likely)
            for place, term in enumerate(goal):
                rows = {row: None for row in rows if len(row) == len(goal) and term in (None, row[place])}
            self._found[goal] = list(rows)
        return self._found[goal]

    @cached_property
    def most(self) -> int:
        """At least the number of facts, found without reading them."""
        count = self._statements.source.text.count
        return sum([count(self._name, *run) for run in self._statements.facts[self._name]])

    def read(self) -> dict[Lit, None]:
        if self._rows is None:
            self._rows = self._statements.read_facts(self._name)
        return self._rows

    def __contains__(self, fact: Any) -> bool:
        if self._rows is not None:
            return fact in self._rows
        found = self.search(fact) if fact[0] == self._name else []
        return fact in (self.read() if found is None else found)

    def __getitem__(self, fact: Lit) -> None:
        if fact not in self:
            raise KeyError(fact)

    def __iter__(self) -> Iterator[Lit]:
        return iter(self.read())

    def __len__(self) -> int:
        return len(self.read())

    def __bool__(self) -> bool:
        return True
