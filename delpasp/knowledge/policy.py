"""What a program's directives say about comparing, keeping and sharing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from delpasp.errors import Notice, ProgramError
from delpasp.knowledge.overlay import Overlay
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import DEFAULT_CRITERIA, LIDIA_CRITERIA, Criteria, Guard, Prefer, Priority
from delpasp.language.source import Span, place_of
from delpasp.language.terms import Lit

Setting = Priority | Guard | Criteria


def _where(span: Span | None) -> str:
    return f" at {span.place}" if span else ""


class Policy:
    """Labels, priorities, criteria and guards. `errors` says what is wrong with them."""

    def __init__(self, labelled: Iterable[Clause] = (), settings: dict[Setting, Span | None] | None = None) -> None:
        self.labelled = tuple(labelled)
        self.settings = settings or {}
        self.labels = {clause.label: clause for clause in reversed(self.labelled)}
        self.guards = [setting for setting in self.settings if isinstance(setting, Guard)]
        self.has_secrets = any(guard.directive == "private" for guard in self.guards)
        self.ranks: dict[Clause, int] = {}
        """A number for each rule that a priority names."""
        self.outranks: dict[int, dict[int, Priority]] = {}
        """The declared priorities, without those that follow from them."""
        for priority in self.settings:
            if isinstance(priority, Priority):
                rules = [self.labels.get(side) if isinstance(side, str) else side for side in priority]
                if rules[0] and rules[1]:
                    higher, lower = (self.ranks.setdefault(rule, len(self.ranks)) for rule in rules if rule)
                    self.outranks.setdefault(higher, {})[lower] = priority

    @cached_property
    def criteria(self) -> tuple[str, ...]:
        named = [setting for setting in self.settings if isinstance(setting, Criteria)]
        for setting in named:
            if not setting.lidia:
                return setting.names
        chosen = {LIDIA_CRITERIA[setting.names[0]] for setting in named}
        return tuple(name for name in ("priority", "more_specific") if name in chosen) or DEFAULT_CRITERIA

    def below(self, ranks: Iterable[int]) -> set[int]:
        """Every rank that one of these outranks."""
        lower: set[int] = set()
        pending = list(ranks)
        while pending:
            new = self.outranks.get(pending.pop(), {}).keys() - lower
            lower |= new
            pending += new
        return lower

    def is_named(self, clause: Clause) -> bool:
        """Whether a directive refers to the clause, and would dangle without it."""
        return clause in self.ranks or any(
            len(guard.target) == 1 and self.labels.get(guard.target[0]) == clause for guard in self.guards
        )

    def errors(self, excused: Iterable[str] = ()) -> Iterator[ProgramError]:
        for clause in self.labelled:
            if (first := self.labels[clause.label]) is not clause and first != clause:
                message = f"the label {clause.label} already names the rule{_where(first.span)}; choose another"
                yield ProgramError(message, place_of(clause.span))
        known = {*self.labels, *excused}
        chosen: Criteria | None = None
        for setting, span in self.settings.items():
            if isinstance(setting, Priority):
                for label in setting:
                    if isinstance(label, str) and label not in known:
                        message = f"no rule has the label {label}; put `{label}:` before one, or correct the name"
                        yield ProgramError(message, place_of(span))
            elif isinstance(setting, Criteria) and not setting.lidia:
                if chosen:
                    message = f"`{chosen}`{_where(self.settings[chosen])} differs; list all criteria in one #criterion"
                    yield ProgramError(message, place_of(span))
                chosen = setting
        yield from self._cycles()

    def _cycles(self) -> Iterator[ProgramError]:
        if not self.outranks:
            return
        from graphlib import CycleError, TopologicalSorter
        from itertools import pairwise

        edges = {higher: dict(lower) for higher, lower in self.outranks.items()}
        while True:
            try:
                TopologicalSorter(edges).prepare()
                return
            except CycleError as error:
                cycle = [edges[higher].pop(lower) for higher, lower in pairwise(reversed(error.args[1]))]
                steps = "".join(f"\n  {priority}{_where(self.settings[priority])}" for priority in cycle)
                members = set(cycle)
                last = next(span for setting, span in reversed(self.settings.items()) if setting in members)
                yield ProgramError(f"the priorities form a cycle; remove one of them{steps}", place_of(last))

    def unused_priorities(self) -> Iterator[Notice]:
        if self.outranks and "priority" not in self.criteria:
            first = next(span for setting, span in self.settings.items() if isinstance(setting, Priority))
            message = f"priorities are unused, because the criteria are {', '.join(self.criteria)}; add `priority`"
            yield Notice(message, place_of(first))


class Preferences:
    """The `#prefer` statements, by each claim and then by the unordered pair of arguments."""

    def __init__(self, by_claim: Overlay[Lit, dict[frozenset[Argument], tuple[Prefer, Span | None]]] | None = None):
        self._by_claim = by_claim or Overlay()

    def __bool__(self) -> bool:
        return bool(self._by_claim)

    def about(self, claim: Lit) -> list[Prefer]:
        """Those that name an argument for the claim."""
        return [prefer for prefer, _ in (self._by_claim.get(claim) or {}).values()]

    def between(self, first: Argument, second: Argument) -> tuple[Prefer, Span | None] | None:
        return (self._by_claim.get(first.claim) or {}).get(frozenset((first, second)))

    def changed(
        self, added: Iterable[tuple[Prefer, Span | None]], cut: Iterable[Prefer], errors: list[ProgramError]
    ) -> Preferences:
        touched: dict[Lit, dict[frozenset[Argument], tuple[Prefer, Span | None]]] = {}

        def entries(prefer: Prefer) -> Iterator[dict[frozenset[Argument], tuple[Prefer, Span | None]]]:
            for claim in dict.fromkeys((prefer.first.claim, prefer.second.claim)):
                if claim not in touched:
                    touched[claim] = dict(self._by_claim.get(claim) or {})
                yield touched[claim]

        for prefer in cut:
            for known in entries(prefer):
                known.pop(prefer.pair, None)
        for prefer, span in added:
            earlier, where = [known.setdefault(prefer.pair, (prefer, span)) for known in entries(prefer)][-1]
            if earlier.winner != prefer.winner:
                message = f"the #prefer{_where(where)} orders this pair differently; remove one of the two"
                errors.append(ProgramError(message, place_of(span)))
            elif prefer.winner == prefer.second:
                errors.append(ProgramError("an argument cannot be preferred to itself; remove this", place_of(span)))
        return Preferences(self._by_claim.updated(touched))
