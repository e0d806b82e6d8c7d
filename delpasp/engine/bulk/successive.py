"""A dispute for the cases that are taken one after another."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from delpasp.engine.dispute import Criteria, Dispute
from delpasp.engine.shapes import shape_of
from delpasp.errors import LimitError, ProgramError
from delpasp.knowledge.program import Program
from delpasp.language.terms import Lit, Term
from delpasp.limits import check_time


class SuccessiveDispute(Dispute):
    def __init__(self, program: Program, criteria: Criteria, terms: Iterable[Term]) -> None:
        super().__init__(program, criteria, terms)
        self._hubs: set[Lit] = set()

    def start_query(self, literal: Lit) -> bool:
        return self._cone.grounder.start_query(literal[1:])

    def shape(self, literal: Lit) -> Hashable | None:
        """Cases with equal shapes have the same answer by the same rules. None if that cannot be said of this one."""
        if not all(isinstance(criterion, str) for criterion in self.criteria):
            return None
        try:
            return shape_of(self._cone.grounder, literal, self._hubs)
        except (ProgramError, LimitError):  # The search may never reach the place that failed.
            check_time()
            return None
