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
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any

from delpasp.engine import bulk
from delpasp.engine.answers import STORED_FACT, AnswerCache, Criteria, Criterion, Finding
from delpasp.errors import DataError, FileChangedError, Notice, ProgramError, expect, printable
from delpasp.grounding.assembly import checked, collector_paused, prepare
from delpasp.knowledge.facts import block_of
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Argument, Clause
from delpasp.language.parser import parse_argument
from delpasp.language.reader import read_statements
from delpasp.language.source import FilePath, Source
from delpasp.language.spelling import Literal
from delpasp.language.terms import Lit, is_ground, variables
from delpasp.limits import check_time, time_limit, within_time
from delpasp.queries import Result, as_literal, ground_literal

if TYPE_CHECKING:
    from delpasp.checks.query_keys import Form
    from delpasp.decisions import Decisions
    from delpasp.engine.dispute import Dispute
    from delpasp.knowledge.outputs import Output
    from delpasp.render.tree import Tree
    from delpasp.tables.locations import Location
    from delpasp.tables.table import Table

_FEW_ROWS = 1000
"""Up to so many new rows are followed one by one, to see what they change. Beyond, starting afresh is quicker."""


class _TimedLock:
    """A lock that is waited for no longer than the time limit allows."""

    def __init__(self) -> None:
        self._inner = RLock()

    def __enter__(self) -> None:
        while not self._inner.acquire(False) and not self._inner.acquire(timeout=0.02):
            check_time()

    def __exit__(self, *_: object) -> None:
        self._inner.release()


