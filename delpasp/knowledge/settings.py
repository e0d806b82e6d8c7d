"""A program's labels, and what its directives say about comparing, keeping, sharing, inputs and experts."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

from delpasp.errors import Notice, ProgramError
from delpasp.knowledge.overlay import updated
from delpasp.knowledge.ranking import Ranking
from delpasp.language.clauses import Clause
from delpasp.language.directives import (
    DEFAULT_CRITERIA,
    LIDIA_CRITERIA,
    AgentName,
    CriterionDirective,
    Declaration,
    Directive,
    Guard,
    Phrase,
    Priority,
    Statement,
    TableDirective,
    Trust,
)
from delpasp.language.source import Span, place_of

D = TypeVar("D", bound=Directive)


class Settings:
    """It never changes: `changed` gives a new one, at a cost that does not grow with the labels or priorities."""

    def __init__(self) -> None:
        self.labels: Mapping[str, Clause] = {}
        self._labels_of: Mapping[Clause, tuple[str, ...]] = {}
        self._by_kind: Mapping[type, Mapping[Any, Span | None]] = {}
        self.priorities: Ranking[Clause, Priority] = Ranking()
        self.trust: Ranking[str, Trust] = Ranking()

    def of_kind(self, kind: type[D]) -> Mapping[D, Span | None]:
        """The directives of one kind, in order, and where each stands."""
        return self._by_kind.get(kind, {})

    def __contains__(self, statement: Statement) -> bool:
        return statement in self._by_kind.get(type(statement), ())

    def span(self, directive: Directive) -> Span | None:
        return self.of_kind(type(directive)).get(directive)

    @property
    def guards(self) -> Collection[Guard]:
        return self.of_kind(Guard)

    @property
    def phrases(self) -> Collection[Phrase]:
        return self.of_kind(Phrase)

    @cached_property
    def phrases_by_name(self) -> dict[str, list[Phrase]]:
        by_name: dict[str, list[Phrase]] = {}
        for phrase in self.phrases:
            by_name.setdefault(phrase.literal[0], []).append(phrase)
        return by_name

    @cached_property
    def is_closed(self) -> bool:
        """Whether every condition must be supplied, as it must in a program with `#table` or `#input`."""
        return bool(self.tables or self.inputs)

    @property
    def tables(self) -> Mapping[TableDirective, Span | None]:
        return self.of_kind(TableDirective)

    def declared(self, directive: str) -> dict[tuple[str, int], Span | None]:
        """The name and arity of each predicate under `input`, `disclose` or `personal`, and where that is said."""
        declarations = self.of_kind(Declaration).items()
        return {(one.name, one.arity): span for one, span in declarations if one.directive == directive}

    @cached_property
    def inputs(self) -> dict[tuple[str, int], Span | None]:
        return self.declared("input")

    @cached_property
    def has_secrets(self) -> bool:
        return any(guard.directive == "private" for guard in self.guards)

    @property
    def agent_name(self) -> str | None:
        return next((directive.name for directive in self.of_kind(AgentName)), None)

    @cached_property
    def criteria(self) -> tuple[str, ...]:
        named = self.of_kind(CriterionDirective)
        for directive in named:
            if not directive.lidia:
                return directive.names
        chosen = {LIDIA_CRITERIA[directive.names[0]] for directive in named}
        return tuple(name for name in ("priority", "more_specific") if name in chosen) or DEFAULT_CRITERIA

    def labels_of(self, clause: Clause) -> tuple[str, ...]:
        """The labels under which the clause is written."""
        return self._labels_of.get(clause, ()) if self._labels_of else ()

    def rule_of(self, side: str | Clause) -> Clause | None:
        """The rule that one side of a priority names."""
        return self.labels.get(side) if isinstance(side, str) else side

    def naming(self, clause: Clause) -> list[Priority | Guard]:
        """The directives that refer to the clause, and would dangle without it."""
        priorities = self.of_kind(Priority) if clause in self.priorities.ranks else ()
        return [*(one for one in priorities if clause in map(self.rule_of, one.parts)), *self._guards_naming(clause)]

    def is_named(self, clause: Clause) -> bool:
        return bool(self._by_kind and (clause in self.priorities.ranks or self._guards_naming(clause)))

    def _guards_naming(self, clause: Clause) -> list[Guard]:
        guards = (Guard(directive, (label,)) for label in self.labels_of(clause) for directive in ("keep", "private"))
        return [guard for guard in guards if guard in self]

    def changed(
        self,
        labelled: Sequence[Clause],
        added: Sequence[tuple[Directive, Span | None]],
        cut: Sequence[Statement],
        errors: list[ProgramError],
        excused: Collection[str] = (),
    ) -> Settings:
        """What is wrong with the result goes into `errors`. `excused` are the labels of unreadable rules."""
        settings = Settings()
        settings._set_labels(self, labelled, [one for one in cut if isinstance(one, Clause)], errors)
        by_kind = dict(self._by_kind)
        for kind in {type(one): None for one in (*cut, *(one for one, _ in added)) if not isinstance(one, Clause)}:
            new = {one: span for one, span in added if type(one) is kind}
            by_kind[kind] = updated(by_kind.get(kind, {}), new, [one for one in cut if type(one) is kind])
        settings._by_kind = by_kind
        if any(isinstance(one, Priority) or one in self.priorities.ranks for one in cut):
            priorities: Iterable[Priority] = settings.of_kind(Priority)
        else:
            settings.priorities, priorities = self.priorities, [one for one, _ in added if isinstance(one, Priority)]
        settings._add_priorities(priorities, errors, excused)
        settings.trust = self.trust
        if by_kind.get(Trust) is not self._by_kind.get(Trust):
            trust = settings.of_kind(Trust)
            settings.trust = Ranking[str, Trust]().with_pairs((one.higher, one.lower, one) for one in trust)
            errors += settings._cycles("the #trust statements", settings.trust.cycles([one.higher for one in trust]))
        errors += settings._differing([one for one in settings.of_kind(CriterionDirective) if not one.lidia])
        errors += settings._differing(list(settings.of_kind(AgentName)))
        return settings

    def _set_labels(
        self, earlier: Settings, labelled: Sequence[Clause], cut: Sequence[Clause], errors: list[ProgramError]
    ) -> None:
        labels = updated(earlier.labels, {}, [label for clause in cut for label in earlier.labels_of(clause)])
        labels_of = updated(earlier._labels_of, {}, [clause for clause in cut if earlier.labels_of(clause)])
        new: dict[str, Clause] = {}
        new_labels_of: dict[Clause, tuple[str, ...]] = {}
        for clause in labelled:
            label = str(clause.label)
            if (first := new.get(label) or labels.get(label)) is None:
                new[label] = clause
                new_labels_of[clause] = (*(new_labels_of.get(clause) or labels_of.get(clause, ())), label)
            elif first != clause:
                message = f"the label {label} already names the rule{_where(first.span)}; choose another"
                errors.append(ProgramError(message, place_of(clause.span)))
        self.labels, self._labels_of = updated(labels, new), updated(labels_of, new_labels_of)

    def _add_priorities(self, new: Iterable[Priority], errors: list[ProgramError], excused: Collection[str]) -> None:
        pairs = []
        for priority in new:
            higher, lower = self.rule_of(priority.higher), self.rule_of(priority.lower)
            if higher and lower:
                pairs.append((higher, lower, priority))
            for label, rule in ((priority.higher, higher), (priority.lower, lower)):
                if rule is None and label not in excused:
                    message = f"no rule has the label {label}; put `{label}:` before one, or correct the name"
                    errors.append(ProgramError(message, place_of(self.span(priority))))
        if pairs:
            self.priorities = self.priorities.with_pairs(pairs)
            errors += self._cycles("the priorities", self.priorities.cycles([higher for higher, _, _ in pairs]))

    def _cycles(self, what: str, cycles: Iterable[Sequence[Directive]]) -> Iterator[ProgramError]:
        for cycle in cycles:
            steps = "".join(f"\n  {directive}{_where(self.span(directive))}" for directive in cycle)
            members = set(cycle)
            last = [span for directive, span in self.of_kind(type(cycle[0])).items() if directive in members][-1]
            yield ProgramError(f"{what} form a cycle; remove one of them{steps}", place_of(last))

    def _differing(self, directives: Sequence[CriterionDirective | AgentName]) -> Iterator[ProgramError]:
        """A program has at most one of these."""
        for earlier, later in pairwise(directives):
            advice = (
                "list all criteria in one #criterion"
                if isinstance(later, CriterionDirective)
                else "an agent has one name"
            )
            yield ProgramError(f"`{earlier}`{_where(self.span(earlier))} differs; {advice}", place_of(self.span(later)))

    def unused_priorities(self) -> Iterator[Notice]:
        if self.priorities.outranks and "priority" not in self.criteria:
            message = f"priorities are unused, because the criteria are {', '.join(self.criteria)}; add `priority`"
            yield Notice(message, place_of(next(iter(self.of_kind(Priority).values()))))


def _where(span: Span | None) -> str:
    return f" at {span.place}" if span else ""
