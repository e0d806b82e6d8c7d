"""Making agents from files and text."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from delpasp.agent import Agent
from delpasp.dialectics.criteria import Criterion
from delpasp.engine.dispute import Criteria
from delpasp.errors import ProgramError
from delpasp.grounding.assembly import Functions, assemble, checked, collector_paused, prepare
from delpasp.knowledge import editing
from delpasp.knowledge.program import Program
from delpasp.language import directives
from delpasp.language.source import FilePath, Source
from delpasp.limits import time_limit

if TYPE_CHECKING:
    from delpasp.tables.reading import Loaded

CriterionChoice = str | Criterion | Sequence[str | Criterion] | None
Tables = Mapping[str, FilePath | Iterable[Any]] | Iterable[tuple[str, FilePath | Iterable[Any]]]


def build(
    source: Source, criterion: CriterionChoice = None, tables: Iterable[Loaded] = (), functions: Functions | None = None
) -> Agent:
    """An agent that reads each predicate and builds each index only when a query needs it."""
    with collector_paused():
        program, errors = assemble(source, functions or {})
        if errors:
            raise errors[0]
        notices = []
        for table in tables:
            program = program.with_table(table.name, table.block)
            notices += table.notices
        if program.policy.has_secrets:
            from delpasp.checks.warnings import unmatched_secrets

            notices += unmatched_secrets(program)
        program, criteria = with_criteria(program, criterion)
        return Agent(checked(program), criteria, [*notices, *([] if criteria else program.policy.unused_priorities())])


def read_tables(facts: Tables, header: bool = True, encoding: str | None = None) -> list[Loaded]:
    if not facts:
        return []
    from delpasp.tables.reading import from_file, from_rows

    with collector_paused():
        return [
            from_file(name, os.fspath(rows), header, encoding)
            if isinstance(rows, str | os.PathLike)
            else from_rows(name, rows)
            for name, rows in (facts.items() if isinstance(facts, Mapping) else facts)
        ]


def with_criteria(program: Program, choice: CriterionChoice) -> tuple[Program, Criteria]:
    """Named criteria become part of the program, so that it answers alike once saved. Others stay beside it."""
    if choice is None:
        return program, None
    if isinstance(choice, str):
        choice = choice.replace(",", " ").split()
    criteria = list(choice) if isinstance(choice, Iterable) else [choice]
    for criterion in criteria:
        if criterion not in directives.CRITERIA and not isinstance(criterion, Criterion):
            known = ", ".join(directives.CRITERIA)
            raise ProgramError(
                f"there is no criterion {criterion!r}; choose from {known}, or give an object with prefers()"
            )
    names = tuple(criterion for criterion in criteria if isinstance(criterion, str))
    if len(names) < len(criteria):
        return program, criteria
    if names == program.policy.criteria:
        return program, None
    return editing.add(program, [(directives.Criteria(names or ("none",)), None)]), None


def _prepared(agent: Agent) -> Agent:
    with collector_paused():
        prepare(agent.program)
    return agent


def load(
    path: FilePath,
    *,
    criterion: CriterionChoice = None,
    facts: Tables = (),
    functions: Functions | None = None,
    header: bool = True,
    encoding: str | None = None,
    timeout: float | None = None,
) -> Agent:
    """Read a program from a file. `facts` maps predicates to rows or table files, and `functions` adds built-ins."""
    with time_limit(timeout):
        return _prepared(build(Source.read(path, encoding), criterion, read_tables(facts, header, encoding), functions))


def parse(
    text: str,
    *,
    criterion: CriterionChoice = None,
    facts: Tables = (),
    functions: Functions | None = None,
    header: bool = True,
    timeout: float | None = None,
) -> Agent:
    """The same as `load`, from text."""
    with time_limit(timeout):
        return _prepared(build(Source(text), criterion, read_tables(facts, header), functions))
