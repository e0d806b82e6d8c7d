"""Between lists of Python literals and the columns that are sorted into kinds."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat

from delpasp.engine.answers import Finding
from delpasp.engine.bulk.codes import Codes
from delpasp.engine.bulk.kinds import CaseSorter
from delpasp.engine.bulk.rows import Rows
from delpasp.engine.bulk.rule_sets import name_of, pattern_for
from delpasp.engine.bulk.unsupported import Unsupported
from delpasp.engine.dispute import Criteria
from delpasp.knowledge.program import Program
from delpasp.language.terms import Lit, is_ground


class LiteralBatch:
    def __init__(self, program: Program, criteria: Criteria, timeout: float | None) -> None:
        self._codes = Codes()
        self._sorter = CaseSorter(program, criteria, self._codes, timeout)

    def findings(self, literals: Sequence[Lit]) -> list[Finding | None]:
        """The literals have one name and arity."""
        pattern, (_, *columns) = pattern_for(name_of(literals[0])), zip(*literals, strict=True)
        if not all(set(map(type, column)) <= {str, int} or is_ground(column) for column in columns):
            is_plain = list(map(is_ground, literals))
            plain = iter(self.findings([*filter(is_ground, literals)]) if any(is_plain) else ())
            return [next(plain) if flag else None for flag in is_plain]
        coded = dict(zip(pattern[1:], map(self._codes.of_terms, columns), strict=True))
        return self._findings(pattern, Rows(self._codes, len(literals), coded))

    def instances(self, pattern: Lit) -> list[tuple[Lit, Finding | None]]:
        cases, doubtful = self._sorter.candidates(pattern, Rows(self._codes, 1, {}))
        if doubtful:
            raise Unsupported("some instances are in doubt")
        cases = cases.take(self._codes.in_order(list(cases.columns.values())))
        literals = zip(repeat(pattern[0]), *(self._codes.terms(cases.column(term)) for term in pattern[1:]))
        return list(zip(literals, self._findings(pattern, cases), strict=True))

    def _findings(self, pattern: Lit, cases: Rows) -> list[Finding | None]:
        found = self._sorter.sort(pattern, cases).tolist()
        findings = [kind and Finding(kind.answer, kind.is_argued) for kind in self._sorter.kinds]
        return list(map(findings.__getitem__, found))
