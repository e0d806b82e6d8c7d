"""Questions about conditions that the query itself may never have tried."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from delpasp.engine.dispute import Dispute
from delpasp.errors import LimitError, ProgramError
from delpasp.grounding.conditions import next_condition
from delpasp.knowledge.program import Program
from delpasp.language.aggregates import Aggregate
from delpasp.language.builtins import Undefined, solve
from delpasp.language.clauses import Argument, Clause
from delpasp.language.operators import AGGREGATES, BUILT_INS, COMPUTED
from delpasp.language.spelling import Literal
from delpasp.language.terms import Lit, opened, substitute, unify
from delpasp.limits import check_time

MAX_ROWS = 200
"""So many of the facts behind an aggregate are listed. A reader checks a dozen receipts, and not a million."""


class Probe:
    """A condition that raises an error does not hold here, since the answer was found without it."""

    def __init__(self, dispute: Dispute) -> None:
        self.dispute, self.program = dispute, dispute.program
        self.errors = 0

    @classmethod
    def about(cls, program: Program, query: Lit) -> Probe:
        return cls(Dispute(program, None, query[1:]))

    def solutions(self, condition: Lit) -> Iterator[Lit]:
        """The instances of a condition that some rules derive."""
        try:
            yield from solve(condition) if condition[0] in BUILT_INS else self.dispute.derivable(condition)
        except (Undefined, ProgramError, LimitError):
            check_time()
            self.dispute = Dispute(self.program, None, self.dispute.terms)
            self.errors += 1

    def holds(self, condition: Lit) -> bool:
        return any(self.solutions(condition))

    def steps(self, argument: Argument) -> Iterator[Clause]:
        """An argument's clauses, from its claim down. The value of an aggregate is followed by the facts behind it."""
        for step in reversed(self.dispute.derivation(argument) or ()):
            yield step
            if step.head[0] in AGGREGATES:
                counted = self.counted(step.head)[:MAX_ROWS]
                yield from (Clause(one) for one in counted if self.program.predicate(one[0]).has(one))

    def counted(self, literal: Lit) -> list[Literal]:
        """The literals that a ground aggregate went over, up to MAX_ROWS and one more."""
        found: dict[Lit, None] = {}
        for conditions in islice(self._joined(Aggregate.of(opened(literal))), MAX_ROWS + 1):
            found.update(dict.fromkeys(one for one in conditions if one[0] not in COMPUTED))
        return list(map(Literal, islice(found, MAX_ROWS + 1)))

    def _joined(self, aggregate: Aggregate, done: tuple[Lit, ...] = ()) -> Iterator[tuple[Lit, ...]]:
        check_time()
        condition = next_condition(self.program, [one for one in aggregate.conditions if one not in done])
        if condition is None:
            if not any(map(self.holds, aggregate.absent)):
                yield aggregate.conditions
            return
        for solution in self.solutions(condition):
            bound = Aggregate.of(substitute(aggregate.literal, unify([(condition, solution)]) or {}))
            yield from self._joined(bound, (*done, solution))
