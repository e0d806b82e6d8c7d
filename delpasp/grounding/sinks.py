"""Where the solutions of a join go."""

from __future__ import annotations

from collections.abc import Iterable

from delpasp.errors import ProgramError
from delpasp.grounding.steps import JoinPlan, JoinRow
from delpasp.language.clauses import Clause
from delpasp.language.terms import Lit

Instance = tuple[Lit, tuple[Lit, ...], tuple[Lit, ...], Clause]
"""A ground head, body and assumptions, and the clause of which they are an instance."""


class AnswerTable:
    """The answers to a goal. While they may still grow, `waiting` holds the joins that want each new one."""

    __slots__ = ("answers", "is_test", "tests", "waiting", "without")

    def __init__(self, answers: Iterable[Lit], is_test: bool, without: tuple[int, ...]) -> None:
        self.answers = dict.fromkeys(answers)
        self.is_test = is_test
        self.without = without
        """The ids of the schematic rules that it leaves out. If there are any, it is kept under the goal and those."""
        self.waiting: list[Task] | None = []
        self.tests: dict[Lit, AnswerTable] | None = None
        """The tables of ground goals that take their answer from this one."""


class EnoughInstances(list[Instance]):
    """Instances that are enough to derive each head, though not in every way: a transitive rule adds only last legs."""


Sink = AnswerTable | list[Instance] | set[Lit] | ProgramError
"""Where the solutions of a rule go: to a table, a list of instances or an aggregate's tuples, or into an error."""
Task = tuple[JoinPlan, int, list[JoinRow], Clause, Sink]
"""Some rows of a rule, which are still to take the steps of a plan from this position on."""
