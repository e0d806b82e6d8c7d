"""A program. It never changes: each change gives a new version, which shares nearly everything with the old."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from delpasp.errors import Place, ProgramError
from delpasp.knowledge.facts import Block
from delpasp.knowledge.outline import Outline
from delpasp.knowledge.overlay import Overlay
from delpasp.knowledge.policy import Policy, Preferences, Setting
from delpasp.knowledge.predicate import Predicate
from delpasp.knowledge.values import Function
from delpasp.knowledge.written import Written
from delpasp.language.clauses import Clause
from delpasp.language.directives import Criteria, Exemption, Guard, Prefer, Priority, Statement
from delpasp.language.source import Span, place_of
from delpasp.language.spelling import is_operation
from delpasp.language.terms import BUILT_INS, Lit, Term, is_ground, opposite, subterms
from delpasp.limits import check_time

Placed = tuple[Statement, Span | None]


class Edit(NamedTuple):
    """One link in the history that turns the source text into the saved text."""

    earlier: Edit | None
    added: Sequence[Statement]
    cut: Sequence[Statement]
    note: str


class Program:
    """Clauses by predicate, and the directives. Whether the strict part is coherent is the grounder's to check."""

    def __init__(self, written: Written, functions: Mapping[str, Callable[..., Any]], errors: list[ProgramError]):
        self.written = written
        self.functions = {name: Function(function) for name, function in functions.items()}
        self.history: Edit | None = None
        self.policy = Policy()
        self.preferences = Preferences()
        computed = {name: written.predicate(name).with_function(f) for name, f in self.functions.items()}
        self._edited: Overlay[str, Predicate] = Overlay(computed)
        self._outlined = dict.fromkeys([*written.parsed, *written.shelf.strict])
        labelled = [clause for clauses in written.parsed.values() for clause in clauses if clause.label]
        labelled.sort(key=lambda clause: clause.span.start if clause.span else 0)
        self._apply_directives(written.directives, (), labelled, errors)

    def predicate(self, name: str) -> Predicate:
        return self._edited.get(name) or self.written.predicate(name)

    def heads(self, name: str) -> bool:
        """Whether the name may head a clause. This reads nothing."""
        return name in self.written or self._edited.get(name) is not None

    def names(self) -> Iterable[str]:
        """Every signed name that may head a clause."""
        shelf = self.written.shelf
        return dict.fromkeys([*shelf.facts, *shelf.rules, *self.written.parsed, *self._edited])

    def names_with_facts(self) -> Iterable[str]:
        """At least the names that have a ground fact."""
        return dict.fromkeys([*self.written.shelf.facts, *self.written.parsed, *self._edited])

    def predicates(self) -> Iterator[Predicate]:
        for name in self.names():
            check_time()
            yield self.predicate(name)

    def edited_predicates(self) -> Iterator[Predicate]:
        """Those that may differ from the text, by a table or a change."""
        return map(self.predicate, self._edited)

    def __getstate__(self) -> dict[str, Any]:
        """Without what is only cached, and with the history as a list, which pickle need not recurse into."""
        state = {name: value for name, value in vars(self).items() if name not in ("outline", "mentioned", "terms")}
        return state | {"history": [edit[1:] for edit in self.edits()]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, history=None)
        for edit in state["history"]:
            self.history = Edit(self.history, *edit)

    def edits(self) -> list[Edit]:
        edits, last = [], self.history
        while last:
            edits.append(last)
            last = last.earlier
        return edits[::-1]

    @cached_property
    def outline(self) -> Outline:
        return Outline(map(self.predicate, self._outlined), self.written.shelf.assumed)

    @cached_property
    def mentioned(self) -> set[tuple[str, int]]:
        """The name and arity of each predicate that a rule mentions."""
        names = [*self.written.shelf.rules, *self.written.parsed, *self._edited]
        rules = (rule for name in names for rule in self.predicate(name).rules())
        return {signature(lit) for rule in rules for lit in rule.literals if lit[0] not in BUILT_INS}

    @cached_property
    def terms(self) -> dict[Term, None]:
        """Every ground term of the clauses and tables, at any depth."""
        facts = (fact for predicate in self.predicates() for fact in predicate.stored_facts())
        rules = (rule for predicate in self.predicates() for rule in predicate.rules())
        return terms_in(chain(facts, (literal for rule in rules for literal in rule.literals)))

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
        """The stored clauses of which the ground clause is an instance, whether or not it is excepted."""
        predicate = self.predicate(clause.head[0])
        found = [rule for rule in predicate.ground.get(clause.head, ()) if rule == clause]
        if clause.is_fact and predicate.stores(clause.head):
            found.append(clause)
        return found + [rule for rule in predicate.schematic if rule.covers(clause)]

    def holds(self, clause: Clause) -> bool:
        """Whether the ground clause is an instance of a stored one, and is not excepted."""
        return bool(self.sources(clause)) and not self.predicate(clause.head[0]).excepts(clause)

    def place(self, clause: Clause) -> Place | None:
        """The line or row that a ground clause comes from. What was learned in a session has none."""
        for source in self.sources(clause):
            if source is not clause or not clause.is_fact or clause.span:
                return place_of(source.span)
            for block in self.predicate(clause.head[0]).blocks_with(clause.head):
                origin = block.rows[clause.head]
                if block.table:
                    return Place(block.table.name, origin)
                for span in [origin] if origin else self.written.shelf.find_fact(clause.head):
                    return span.place
        return None

    def with_table(self, name: str, block: Block) -> Program:
        program = self._successor(same_rules=True)
        program._edited = self._edited.updated({name: self.predicate(name).with_block(block)})
        return program

    def changed(self, added: Sequence[Placed] = (), cut: Sequence[Statement] = (), note: str = "") -> Program:
        """The program without the statements that are cut, and then with those that are added."""
        new = [statement for statement, _ in added]
        clauses = [one for one in (*new, *cut) if isinstance(one, Clause)]
        rules = [clause for clause in clauses if not clause.is_ground_fact]
        program = self._successor(same_rules=not rules)
        program.history = Edit(self.history, new, cut, note)
        if rules:
            program._outlined = self._outlined | {rule.head[0]: None for rule in rules}
        edited = {clause.head[0]: self.predicate(clause.head[0]) for clause in clauses}
        for statement in cut:
            if isinstance(statement, Clause):
                edited[statement.head[0]] = edited[statement.head[0]].without(statement)
        by_name: dict[str, list[Clause]] = {}
        for statement in new:
            if isinstance(statement, Clause):
                by_name.setdefault(statement.head[0], []).append(statement)
        for name, group in by_name.items():
            edited[name] = edited[name].with_clauses(group)
        program._edited = self._edited.updated(edited)
        labelled = [one for one in new if isinstance(one, Clause) and one.label]
        if labelled or len(clauses) < len(new) + len(cut) or (cut and self.policy.labelled):
            errors: list[ProgramError] = []
            program._apply_directives(added, cut, labelled, errors)
            for error in chain(errors, () if program.policy is self.policy else program.policy.errors()):
                raise error
        return program

    def _successor(self, same_rules: bool) -> Program:
        program = object.__new__(Program)
        program.__dict__ = vars(self).copy()
        vars(program).pop("terms", None)
        if not same_rules:
            vars(program).pop("outline", None)
            vars(program).pop("mentioned", None)
        return program

    def _apply_directives(
        self, added: Sequence[Placed], cut: Sequence[Statement], labelled: list[Clause], errors: list[ProgramError]
    ) -> None:
        for present, statements in ((False, cut), (True, [statement for statement, _ in added])):
            by_name: dict[str, list[Exemption]] = {}
            for statement in statements:
                if isinstance(statement, Exemption):
                    by_name.setdefault(statement.clause.head[0], []).append(statement)
            if by_name:
                changed = {name: self.predicate(name).with_exemptions(ones, present) for name, ones in by_name.items()}
                self._edited = self._edited.updated(changed)
        preferred = [(one, span) for one, span in added if isinstance(one, Prefer)]
        dropped = [one for one in cut if isinstance(one, Prefer)]
        if preferred or dropped:
            self.preferences = self.preferences.changed(preferred, dropped, errors)
        settings: dict[Setting, Span | None] = {
            one: span for one, span in added if isinstance(one, Priority | Guard | Criteria)
        }
        policy = self.policy
        if (
            settings
            or labelled
            or any(one in policy.settings or (isinstance(one, Clause) and one in policy.labelled) for one in cut)
        ):
            gone = set(cut)
            kept = {one: span for one, span in policy.settings.items() if one not in gone}
            self.policy = Policy([*(one for one in policy.labelled if one not in gone), *labelled], kept | settings)


def signature(literal: Lit) -> tuple[str, int]:
    return literal[0].lstrip("~"), len(literal) - 1


def terms_in(literals: Iterable[Lit]) -> dict[Term, None]:
    outermost = dict.fromkeys(term for literal in literals for term in literal[1:])
    return dict.fromkeys(term for term in subterms(outermost) if is_ground(term) and not is_operation(term))