class Agent:
    """A program, and a way to compare its arguments. `load` and `parse` make one."""

    def __init__(
        self,
        program: Program,
        criteria: Criteria = None,
        warnings: Iterable[Notice] = (),
        seen: Mapping[str, str] | None = None,
    ) -> None:
        self.warnings = list(warnings)
        """What was legal but doubtful in loading it, such as rows with empty cells."""
        self._cache = AnswerCache(program, criteria)
        self._last_tree: tuple[Lit, Dispute] | None = None
        """The terms of the last tree's claim, and its dispute, which the next tree is likely to need too."""
        self._passed: set[Form] = set()
        """The forms of query whose keys are known to fit the tables."""
        self._lock = _TimedLock()
        main = program.text.main
        self._seen = seen or ({main.path: main.source.text} if main.path else {})
        """What its own file held when it last read or wrote that, and likewise the last other file that it saved in."""

    @property
    def program(self) -> Program:
        """The present version of what the agent knows, which later changes leave as it is."""
        return self._cache.program

    @property
    def criteria(self) -> Sequence[str | Criterion]:
        return self.own_criteria or self.program.settings.criteria

    @property
    def own_criteria(self) -> Criteria:
        """The criteria if one is an object, and so is not written in the program. This is what `Dispute` takes."""
        return self._cache.criteria

    def with_program(self, program: Program) -> Agent:
        """Another agent, which compares arguments as this one does."""
        return Agent(program, self.own_criteria, (), self._seen)

    def copy(self) -> Agent:
        """An independent agent that knows the same. This takes no time, however large it is."""
        return self.with_program(self.program)

    __copy__ = copy

    def __deepcopy__(self, _: object) -> Agent:
        return self.copy()

    def __reduce__(self) -> tuple[object, ...]:
        return Agent, (self.program, self.own_criteria, self.warnings, self._seen)

    def query(self, literal: str | Lit, *, timeout: float | None = None) -> Result:
        """The answer for a ground literal."""
        query = ground_literal(literal)
        with time_limit(timeout), self._lock:
            self.check_keys(query)
            return Result(query, self._cache.finding(query).answer, self._cache)

    def check_keys(self, query: Lit) -> None:
        """Refuse a query such as `more(1044)` whose column holds text. The first of each form stands for all."""
        if self._cache.program.has_tables:
            from delpasp.checks.query_keys import refuse_mistyped

            refuse_mistyped(self._cache.program, [query], self._passed)

    def answers(self, literal: str | Lit | None = None, *, timeout: float | None = None) -> Iterator[Result]:
        """Each instance of the literal that has an argument for or against it; with no literal, every such atom."""
        results = self._answers(None if literal is None else as_literal(literal))
        return results if timeout is None else within_time(results, timeout)

    def _answers(self, pattern: Lit | None) -> Iterator[Result]:
        if pattern is not None and is_ground(pattern):
            yield self.query(Literal(pattern))
            return
        program = self.program
        if pattern:
            with self._lock:
                self.check_keys(pattern)
        for literal, found in self.listing(pattern):
            with self._lock:
                answer, is_argued = found if found and self.program is program else self._cache.finding(literal)
                result = Result(literal, answer, self._cache, pattern) if is_argued else None
            if result is not None:
                yield result

    def decide(self, literal: str | Lit, cases: str | Lit | None = None, *, timeout: float | None = None) -> Decisions:
        """A table with the answer and the reason for each instance of `cases`. `timeout` is for each case."""
        from delpasp.decisions import decide

        return decide(self.program, self.own_criteria, *_about(literal, cases, timeout), timeout=timeout)

    def diff(
        self, new: Agent, literal: str | Lit, cases: str | Lit | None = None, *, timeout: float | None = None
    ) -> Decisions:
        """The same for the cases that a new agent answers differently."""
        from delpasp.decisions import diff

        expect(new, Agent, "the agent to compare with")
        agents = (self.program, self.own_criteria), (new.program, new.own_criteria)
        return diff(*agents, *_about(literal, cases, timeout), timeout=timeout)

    def listing(self, pattern: Lit | None, timeout: float | None = None) -> list[tuple[Lit, Finding | None]]:
        """The literals that `answers` goes through, with the findings that deciding whole tables at once gives.

        `timeout` bounds each kind of case there, and the whole of a listing that is made in the ordinary way.
        """
        listed: list[tuple[Lit, Finding | None]] = []
        with self._lock, collector_paused():
            for one in self.program.patterns() if pattern is None else [pattern]:
                if len(one) == 1 and pattern is None:
                    listed.append((one, None))
                elif (found := bulk.instances(self.program, self.own_criteria, one, timeout)) is not None:
                    listed += found
                else:
                    with time_limit(timeout):
                        literals = self._cache.instances(one)
                    are_facts = self.program.has_only_facts(one[0])
                    listed += zip(
                        literals, repeat(STORED_FACT) if are_facts else self.findings(literals, timeout), strict=False
                    )
        return listed

    def findings(self, literals: Sequence[Lit], timeout: float | None = None) -> list[Finding | None]:
        """The same for ground literals. Where this gives None, ask `finding`."""
        return bulk.findings(self.program, self.own_criteria, literals, timeout)

    def candidates(self, pattern: Lit) -> list[Lit]:
        """The literals of a listing alone: those that can be derived, or whose complements can."""
        with self._lock, collector_paused():
            return self._cache.instances(pattern)

    def finding(self, literal: Lit) -> Finding:
        """The bare answer for a ground literal, and whether there is any argument for or against it."""
        with self._lock:
            return self._cache.finding(literal)

    def arguments(self, literal: str | Lit, *, timeout: float | None = None) -> Iterator[Argument]:
        """The arguments for a literal or its instances. Each is found when it is asked for."""
        return within_time(self._arguments(as_literal(literal)), timeout)

    def _dispute(self, terms: Lit) -> Dispute:
        from delpasp.engine.dispute import Dispute

        return Dispute(self.program, self.own_criteria, terms)

    def _arguments(self, pattern: Lit) -> Iterator[Argument]:
        dispute = self._dispute(pattern[1:])
        for claim in self.candidates(pattern) if variables(pattern) else [pattern]:
            yield from dispute.arguments_for(claim)

    def tree(self, argument: Argument | str, *, timeout: float | None = None) -> Tree:
        """The full, marked dialectical tree of one of the agent's arguments."""
        from delpasp.render.tree import Tree

        expect(argument, Argument | str, "an argument, such as one from arguments()")
        wanted = parse_argument(argument) if isinstance(argument, str) else argument
        with time_limit(timeout), self._lock:
            last, self._last_tree = self._last_tree, None
            terms = wanted.claim[1:]
            dispute = last[1] if last and last[0] == terms else self._dispute(terms)
            if not dispute.is_argument(wanted):
                raise ProgramError(f"{wanted} is not an argument of this agent; take one from arguments()")
            tree = Tree(dispute.full_tree(wanted))
            self._last_tree = terms, dispute
            return tree

    def add(self, text: str, *, timeout: float | None = None) -> None:
        """Add statements. If any is refused, the agent stays as it was."""
        self._change(text, True, timeout)

    def retract(self, text: str, *, timeout: float | None = None) -> None:
        """Remove statements, or ground instances of rules. If any is refused, the agent stays as it was."""
        self._change(text, False, timeout)

    def _change(self, text: str, gains: bool, timeout: float | None) -> None:
        from delpasp.changes import edited

        expect(text, str, 'statements as text, such as "bird(tina)."')
        with time_limit(timeout), self._lock:
            placed = read_statements(Source(text, "<added>" if gains else "<retracted>"), self.program.functions)
            program, facts = edited(self.program, placed, gains)
            if facts is None and not all(isinstance(one, Clause) and one.is_ground for one, _ in placed):
                self._passed.clear()
            self._cache.change(program, facts)
            self._last_tree = None

    def add_facts(self, predicate: str, rows: Iterable[Any], *, timeout: float | None = None) -> None:
        """Add one fact for each tuple of values, or each row of a DataFrame. A row with an empty cell gives none."""
        from delpasp.tables.reading import predicate_name, python_table

        expect(predicate, str, "the name of a predicate")
        with time_limit(timeout), collector_paused():
            self._add_table(name := predicate_name(predicate), python_table(name, rows))

    def add_table(
        self,
        predicate: str,
        location: FilePath,
        *,
        header: bool = True,
        encoding: str | None = None,
        timeout: float | None = None,
    ) -> None:
        """Add the rows of `file.csv`, `file.csv:column,column`, `file.xlsx:sheet` or `file.db:table`."""
        from delpasp.knowledge.program_tables import as_read_for
        from delpasp.tables.locations import Location
        from delpasp.tables.reading import predicate_name, read_tables

        expect(predicate, str, "the name of a predicate")
        expect(location, str | os.PathLike, "the path of a table; for rows, use add_facts")
        expect(header, int, "True or False for header=")
        expect(encoding, str | None, 'the name of an encoding, such as "latin-1"')
        with time_limit(timeout), collector_paused():
            name, where = predicate_name(predicate), Location.parse(os.fspath(location), "", (), header, encoding)
            where = as_read_for(self.program, name, where)
            self._add_table(name, read_tables([where])[0], where)

    def _add_table(self, name: str, table: Table, location: Location | None = None) -> None:
        from delpasp.changes import check_secrets, check_slips
        from delpasp.checks.like_rows import are_like_earlier_rows
        from delpasp.knowledge.cited_rows import with_rows_as_typed

        with self._lock:
            block = block_of(name, table)
            facts = block.rows if block.size < _FEW_ROWS else None
            program = self.program.with_table(name, block)
            if location and (respelled := with_rows_as_typed(program, name, location, table)) is not program:
                program, facts = respelled, None
            check_secrets(program)
            if not are_like_earlier_rows(self.program, program, name, block):
                check_slips(self.program, program)
                self._passed.clear()
            checked(program, None if facts is None else list(map(Clause, facts)))
            if facts is None:
                prepare(program)
            self._cache.change(program, facts)
            self._last_tree = None
            self.warnings += table.notices

    def to_text(self, *, tables: bool | None = None, canonical: bool = False) -> str:
        """The program as it was written, with its changes. `canonical` drops the layout.

        Rows from Python are written as facts, and rows from files are not, unless `tables` says yes or no to both.
        """
        return self._text(tables, canonical, None)

    def _text(self, tables: bool | None, canonical: bool, path: str | None) -> str:
        from delpasp.changes import with_inputs_declared
        from delpasp.knowledge.saving import to_text

        expect(tables, int | None, "True, False or None for tables=")
        return to_text(with_inputs_declared(self.program), tables=tables, canonical=canonical, path=path)

    def save(
        self, path: FilePath, *, tables: bool | None = None, overwrite: bool = False, inputs: Collection[FilePath] = ()
    ) -> None:
        """Write the program to a file, all at once or not at all, and never over a file that it reads or of `inputs`.

        If that is the agent's own file and it has changed since, this raises FileChangedError, unless `overwrite`.
        """
        from delpasp.knowledge.outputs import write_outputs

        write_outputs(self.output(path, tables=tables, overwrite=overwrite, inputs=inputs))

    def output(
        self, path: FilePath, *, tables: bool | None = None, overwrite: bool = False, inputs: Collection[FilePath] = ()
    ) -> Output:
        """What `save` writes, for a caller that has other files to write with it."""
        from delpasp.knowledge.outputs import Output, check_output, is_stream, same_file

        check_output(path)
        for one in inputs if isinstance(inputs, Collection) and not isinstance(inputs, str) else [None]:
            expect(one, str | os.PathLike, "a list of paths for inputs=")
        real = os.path.realpath(os.path.join(os.curdir, "-") if is_stream(path) else path)
        own, source = self.program.text.main.path, self.program.text.source
        is_own = own is not None and same_file(real, own)
        text = self._text(tables, False, real)

        def check() -> None:
            if is_own and not overwrite and not self.has_seen(real):
                advice = "load it again, or save under another name"
                raise FileChangedError(f"{printable(os.fspath(path))} has changed since it was read; {advice}")

        def done() -> None:
            kept = {known: seen for known, seen in self._seen.items() if known == own}
            self._seen = kept | {own if own and is_own else real: Source(text).text}

        others = [one for one in (*self.program.files, *inputs) if not (own and same_file(one, own))]
        return Output(path, text, source.encoding, others, check, done)

    def has_seen(self, path: FilePath) -> bool:
        """Whether the file holds just what the agent last read from it or saved in it."""
        from delpasp.knowledge.outputs import same_file

        seen = [text for known, text in self._seen.items() if same_file(path, known)]
        try:
            return bool(seen) and Source.read(path, self.program.text.source.encoding).text in seen
        except DataError:
            return False

    def __repr__(self) -> str:
        return f"<Agent from {printable(self.program.text.source.name)}>"


def _about(literal: str | Lit, cases: str | Lit | None, timeout: float | None) -> tuple[Lit, Lit | None]:
    expect(timeout, int | float | None, "a number of seconds for timeout=")
    return as_literal(literal), None if cases is None else as_literal(cases)
