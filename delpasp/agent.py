"""What users hold: an agent.

>>> import delpasp
>>> agent = delpasp.parse("bird(tina). flies(X) -< bird(X). ~flies(X) -< bird(X), hurt(X).")
>>> agent.query("flies(tina)")
flies(tina): YES
>>> agent.add("hurt(tina).")
>>> list(agent.answers("flies(X)"))
[flies(tina): NO]
"""

from __future__ import annotations

import os
from _thread import RLock
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from delpasp.dialectics.criteria import Criterion, as_argument
from delpasp.engine.dispute import Criteria, Dispute
from delpasp.engine.reasoner import Finding, Reasoner
from delpasp.errors import Notice, ProgramError, printable
from delpasp.grounding.assembly import checked, collector_paused, prepare
from delpasp.knowledge import editing
from delpasp.knowledge.program import Placed, Program
from delpasp.language.clauses import Argument, Clause
from delpasp.language.parser import parse_argument
from delpasp.language.reader import read_statements
from delpasp.language.source import FilePath, Source
from delpasp.language.spelling import Literal
from delpasp.language.terms import Lit, is_ground, variables
from delpasp.limits import check_time, time_limit, within_time
from delpasp.queries import Result, as_literal, ground_literal

if TYPE_CHECKING:
    from delpasp.render.tree import Tree
    from delpasp.tables.reading import Loaded


class _Turn:
    """A lock that is waited for no longer than the time limit allows."""

    def __init__(self) -> None:
        self._lock = RLock()

    def __enter__(self) -> None:
        while not self._lock.acquire(False) and not self._lock.acquire(timeout=0.02):
            check_time()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


