"""One policy at work on a table: whole columns where they can be vouched for, and one case at a time elsewhere."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress

import numpy as np

from delpasp.checks.slips import slips
from delpasp.decisions.outcomes import NO_ARGUMENT, Decision, failed, outcome_of
from delpasp.engine.answers import AnswerCache
from delpasp.engine.bulk.codes import EMPTY, Codes
from delpasp.engine.bulk.kinds import ORDINARY, CaseSorter, Kind
from delpasp.engine.bulk.miniatures import Miniature
from delpasp.engine.bulk.rows import Rows, stacked
from delpasp.engine.bulk.unsupported import Unsupported
from delpasp.engine.bulk.vectors import Ints
from delpasp.engine.dispute import Answer, Criteria, Dispute
from delpasp.errors import DelpError
from delpasp.explain.crux import Originals
from delpasp.knowledge.program import Program
from delpasp.language.terms import Binding, Lit, Var, is_ground, match, substitute, variables
from delpasp.limits import check_time, time_limit

_LARGEST_DISPUTE = 200_000
"""What was grounded for earlier cases is kept for later ones, up to so many rules."""
_BATCH = 10_000
"""So many rows are turned into Python terms at a time."""


class TableDecider:
    def __init__(self, program: Program, criteria: Criteria, codes: Codes, timeout: float | None) -> None:
        for error in slips(program, closed=True):
            raise error
        self.program, self._criteria, self.codes, self._timeout = program, criteria, codes, timeout
        self.outcomes: dict[Decision, int] = {}
        """A number for each outcome so far."""
        self._sorter: CaseSorter | None = None
        with suppress(Unsupported):
            self._sorter = CaseSorter(program, criteria, codes, timeout, self._describe)
        self._dispute: Dispute | None = None
        self._by_shape: dict[Hashable, Decision] = {}
        self._answers = AnswerCache(program, criteria)

    def _describe(self, small: Miniature, answer: Answer) -> Decision:
        return outcome_of(small.dispute, small.literal, answer, Originals(self.program, small.written))

    def number(self, outcome: Decision) -> int:
        return self.outcomes.setdefault(outcome, len(self.outcomes))

    def cases(self, pattern: Lit) -> Rows:
        """The values for which the pattern is warranted. For facts, they are in the order of the data."""
        with suppress(Unsupported):
            if self._sorter:
                return self._sorter.warranted(pattern)
        derivable = Dispute(self.program, self._criteria, pattern[1:]).derivable(pattern)
        return self._rows(pattern, [one for one in derivable if self._answers.finding(one).answer is Answer.YES])

    def _rows(self, pattern: Lit, literals: list[Lit]) -> Rows:
        """Where a literal still has a variable, its cell is empty."""
        bindings: list[Binding] = [{} for _ in literals]
        for literal, binding in zip(literals, bindings, strict=True):
            match(pattern, literal, binding)
        terms = {
            var: [one[var] if is_ground(one.get(var, var)) else None for one in bindings] for var in variables(pattern)
        }
        return Rows(self.codes, len(literals), {var: self.codes.of_terms(column) for var, column in terms.items()})

    def instances(self, literal: Lit, cases: Rows) -> Rows:
        """Each case with every value of the literal's other variables that could have an argument for or against it."""
        parts, doubtful = [], [cases]
        with suppress(Unsupported):
            if self._sorter:
                found, doubtful = self._sorter.candidates(literal, cases)
                parts.append(found)
        literals = []
        for pattern in dict.fromkeys(pattern for rows in doubtful for pattern in self._literals(literal, rows)):
            try:
                with time_limit(self._timeout if cases.columns else None):
                    literals += self._answers.instances(pattern)
            except DelpError:
                check_time()
                if not cases.columns:
                    raise
                literals.append(pattern)  # Deciding it will meet the error again, and report it.
        return stacked(self.codes, [*parts, self._rows(literal, literals)], variables(literal))

    def _literals(self, literal: Lit, rows: Rows) -> Iterator[Lit]:
        known: list[Var] = [variable for variable in variables(literal) if rows.knows(variable)]
        for start in range(0, rows.size, _BATCH):
            for binding in rows.take(np.arange(start, min(start + _BATCH, rows.size))).bindings(known):
                yield substitute(literal, {var: term for var, term in binding.items() if term is not None})

    def decide(self, literal: Lit, rows: Rows, advance: Callable[[int], None]) -> Ints:
        """The number of the outcome for each row."""
        kinds, numbers = np.full(rows.size, ORDINARY), np.zeros(rows.size, np.int64)
        with suppress(Unsupported):
            if self._sorter and rows.columns:
                is_whole = np.logical_and.reduce([column != EMPTY for column in rows.columns.values()])
                kinds[is_whole] = self._sorter.sort(literal, rows.where(is_whole), advance)
                numbers = np.array([self._number_of(kind) for kind in self._sorter.kinds]).take(kinds)
        others = np.flatnonzero(kinds == ORDINARY)
        for position, one in zip(others.tolist(), self._literals(literal, rows.take(others)), strict=True):
            numbers[position] = self.number(self._outcome(one))
            advance(1)
        return numbers

    def _number_of(self, kind: Kind | None) -> int:
        if kind and kind.obstacles:
            return self.number(Decision(str(kind.answer), f"every argument fails at {' or '.join(kind.obstacles)}"))
        return self.number(kind.account) if kind and kind.account else 0

    def _outcome(self, literal: Lit) -> Decision:
        dispute, self._dispute = self._dispute, None
        if dispute is None or dispute.size > _LARGEST_DISPUTE or not dispute.start_query(literal):
            dispute = Dispute(self.program, self._criteria, literal[1:])
        try:
            with time_limit(self._timeout):
                if not is_ground(literal):
                    list(dispute.derivable(literal))
                    return NO_ARGUMENT
                shape = dispute.shape(literal)
                outcome = self._by_shape.get(shape) or outcome_of(dispute, literal, dispute.answer(literal))
        except DelpError as error:
            check_time()
            return failed(error)
        if shape is not None:
            self._by_shape[shape] = outcome
        self._dispute = dispute
        return outcome
