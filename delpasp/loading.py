"""Making agents from files and text. Every command, and `load` and `parse`, goes this one way."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from delpasp.agent import Agent
from delpasp.engine.answers import Criteria, Criterion
from delpasp.errors import DataError, DelpError, Notice, ProgramError, TimeLimitError, expect, printable
from delpasp.grounding.assembly import Functions, assemble, collector_paused, meaningless, prepare
from delpasp.knowledge.includes import Origin
from delpasp.knowledge.program import Program
from delpasp.language import directives
from delpasp.language.source import FilePath, Source
from delpasp.language.spelling import spell
from delpasp.limits import time_limit

if TYPE_CHECKING:
    from delpasp.tables.locations import Location
    from delpasp.tables.table import Table

CriterionChoice = str | Criterion | Sequence[str | Criterion] | None
Tables = Mapping[str, Any] | Iterable[tuple[str, Any]]
"""For each predicate, a table's location, or its rows."""

MOST_CONTRADICTIONS = 20
"""One faulty rule can contradict a whole table, and a few of its instances show that."""


Examination = tuple[Program, list[DelpError], list[Notice]]
"""As much of a program as could be read, and all that is wrong with it."""


class LoadOptions(NamedTuple):
    """What a program is loaded with."""

    criterion: CriterionChoice = None
    facts: Sequence[tuple[str, Any]] = ()
    functions: Functions = {}  # noqa: RUF012
    header: bool = True
    encoding: str | None = None
    read: dict[Location, Table] | None = None
    """If given, it keeps the tables that one program has read for the next."""

    def agent(self, main: Origin, others: Sequence[Origin] = ()) -> Agent:
        """An agent that reads each predicate and builds each index only when a query needs it."""
        notices: list[Notice] = []
        with collector_paused():
            program, criteria = self._program(main, others, _refuse, notices)
            for error in meaningless(program):
                raise error
        if program.settings.has_secrets:
            from delpasp.checks.idle_directives import unmatched_secrets

            notices += unmatched_secrets(program)
        return Agent(program, criteria, [*notices, *([] if criteria else program.settings.unused_priorities())])

    def examine(self, main: Origin) -> Examination:
        """The same steps, going on after each error."""
        errors: list[DelpError] = []
        notices: list[Notice] = []
        with collector_paused():
            program, _ = self._program(main, (), errors.append, notices)
            try:
                errors += meaningless(program, most=MOST_CONTRADICTIONS)
            except TimeLimitError:
                raise
            except DelpError as error:
                errors.append(error)
        return program, errors, notices

    def with_tables_read(self) -> tuple[LoadOptions, list[Notice]]:
        """Options that hold the rows of `facts`, for a machine that lacks the files, and the warnings about those."""
        from delpasp.knowledge.program_tables import TableReader

        read: dict[Location, Table] = {}
        reader = TableReader(self.header, self.encoding, read, _refuse)
        with collector_paused():
            reader.read_files(wanted := reader.located(self.facts))
        return self._replace(facts=[(spell((one.name,)), one.rows) for one in wanted], read=read), reader.notices

    def _program(
        self, main: Origin, others: Sequence[Origin], report: Callable[[DelpError], None], notices: list[Notice]
    ) -> tuple[Program, Criteria]:
        program, errors = assemble(main, self.functions, others, self.encoding)
        for error in errors:
            report(error)
        notices += program.text.unused_drops() if program.text.files[1:] else ()
        is_whole = all(isinstance(error, ProgramError) and not isinstance(error, DataError) for error in errors)
        if program.text.directives and not errors and program.text.main.is_of_first_release:
            from delpasp.knowledge.old_instances import with_instances_renewed

            program = with_instances_renewed(program)
        if self.facts or program.settings.tables:
            from delpasp.knowledge.program_tables import TableReader

            reader = TableReader(self.header, self.encoding, {} if self.read is None else self.read, report)
            program = reader.with_tables(program, self.facts)
            notices += reader.notices
            is_whole = is_whole and not reader.has_failed
        if is_whole and (program.settings.has_secrets or program.may_have_slips):
            from delpasp.changes import slips
            from delpasp.knowledge.guards import misplaced_secrets

            for error in chain(misplaced_secrets(program), slips(program)):
                report(error)
        if self.functions:
            program = program.with_files(filter(None, (getattr(one, "file", None) for one in self.functions.values())))
        return (program, None) if errors else with_criteria(program, self.criterion)


