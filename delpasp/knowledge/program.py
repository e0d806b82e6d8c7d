"""A program. It never changes: each change gives a new version, which shares nearly everything with the old."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, filterfalse
from typing import TYPE_CHECKING, Any

from delpasp.errors import Place, ProgramError
from delpasp.knowledge.facts import Block
from delpasp.knowledge.outline import Outline, written_literals
from delpasp.knowledge.overlay import updated
from delpasp.knowledge.predicate import Predicate
from delpasp.knowledge.preferences import Preferences
from delpasp.knowledge.settings import Settings
from delpasp.knowledge.text import ProgramText
from delpasp.language.clauses import Clause
from delpasp.language.directives import Agreed, Exemption, Phrase, Prefer, Statement
from delpasp.language.operators import AGGREGATES, COMPUTED, is_operation
from delpasp.language.source import Span, place_of
from delpasp.language.terms import Lit, Term, Var, is_ground, opposite, subterms
from delpasp.limits import check_time

if TYPE_CHECKING:
    from delpasp.knowledge.agreements import Agreements
    from delpasp.knowledge.edits import Edits
    from delpasp.knowledge.values import Function

Placed = tuple[Statement, Span | None]
_NO_DIRECTIVES = Settings(), Preferences()


class Program:
    """Clauses by predicate, and the directives. Whether the strict part is coherent is the grounder's to check."""

    def __init__(
        self,
        text: ProgramText,
        functions: Mapping[str, Callable[..., Any]],
        errors: list[ProgramError],
        excused: Collection[str] = (),
    ) -> None:
        """What is wrong with the directives goes into `errors`. `excused` are the labels of unreadable rules."""
        self.text = text
        self.functions = _wrapped(functions) if functions else {}
        self.files: tuple[str, ...] = tuple([file.path for file in text.files if file.path])
        """The real path of every file that it names or was read from. No output may replace one."""
        self.settings, self.preferences = _NO_DIRECTIVES
        self._edited: Mapping[str, Predicate] = {
            name: text.predicate(name).with_function(function) for name, function in self.functions.items()
        }
        self._outlined: Mapping[str, None] = dict.fromkeys(text.names_to_outline())
        self._tabled: dict[str, None] = {}
        self._narrowed: set[str] = set()
        if text.directives or text.labelled:
            self._apply_directives(text.directives, (), text.labelled, errors, excused)

    @property
    def name(self) -> str:
        """The name under which clients record what they learn from it."""
        stem = os.path.splitext(os.path.basename(self.text.source.name))[0].removeprefix("example:")
        return self.settings.agent_name or (self.text.main.path and stem) or "expert"

    def predicate(self, name: str) -> Predicate:
        return self._edited.get(name) or self.text.predicate(name)

    def heads(self, name: str) -> bool:
        """Whether the name may head a clause. This reads nothing."""
        return name in self.text or name in self._edited

    def has_only_facts(self, name: str) -> bool:
        """Whether stored facts are all that it says with this name, and it says nothing with the opposite one."""
        own, other = self.predicate(name), self.predicate(opposite(name))
        return not (own.has_rules or own.function or other.has_rules or other.function or other.blocks)

    def names(self) -> Iterable[str]:
        """Every signed name that may head a clause."""
        return dict.fromkeys(chain(self._ordered(self.text.names()), self._edited))

    def names_with_facts(self) -> Iterable[str]:
        """At least the names that have a ground fact."""
        return dict.fromkeys(chain(self._ordered(self.text.names_with_facts()), self._edited))

    def negated_names_with_facts(self) -> list[str]:
        """At least the names with a `~` that have a ground fact."""
        names = chain(self._ordered(self.text.negated_names_with_facts()), self._edited)
        return [name for name in dict.fromkeys(names) if name[0] == "~"]

    def predicates(self) -> Iterator[Predicate]:
        for name in self.names():
            check_time()
            yield self.predicate(name)

    def patterns(self) -> list[Lit]:
        """An atom with only variables for each predicate that heads a clause, in order."""
        sizes = {
            (name.removeprefix("~"), size)
            for name in self.names()
            if name not in AGGREGATES
            for size in self.predicate(name).sizes()
        }
        return [(name, *(Var(f"X{n}") for n in range(1, size))) for name, size in sorted(sizes)]

    def rules(self) -> Iterator[Clause]:
        """Every clause that is not a ground fact."""
        for name in dict.fromkeys(chain(self._ordered(self.text.names_with_rules()), self._edited)):
            check_time()
            yield from self.predicate(name).rules()

    def table_blocks(self) -> Iterator[tuple[str, Block]]:
        """The facts of each table, and their signed name."""
        return ((name, block) for name in self._tabled for block in self._edited[name].blocks if block.table)

    @property
    def has_tables(self) -> bool:
        return bool(self._tabled)

    @property
    def has_table_files(self) -> bool:
        """Whether some table comes from a file, and not from Python."""
        return any(block.table and block.table.is_file for _, block in self.table_blocks())

    @property
    def may_have_slips(self) -> bool:
        """Whether its rules are checked against its tables or its `#input`s."""
        return self.has_tables or self.settings.is_closed

    def phrases(self, name: str) -> Sequence[Phrase]:
        """Those for literals with this signed name, in order."""
        return self.settings.phrases_by_name.get(name, ())

    def __getstate__(self) -> dict[str, Any]:
        """Without what is only cached."""
        return {name: value for name, value in vars(self).items() if name not in ("outline", "mentioned", "terms")}

    @cached_property
    def edits(self) -> Edits:
        from delpasp.knowledge.edits import Edits

        return Edits(self.text)

    @cached_property
    def agreements(self) -> Agreements:
        from delpasp.knowledge.agreements import Agreements

        return Agreements()

    @cached_property
    def outline(self) -> Outline:
        return Outline(map(self.predicate, self._outlined), self.text.assumed())

    @cached_property
    def mentioned(self) -> set[tuple[str, int]]:
        """The name and arity of each predicate that a rule mentions."""
        return _signatures(self.rules())

    @cached_property
    def terms(self) -> dict[Term, None]:
        """Every ground term of the clauses and tables, at any depth."""
        facts = (
            fact for name in self.names() if name not in AGGREGATES for fact in self.predicate(name).stored_facts()
        )
        return terms_in(chain(facts, (literal for rule in self.rules() for literal in written_literals(rule))))

    def mentions(self, literal: Lit) -> bool:
        """Whether the literal's predicate, with its arity, appears anywhere in the program or its tables."""
        for predicate in (self.predicate(literal[0]), self.predicate(opposite(literal[0]))):
            if any(block.table and block.table.arity == len(literal) - 1 for block in predicate.blocks):
                return True
            if any(len(row) == len(literal) for row in predicate.stored_facts()):
                return True
            if any(len(rule.head) == len(literal) for rule in predicate.rules()):
                return True
        return signature(literal) in self.mentioned

    def sources(self, clause: Clause) -> list[Clause]:
        """The stored clauses of which the clause is an instance, whether or not it is excepted."""
        predicate = self.predicate(clause.head[0])
        is_stored = clause.is_ground_fact and predicate.stores(clause.head)
        return [clause, *predicate.covering(clause)] if is_stored else predicate.covering(clause)

    def holds(self, clause: Clause) -> bool:
        """Whether the clause is an instance of a stored one, and is not excepted."""
        predicate = self.predicate(clause.head[0])
        if not ((clause.is_ground_fact and predicate.stores(clause.head)) or predicate.covering(clause)):
            return False
        return not (predicate.exemptions and predicate.excepts(clause))

    def has(self, statement: Statement) -> bool:
        """Whether it holds a clause, or has a directive."""
        if isinstance(statement, Clause):
            return self.holds(statement)
        if isinstance(statement, Prefer):
            known = self.preferences.between(statement.first, statement.second)
            return known is not None and known[0].winner == statement.winner
        if isinstance(statement, Exemption):
            return statement in self.predicate(statement.clause.head[0]).exemptions
        if isinstance(statement, Agreed):
            return statement in self.agreements.about(statement.literal)
        return statement in self.settings

    def place(self, clause: Clause) -> Place | None:
        """The line or row that a ground clause comes from. What was learned in a session has none until it is saved."""
        for source in self.sources(clause):
            if not source.is_ground_fact:
                return place_of(source.span)
            for block in self.predicate(clause.head[0]).blocks_with(clause.head):
                origin = block.rows[clause.head]
                if block.table:
                    return Place(block.table.name, origin)
                for span in [origin] if origin else self.text.spans(clause):
                    return span.place
        return None

    def citation(self, clause: Clause) -> str:
        """The comment above the rule of which the clause is an instance, or the empty text."""
        from delpasp.knowledge.lessons import is_heading

        comment = next((source.span.comment for source in self.sources(clause) if source.span), "")
        return "" if comment and is_heading(comment) else comment

    def learned_from(self, statement: Statement) -> str | None:
        """The expert that a directive, a clause, or the rule of which the clause is an instance was learned from."""
        from delpasp.knowledge.lessons import expert_of

        for stored in self.sources(statement)[:1] if isinstance(statement, Clause) else [statement]:
            if (note := self.edits.note_of(stored)) is not None:
                return expert_of(note)
            if self.text.has_lessons and not self.edits.cuts(stored):
                for span in self.text.spans(stored):
                    return file.expert_at(span.start) if (file := self.text.file_of(span)) else None
        return None

    def changes_since(self, earlier: Program) -> tuple[list[Statement], list[Statement]]:
        """The statements that it has gained since an earlier version, and those that it has lost."""
        return self.edits.since(earlier.edits)

    def with_table(self, name: str, block: Block) -> Program:
        program = self.with_files([block.table.file] if block.table and block.table.file else [])
        program._edited = updated(self._edited, {name: self.predicate(name).with_block(block)})
        program._tabled = self._tabled | {name: None}
        return program

    def without(self, signatures: Collection[tuple[str, int]]) -> Program:
        """The program less all that it has for these predicates, of either sign. It is for reasoning, not saving."""
        arities: dict[str, list[int]] = {}
        for name, arity in sorted(signatures):
            for sign in ("", "~"):
                arities.setdefault(sign + name, []).append(arity)
        program = self._successor()
        vars(program).pop("outline", None)
        vars(program).pop("mentioned", None)
        narrowed = {name: self.predicate(name).without_arities(some) for name, some in arities.items()}
        program._edited = {name: one for name, one in self._edited.items() if name not in narrowed} | narrowed
        program._narrowed = {*self._narrowed, *narrowed}
        program._outlined = dict.fromkeys([*program._ordered(self._outlined), *narrowed])
        return program

    def abridged(self, gained: Iterable[Statement]) -> Program:
        """With no `#prefer`, only samples of a predicate's many ground rules and exemptions, and those just gained."""
        kept: dict[str, list[Clause | Exemption]] = {}
        for one in gained:
            if isinstance(one, Clause | Exemption):
                kept.setdefault((one.clause if isinstance(one, Exemption) else one).head[0], []).append(one)
        names = dict.fromkeys(chain(self.text.names_with_rules(), self._edited))
        program = self._successor()
        program._edited = {name: self.predicate(name).abridged(kept.get(name, ())) for name in names}
        program.preferences = Preferences()
        vars(program).pop("mentioned", None)
        return program

    def _ordered(self, names: Iterable[str]) -> Iterable[str]:
        """Where a name that `without` has narrowed stands must not tell what it had, so those come from `_edited`."""
        return filterfalse(self._narrowed.__contains__, names) if self._narrowed else names

    def with_files(self, paths: Iterable[str]) -> Program:
        program = self._successor()
        program.files = tuple(dict.fromkeys([*self.files, *map(os.path.realpath, paths)]))
        return program

    def changed(self, added: Sequence[Placed] = (), cut: Sequence[Statement] = (), note: str = "") -> Program:
        """The program without the statements that are cut, and then with those that are added."""
        edited: dict[str, Predicate] = {}
        by_name: dict[str, list[Clause]] = {}
        new, new_rules, cut_rules, labelled = [], [], [], []
        has_directives = bool(cut and self.settings.labels)
        for statement in cut:
            if not isinstance(statement, Clause):
                has_directives = True
                continue
            name = statement.head[0]
            edited[name] = (edited.get(name) or self.predicate(name)).without(statement)
            if not statement.is_ground_fact:
                cut_rules.append(statement)
        for statement, _ in added:
            new.append(statement)
            if not isinstance(statement, Clause):
                has_directives = True
                continue
            by_name.setdefault(statement.head[0], []).append(statement)
            if not statement.is_ground_fact:
                new_rules.append(statement)
            if statement.label:
                labelled.append(statement)
        for name, group in by_name.items():
            edited[name] = (edited.get(name) or self.predicate(name)).with_clauses(group)
        program = self._successor()
        program._edited = updated(self._edited, edited)
        program.edits = self.edits.changed(new, tuple(cut), note)
        if new_rules or cut_rules:
            program._follow_rules(new_rules, cut_rules)
        if labelled or has_directives:
            errors: list[ProgramError] = []
            program._apply_directives(added, cut, labelled, errors)
            if errors:
                raise errors[0]
        return program

    def _successor(self) -> Program:
        program = object.__new__(Program)
        program.__dict__ = fields = self.__dict__.copy()
        fields.pop("terms", None)
        return program

    def _follow_rules(self, new: list[Clause], cut: list[Clause]) -> None:
        """Bring what is cached about the rules up to date, or else drop it."""
        self._outlined = updated(self._outlined, {rule.head[0]: None for rule in new})
        outline, mentioned = vars(self).pop("outline", None), vars(self).pop("mentioned", None)
        if outline := outline and outline.changed(new, cut):
            self.outline = outline
        if mentioned is not None and not cut:
            more = _signatures(new) - mentioned
            self.mentioned = mentioned | more if more else mentioned

    def _apply_directives(
        self,
        added: Sequence[Placed],
        cut: Sequence[Statement],
        labelled: Sequence[Clause],
        errors: list[ProgramError],
        excused: Collection[str] = (),
    ) -> None:
        for present, statements in ((False, cut), (True, [statement for statement, _ in added])):
            by_name: dict[str, list[Exemption]] = {}
            for statement in statements:
                if isinstance(statement, Exemption):
                    by_name.setdefault(statement.clause.head[0], []).append(statement)
            changed = {name: self.predicate(name).with_exemptions(ones, present) for name, ones in by_name.items()}
            self._edited = updated(self._edited, changed)
        preferred = [(one, span) for one, span in added if isinstance(one, Prefer)]
        unpreferred = [one for one in cut if isinstance(one, Prefer)]
        if preferred or unpreferred:
            self.preferences = self.preferences.changed(preferred, unpreferred, errors)
        agreed = [one for one, _ in added if isinstance(one, Agreed)]
        ended = [one for one in cut if isinstance(one, Agreed)]
        if agreed or ended:
            self.agreements = self.agreements.changed(agreed, ended)
        new = [(one, span) for one, span in added if not isinstance(one, Clause | Exemption | Prefer | Agreed)]
        gone = [
            one for one in cut if (self.settings.labels_of(one) if isinstance(one, Clause) else one in self.settings)
        ]
        if labelled or new or gone:
            self.settings = self.settings.changed(labelled, new, gone, errors, excused)


def _wrapped(functions: Mapping[str, Callable[..., Any]]) -> dict[str, Function]:
    from delpasp.knowledge.values import Function

    return {name: Function(function) for name, function in functions.items()}


def signature(literal: Lit) -> tuple[str, int]:
    return literal[0].lstrip("~"), len(literal) - 1


def _signatures(rules: Iterable[Clause]) -> set[tuple[str, int]]:
    return {signature(one) for rule in rules for one in written_literals(rule) if one[0] and one[0] not in COMPUTED}


def terms_in(literals: Iterable[Lit]) -> dict[Term, None]:
    outermost = dict.fromkeys(term for literal in literals for term in literal[1:])
    return dict.fromkeys(term for term in subterms(outermost) if is_ground(term) and not is_operation(term))
