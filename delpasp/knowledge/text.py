"""A program's files, from which each predicate is read when it is first needed."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from delpasp.errors import Notice
from delpasp.knowledge.facts import Block
from delpasp.knowledge.predicate import NOTHING, Predicate, plain_predicate
from delpasp.language.bulk.statements import FEW_RUNS, PlainStatements
from delpasp.language.clauses import Clause
from delpasp.language.directives import AgentName, Directive, Drop, Include, Prefer, Statement
from delpasp.language.operators import COMPUTED
from delpasp.language.source import Span
from delpasp.language.terms import Lit

if TYPE_CHECKING:
    from delpasp.knowledge.lessons import Lesson


def identity(statement: Statement) -> Hashable:
    """What cutting goes by. A `#prefer` stands for any about the same two arguments."""
    return statement.pair if isinstance(statement, Prefer) else statement


def _is_outlined(clause: Clause) -> bool:
    if clause.assumed or (clause.strict and clause.body) or not clause.is_ground:
        return True
    return any(literal[0] in COMPUTED for literal in clause.body)


class ProgramFile:
    """The statements of one file, or of a text that came from no file."""

    def __init__(
        self, plain: PlainStatements, statements: Iterable[tuple[Statement, Span]], path: str | None, folder: str | None
    ) -> None:
        self.plain, self.source = plain, plain.source
        self.path = path
        """Its real path."""
        self.folder = folder
        """The absolute path of the folder in which the files that it names are looked for. None if it may name none."""
        self.parsed: dict[str, list[Clause]] = {}
        """The clauses that are not plain, by the names in their heads."""
        self.labelled: list[Clause] = []
        self.directives: list[tuple[Directive, Span]] = []
        self.dropped: dict[Hashable, Span] = {}
        """The identities of the statements that its `#drop`s leave out of the files that were read before it."""
        self._dropped_clauses: dict[str, list[Clause]] = {}
        for statement, span in statements:
            if isinstance(statement, Clause):
                self.parsed.setdefault(statement.head[0], []).append(statement)
                if statement.label:
                    self.labelled.append(statement)
                continue
            self.directives.append((statement, span))
            if isinstance(statement, Drop):
                self.dropped[identity(dropped := statement.statement)] = span
                if isinstance(dropped, Clause):
                    self._dropped_clauses.setdefault(dropped.head[0], []).append(dropped)

    def names(self) -> Iterator[str]:
        return chain(self.plain.facts, self.plain.rules, self.parsed, self._dropped_clauses)

    def __contains__(self, name: str) -> bool:
        return bool(self.plain.rules.runs(name) or self.plain.facts.runs(name)) or name in self.parsed

    def read(self, name: str, earlier: Predicate) -> Predicate:
        """A predicate of the files that were read before, with what this one says about it."""
        for clause in self._dropped_clauses.get(name, ()):
            earlier = earlier.without(clause)
        rules = self.plain.read_rules(name, runs) if (runs := self.plain.rules.runs(name)) else []
        runs = self.plain.facts.runs(name)
        block: Block | None = None
        if len(runs) >= FEW_RUNS:
            from delpasp.knowledge.text_facts import TextBlock

            block = TextBlock(self.plain, name)
        elif runs:
            block = Block(self.plain.read_facts(name, runs))
        if earlier is NOTHING:
            predicate = plain_predicate(rules, block) if rules or block else NOTHING
        else:
            predicate = earlier.with_clauses(rules).with_block(block) if block else earlier.with_clauses(rules)
        return predicate.with_clauses(self.parsed[name]) if name in self.parsed else predicate

    def spans_of_fact(self, fact: Lit) -> list[Span]:
        return [*self.plain.find_fact(fact), *self._parsed_facts.get(fact, ())]

    @cached_property
    def _parsed_facts(self) -> dict[Lit, list[Span]]:
        spans: dict[Lit, list[Span]] = {}
        for clause in chain.from_iterable(self.parsed.values()):
            if clause.is_fact and clause.span:
                spans.setdefault(clause.head, []).append(clause.span)
        return spans

    @cached_property
    def lessons(self) -> list[Lesson]:
        from delpasp.knowledge.lessons import lessons_in

        return lessons_in(self.source.text)

    @property
    def is_of_first_release(self) -> bool:
        if not self.plain.features.has_comments:
            return False
        from delpasp.knowledge.lessons import is_of_first_release

        return is_of_first_release(self.source.text)

    def expert_at(self, offset: int) -> str | None:
        """The expert that the statement at this offset was learned from."""
        from bisect import bisect

        before = bisect(self.lessons, offset, key=lambda lesson: lesson.start)
        return self.lessons[before - 1].expert if before and offset < self.lessons[before - 1].end else None


class ProgramText:
    """The statements of all the files. Every version of a program shares it."""

    def __init__(self, files: Sequence[ProgramFile], listed: Sequence[str] = (), is_included: bool = False) -> None:
        self.files = files
        """Each comes after those that it includes, so the main one is last."""
        self.listed = listed
        """The real paths of the files that were loaded together with the main one, though it does not include them."""
        self.is_included = is_included
        """Whether one of the files includes the main one."""
        self.main, self.source = files[-1], files[-1].source
        self.directives: list[tuple[Directive, Span]] = []
        self.labelled: list[Clause] = []
        self._read: dict[str, Predicate] = {}
        self._holders: dict[str, list[ProgramFile]] = {}
        """The files that say something about each name. A program in one file has no need of this."""
        for file in files:
            if file.dropped:
                self.directives = [one for one in self.directives if identity(one[0]) not in file.dropped]
                self.labelled = [clause for clause in self.labelled if clause not in file.dropped]
            if self.directives and any(isinstance(one, AgentName) for one, _ in file.directives):
                self.directives = [one for one in self.directives if not isinstance(one[0], AgentName)]
            self.directives += file.directives
            self.labelled += file.labelled
            for name in dict.fromkeys(file.names()) if len(files) > 1 else ():
                self._holders.setdefault(name, []).append(file)

    def __contains__(self, name: str) -> bool:
        return name in (self._holders or self.main)

    def names(self) -> Iterator[str]:
        """Every signed name that may head a clause. Here and below, one may come twice."""
        return chain.from_iterable(file.names() for file in self.files)

    def names_with_facts(self) -> Iterator[str]:
        return chain.from_iterable(chain(file.plain.facts, file.parsed) for file in self.files)

    def negated_names_with_facts(self) -> Iterator[str]:
        """Unlike `names_with_facts`, this makes no pass over the text if there are none."""
        for file in self.files:
            yield from file.plain.facts.negated()
            yield from (name for name, clauses in file.parsed.items() if any(one.is_fact for one in clauses))

    def read_large_predicates(self) -> None:
        for name in [name for file in self.files for name, runs in file.plain.facts.items() if len(runs) > 1]:
            for block in self.predicate(name).blocks:
                block.read()

    def names_with_rules(self) -> Iterator[str]:
        return chain.from_iterable(chain(file.plain.rules, file.parsed) for file in self.files)

    def names_to_outline(self) -> Iterator[str]:
        """Those that may head a strict rule, or a rule that needs grounding."""
        for file in self.files:
            yield from (name for name, clauses in file.parsed.items() if any(map(_is_outlined, clauses)))
            yield from file.plain.strict

    def assumed(self) -> Iterator[str]:
        """The names under `not` in the other rules."""
        return chain.from_iterable(file.plain.assumed for file in self.files)

    def predicate(self, name: str) -> Predicate:
        predicate = self._read.get(name)
        if predicate is None:
            predicate = NOTHING
            for file in self._holders.get(name, ()) if self._holders else self.files:
                predicate = file.read(name, predicate)
            if predicate is not NOTHING:
                self._read[name] = predicate
        return predicate

    def has(self, statement: Statement) -> bool:
        if isinstance(statement, Clause) and statement.is_ground_fact:
            return bool(self.predicate(statement.head[0]).blocks_with(statement.head))
        return bool(self.spans(statement))

    def spans(self, statement: Statement) -> list[Span]:
        """Every place where a statement with this identity stands, and is not dropped."""
        if not isinstance(statement, Clause):
            return self._directive_spans.get(identity(statement), [])
        if not statement.is_ground_fact:
            return [rule.span for rule in self.predicate(statement.head[0]).written(statement) if rule.span]
        spans: list[Span] = []
        for file in reversed(self._holders.get(statement.head[0], self.files)):
            spans += file.spans_of_fact(statement.head)
            if file.dropped and statement in file.dropped:
                break
        return spans

    @cached_property
    def _directive_spans(self) -> dict[Hashable, list[Span]]:
        spans: dict[Hashable, list[Span]] = {}
        for directive, span in self.directives:
            spans.setdefault(identity(directive), []).append(span)
        return spans

    def unused_drops(self) -> Iterator[Notice]:
        """Once an included statement is reworded, the `#drop` that left it out no longer does."""
        for number, file in enumerate(self.files):
            drops = [(one.statement, span) for one, span in file.directives if isinstance(one, Drop)] if number else []
            earlier = ProgramText(self.files[:number]) if drops else self
            for statement, span in drops:
                if not isinstance(statement, Include) and not earlier.has(statement):
                    yield Notice(f"no included file has `{statement}`, so this drops nothing", span.place)

    def labels_of(self, clause: Clause) -> Collection[str | None]:
        return self._labels.get(clause, ()) if self.labelled else ()

    @cached_property
    def _labels(self) -> dict[Clause, set[str | None]]:
        labels: dict[Clause, set[str | None]] = {}
        for clause in self.labelled:
            labels.setdefault(clause, set()).add(clause.label)
        return labels

    @cached_property
    def has_lessons(self) -> bool:
        return any(file.lessons for file in self.files)

    def file_of(self, span: Span | None) -> ProgramFile | None:
        return self._by_source.get(span.source) if span else None

    @cached_property
    def _by_source(self) -> dict[object, ProgramFile]:
        return {file.source: file for file in self.files}