def _refuse(error: DelpError) -> None:
    raise error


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
    if names == program.settings.criteria:
        return program, None
    from delpasp.knowledge.editing import add

    return add(program, [(directives.CriterionDirective(names or ("none",)), None)]), None


def _options(
    criterion: CriterionChoice,
    facts: Tables,
    functions: Functions | FilePath | None,
    header: bool,
    encoding: str | None,
) -> LoadOptions:
    """The arguments of `load` or `parse`, checked."""
    wanted = 'for facts= a dict from predicates to tables, such as {"owns": "holdings.csv"}'
    expect(facts, Mapping | list | tuple | Iterator | type({}.items()) | None, wanted)
    pairs = list(facts.items() if isinstance(facts, Mapping) else facts or ())
    for pair in pairs:
        expect(pair, (tuple, list) if isinstance(pair, tuple | list) and len(pair) == 2 else (), wanted)
        expect(pair[0], str, "the name of a predicate")
    if isinstance(functions, str | os.PathLike):
        from delpasp.knowledge.function_files import functions_in

        functions = functions_in(functions)
    expect(functions, Mapping | None, 'for functions= a dict such as {"days": days}, or the path of a Python file')
    for name, function in (functions or {}).items():
        expect(name, str, "the name of a function")
        expect(function, Callable, f"a function for {printable(name)}")
    expect(header, int, "True or False for header=")
    expect(encoding, str | None, 'the name of an encoding, such as "latin-1"')
    return LoadOptions(criterion, pairs, functions or {}, header, encoding)


def _prepared(agent: Agent) -> Agent:
    with collector_paused():
        prepare(agent.program)
    return agent


def load(
    path: FilePath | Sequence[FilePath],
    *,
    criterion: CriterionChoice = None,
    facts: Tables = (),
    functions: Functions | FilePath | None = None,
    header: bool = True,
    encoding: str | None = None,
    timeout: float | None = None,
) -> Agent:
    """Read a program from a file, or from a list of files as if the first included the others.

    `facts` maps predicates to rows or table files, and `functions` adds built-ins.
    """
    paths: list[Any] = list(path) if isinstance(path, list | tuple | Iterator) else [path]
    for one in paths or [path]:
        expect(one, str | os.PathLike, "the path of a program, or a list of paths")
    with time_limit(timeout):
        options = _options(criterion, facts, functions, header, encoding)
        origins = [Origin.read(one, encoding) for one in paths]
        for origin in origins if origins[1:] else ():
            if origin.path is None:
                raise DataError(f"cannot load {printable(origin.source.name)} with other files: it is not a file")
        return _prepared(options.agent(origins[0], origins[1:]))


def parse(
    text: str,
    *,
    criterion: CriterionChoice = None,
    facts: Tables = (),
    functions: Functions | FilePath | None = None,
    header: bool = True,
    folder: FilePath | None = None,
    timeout: float | None = None,
) -> Agent:
    """The same as `load`, from text. It may have `#include` and `#table` only if `folder` says where to look."""
    expect(folder, str | os.PathLike | None, "the path of a folder for folder=")
    if folder is not None and not os.path.isdir(folder or "."):
        raise DataError(f"there is no folder {printable(os.fspath(folder))}")
    with time_limit(timeout):
        origin = Origin(Source(text), None, None if folder is None else os.path.realpath(folder))
        return _prepared(_options(criterion, facts, functions, header, None).agent(origin))
