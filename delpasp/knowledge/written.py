"""A program's text, from which each predicate is read when it is first needed."""

from __future__ import annotations

from collections.abc import Iterable

from delpasp.knowledge.facts import Block
from delpasp.knowledge.predicate import NOTHING, Predicate
from delpasp.language.bulk import Shelf
from delpasp.language.clauses import Clause
from delpasp.language.directives import Directive, Prefer, Statement
from delpasp.language.source import Span


class Written:
    """The statements of one source. All versions of a program share it."""

    def __init__(self, shelf: Shelf, statements: Iterable[tuple[Statement, Span]]) -> None:
        self.shelf = shelf
        self.source = shelf.source
        self.parsed: dict[str, list[Clause]] = {}
        """The clauses that are not plain, by the names in their heads."""
        self.directives: list[tuple[Directive, Span]] = []
        self._read: dict[str, Predicate] = {}
        for statement, span in statements:
            if isinstance(statement, Clause):
                self.parsed.setdefault(statement.head[0], []).append(statement)
            else:
                self.directives.append((statement, span))

    def __contains__(self, name: str) -> bool:
        return name in self.shelf.rules or name in self.shelf.facts or name in self.parsed

    def predicate(self, name: str) -> Predicate:
        predicate = self._read.get(name)
        if predicate is None:
            if name not in self:
                return NOTHING
            predicate = Predicate()
            if name in self.shelf.facts:
                predicate.blocks = (Block(self.shelf.read_facts(name)),)
            if name in self.shelf.rules:
                predicate.set_rules(self.shelf.read_rules(name))
            if name in self.parsed:
                predicate = predicate.with_clauses(self.parsed[name])
            self._read[name] = predicate
        return predicate

    def spans(self, statement: Statement) -> list[Span]:
        """Every place where the statement stands, or for a `#prefer` one about the same pair."""
        if isinstance(statement, Prefer):
            return [span for one, span in self.directives if isinstance(one, Prefer) and one.pair == statement.pair]
        if not isinstance(statement, Clause):
            return [span for one, span in self.directives if one == statement]
        if statement.is_ground_fact:
            parsed = self.parsed.get(statement.head[0], ())
            found = [clause for clause in parsed if clause.head == statement.head and clause.is_fact]
            return self.shelf.find_fact(statement.head) + [clause.span for clause in found if clause.span]
        return [rule.span for rule in self.predicate(statement.head[0]).written(statement) if rule.span]
