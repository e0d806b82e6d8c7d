"""What all the parts of one grounder share: the program, the log of reads, and the count of work done."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from delpasp.errors import LimitError
from delpasp.grounding.catalogue import catalogue_of
from delpasp.grounding.memo import Memo
from delpasp.grounding.reads import ReadLog
from delpasp.knowledge.facts import Goal
from delpasp.knowledge.predicate import Predicate
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.source import place_of
from delpasp.language.terms import Lit, Term
from delpasp.limits import MAX_CONE, check_time


class Context:
    def __init__(self, program: Program, universe: Callable[[], Collection[Term]], reads: ReadLog) -> None:
        self.program = program
        self.universe = universe
        self.reads = reads
        self.predicates: Memo[str, Predicate] = Memo(program.predicate)
        self.catalogue = catalogue_of(program)
        self.totals: dict[Goal, Collection[Lit]] = {}
        """The literals that hold, for each aggregate that has been asked about."""
        self.tabled = 0
        """How many goals have been given a table."""
        self.size = 0
        """The rules and answers found for the present query."""
        self._limit = MAX_CONE

    def move_to(self, program: Program, names: Iterable[str]) -> None:
        self.program, self.predicates.compute = program, program.predicate
        for name in names:
            self.predicates.pop(name, None)

    def check(self, rule: Clause | None) -> None:
        """Look at the time and the size of the cone. The program is measured only once MAX_CONE is used up."""
        check_time()
        self.reads.trim()
        if self.size > self._limit == MAX_CONE:
            blocks = (block.size for predicate in self.program.predicates() for block in predicate.blocks)
            rules = (predicate.ground for predicate in self.program.predicates())
            self._limit += 1 + 4 * (sum(blocks) + sum(map(len, rules)))
        if self.size > self._limit:
            where = f", most recently from `{rule}`" if rule else ""
            message = f"the query needs more than {self._limit - 1:,} ground rules and answers{where}; narrow it"
            raise LimitError(message, place_of(rule.span) if rule else None)