class Agent:
    """A program, and a way to compare its arguments. `load` and `parse` make one."""

    def __init__(self, program: Program, criteria: Criteria = None, warnings: Iterable[Notice] = ()) -> None:
        self.warnings = list(warnings)
        """What was legal but doubtful in loading it, such as rows with empty cells."""
        self._reasoner = Reasoner(program, criteria)
        self._explorer: Dispute | None = None
        self._turn = _Turn()

    @property
    def program(self) -> Program:
        """The present version of what the agent knows, which later changes leave as it is."""
        return self._reasoner.program

    @property
    def criteria(self) -> Sequence[str | Criterion]:
        return self._reasoner.criteria or self.program.policy.criteria

    def with_program(self, program: Program) -> Agent:
        """Another agent, which compares arguments as this one does."""
        return Agent(program, self._reasoner.criteria)

    def copy(self) -> Agent:
        """An independent agent that knows the same. This takes no time, however large it is."""
        return self.with_program(self.program)

    __copy__ = copy

    def __deepcopy__(self, _: object) -> Agent:
        return self.copy()

    def __reduce__(self) -> tuple[object, ...]:
        return Agent, (self.program, self._reasoner.criteria, self.warnings)

    def query(self, literal: str | Lit, *, timeout: float | None = None) -> Result:
        """The answer for a ground literal."""
        query = ground_literal(literal)
        with time_limit(timeout), self._turn:
            return Result(query, self._reasoner.finding(query).answer, self._reasoner)

    def answers(self, literal: str | Lit | None = None, *, timeout: float | None = None) -> Iterator[Result]:
        """Each instance of the literal that has an argument for or against it; with no literal, every such atom."""
        results = self._answers(None if literal is None else as_literal(literal))
        return results if timeout is None else within_time(results, timeout)

    def _answers(self, pattern: Lit | None) -> Iterator[Result]:
        if pattern is not None and is_ground(pattern):
            yield self.query(Literal(pattern))
            return
        for literal in self.candidates(pattern):
            answer, is_argued = self.finding(literal)
            if is_argued:
                yield Result(literal, answer, self._reasoner, pattern)

    def candidates(self, pattern: Lit | None) -> list[Lit]:
        """The literals that `answers` goes through: those that can be derived, or whose complements can."""
        with self._turn, collector_paused():
            return list(self._reasoner.atoms()) if pattern is None else self._reasoner.instances(pattern)

    def finding(self, literal: Lit) -> Finding:
        """The bare answer for a ground literal, and whether there is any argument for or against it."""
        with self._turn:
            return self._reasoner.finding(literal)

    def arguments(self, literal: str | Lit, *, timeout: float | None = None) -> Iterator[Argument]:
        """The arguments for a literal or its instances. Each is found when it is asked for."""
        return within_time(self._arguments(as_literal(literal)), timeout)

    def _arguments(self, pattern: Lit) -> Iterator[Argument]:
        dispute = Dispute(self.program, self._reasoner.criteria, pattern[1:])
        for claim in self.candidates(pattern) if variables(pattern) else [pattern]:
            for argument in dispute.arguments.pools[dispute.cone.number(claim)]:
                yield as_argument(dispute.cone, argument)

    def tree(self, argument: Argument | str, *, timeout: float | None = None) -> Tree:
        """The full, marked dialectical tree of one of the agent's arguments."""
        from delpasp.engine.trees import full_tree
        from delpasp.render.tree import Tree

        wanted = parse_argument(argument) if isinstance(argument, str) else argument
        if not isinstance(wanted, Argument):
            raise ProgramError(f"a tree needs an argument, not a {type(wanted).__name__}; take one from arguments()")
        with time_limit(timeout), self._turn:
            dispute, self._explorer = self._explorer, None
            if dispute is None or dispute.cone.grounder.terms != wanted.claim[1:]:
                dispute = Dispute(self.program, self._reasoner.criteria, wanted.claim[1:])
            root = dispute.find(wanted)
            if root is None:
                raise ProgramError(f"{wanted} is not an argument of this agent; take one from arguments()")
            tree = Tree(full_tree(dispute, root))
            self._explorer = dispute
            return tree

    def add(self, text: str, *, timeout: float | None = None) -> None:
        """Add statements. If any is refused, the agent stays as it was."""
        with time_limit(timeout), self._turn:
            statements = self._statements(text, "<added>")
            self._change(editing.add(self.program, statements), statements, gains=True)

    def retract(self, text: str, *, timeout: float | None = None) -> None:
        """Remove statements, or ground instances of rules. If any is refused, the agent stays as it was."""
        with time_limit(timeout), self._turn:
            statements = self._statements(text, "<retracted>")
            self._change(editing.retract(self.program, statements), statements, gains=False)

    def _statements(self, text: str, name: str) -> Sequence[Placed]:
        return read_statements(Source(text, name), self.program.functions)

    def _change(self, program: Program, statements: Sequence[Placed], gains: bool) -> None:
        clauses = [statement for statement, _ in statements if isinstance(statement, Clause)]
        only_clauses = len(clauses) == len(statements)
        if gains or not only_clauses:
            checked(program, clauses if only_clauses else None)
        only_facts = only_clauses and all(one.is_ground_fact and not one.label for one in clauses)
        self._reasoner.change(program, [clause.head for clause in clauses] if only_facts else None)
        self._explorer = None

    def add_facts(self, predicate: str, rows: Iterable[Any], *, timeout: float | None = None) -> None:
        """Add one fact for each tuple of values. A row that holds None or an empty string gives none."""
        from delpasp.tables.reading import from_rows

        with time_limit(timeout), collector_paused():
            self._add_table(from_rows(predicate, rows))

    def add_table(
        self,
        predicate: str,
        location: FilePath,
        *,
        header: bool = True,
        encoding: str | None = None,
        timeout: float | None = None,
    ) -> None:
        """Add the rows of `file.csv`, `file.csv:column,column` or `file.db:table`."""
        from delpasp.tables.reading import from_file

        with time_limit(timeout), collector_paused():
            self._add_table(from_file(predicate, os.fspath(location), header, encoding))

    def _add_table(self, table: Loaded) -> None:
        with self._turn:
            facts = table.block.rows if len(table.block.rows) < 1000 else None
            program = checked(
                self.program.with_table(table.name, table.block), None if facts is None else map(Clause, facts)
            )
            if facts is None:
                prepare(program)
            self._reasoner.change(program, facts)
            self._explorer = None
            self.warnings += table.notices

    def to_text(self, *, tables: bool | None = None, canonical: bool = False) -> str:
        """The program as it was written, with its changes. `canonical` drops the layout.

        Rows from Python are written as facts, and rows from files are not, unless `tables` says yes or no to both.
        """
        from delpasp.knowledge.saving import to_text

        return to_text(self.program, tables=tables, canonical=canonical)

    def save(self, path: FilePath, *, tables: bool | None = None) -> None:
        """Write `to_text()` to a file, which is replaced all at once or not at all."""
        from delpasp.knowledge.saving import write_file

        write_file(path, self.to_text(tables=tables), self.program.written.source.encoding)

    def __repr__(self) -> str:
        return f"<Agent from {printable(self.program.written.source.name)}>"
