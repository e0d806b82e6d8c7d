"""Answers to many queries about a program that may change between them. Work is kept for as long as it is valid."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from itertools import product
from typing import NamedTuple

from delpasp import stats
from delpasp.dialectics.answers import Answer
from delpasp.dialectics.criteria import Criterion
from delpasp.engine.footprints import Footprints
from delpasp.engine.shapes import Shapes
from delpasp.grounding.reads import ReadLog
from delpasp.knowledge.program import Program
from delpasp.language.terms import Lit, complement, in_order, is_ground
from delpasp.search.arena import Arena, Criteria

__all__ = ["STORED_FACT", "Answer", "AnswerCache", "Criteria", "Criterion", "Finding"]

_MAX_KEPT = 500_000
"""About so many literals are kept from earlier queries, or twice as many as the largest query needed."""
_ARGUMENT_WEIGHT = 20
"""What is kept about one argument takes the memory of about so many literals."""
_MAX_SHAPES = 50_000
"""A policy has some hundreds of shapes. With this many, they are not recurring, and more would only take memory."""
_MAX_ARITY = 10
"""A changed fact is looked up under each of its 2^arity goals. Beyond this, starting afresh is quicker."""


class Finding(NamedTuple):
    answer: Answer
    is_argued: bool
    """Whether there is an argument for the literal or against it."""


STORED_FACT = Finding(Answer.YES, True)


class AnswerCache:
    """Answers for the latest version of a program. A changed fact makes stale only the answers that read it."""

    def __init__(self, program: Program, criteria: Criteria = None) -> None:
        self.program = program
        self.criteria = criteria
        self._shapes = Shapes(criteria)
        self._by_shape: dict[Hashable, Finding] = {}
        self._largest = self._tables = 0
        self._forget_everything()

    def _forget_everything(self) -> None:
        self._findings: dict[Lit, tuple[Finding, int]] = {}
        self._footprints = Footprints()
        self._reads = ReadLog()
        self._shapes.hubs.clear()
        self._kept = 0
        self._arena: Arena | None = None

    def change(self, program: Program, facts: Collection[Lit] | None) -> None:
        """Move to a new version, which differs in these ground facts, or in anything at all if there are none."""
        self.program = program
        if facts is None:
            self._shapes, self._by_shape = Shapes(self.criteria), {}
        reads = self._reads
        if facts is None or reads.is_everything or any(f[0] in reads.absent or len(f) > _MAX_ARITY for f in facts):
            self._forget_everything()
        elif self._footprints.touch(goal for f in facts for goal in product(f[:1], *((t, None) for t in f[1:]))):
            self._arena = None
        elif self._arena:
            self._arena.cone.grounder.move_to(program, {fact[0] for fact in facts})

    def finding(self, literal: Lit) -> Finding:
        """The answer to a ground query."""
        known = self._findings.get(literal)
        if known and self._footprints.is_fresh(known[1]):
            stats.counts["cached answers"] += 1
            return known[0]
        arena = self._start(literal)
        try:
            finding, is_costly = self._find(arena, literal)
        except BaseException:
            self._arena = None
            raise
        query = self._finish(arena, is_costly)
        if query is not None and finding.is_argued:
            self._findings[literal] = finding, query
        return finding

    def _find(self, arena: Arena, literal: Lit) -> tuple[Finding, bool]:
        grounder = arena.cone.grounder
        if grounder.is_fact(literal):
            return STORED_FACT, False
        if not is_ground(literal):  # A listing keeps a variable where a built-in failed, and this raises that error.
            list(grounder.derivable(literal))
            return Finding(Answer.UNDECIDED, False), True
        shape = self._shapes.of(grounder, literal)
        finding = self._by_shape.get(shape)
        if finding:
            stats.counts["cached answers"] += 1
            return finding, False
        answer = arena.answer(literal)
        finding = Finding(answer, answer in (Answer.YES, Answer.NO) or arena.is_argued(arena.cone.number(literal)))
        if shape is not None and answer is not Answer.UNKNOWN and len(self._by_shape) < _MAX_SHAPES:
            self._by_shape[shape] = finding
        return finding, True

    def instances(self, pattern: Lit) -> list[Lit]:
        """The instances of a literal that could have an argument for or against them, in a fixed order."""
        arena = self._start(pattern)
        grounder = arena.cone.grounder
        try:
            found = dict.fromkeys(grounder.candidates(pattern))
            found.update(dict.fromkeys(map(complement, grounder.candidates(complement(pattern)))))
        except BaseException:
            self._arena = None
            raise
        if grounder.size + len(self._reads) < _MAX_KEPT // 4:
            self._finish(arena, is_costly=False)
        else:
            self._arena = None
        return in_order(found)

    def _start(self, query: Lit) -> Arena:
        """The arena to use. Once unbound variables have ranged over one query's own terms, it suits no other's."""
        if not (self._arena and self._arena.cone.grounder.start_query(query[1:])):
            self._reads.take()
            self._arena, self._tables = Arena(self.program, self.criteria, query[1:], self._reads), 0
        return self._arena

    def _finish(self, arena: Arena, is_costly: bool) -> int | None:
        """Record what the query read, if it left anything behind that a later change could make wrong."""
        read, tables = self._reads.take(), arena.cone.grounder.table_count
        query = None
        if is_costly or tables != self._tables:
            query = self._footprints.record(read)
            kept = len(self._footprints) + _ARGUMENT_WEIGHT * len(arena.pools.closures)
            self._largest, self._kept, self._tables = max(self._largest, kept - self._kept), kept, tables
            if kept > _MAX_KEPT + 2 * self._largest:
                self._forget_everything()
                query = None
        return query
