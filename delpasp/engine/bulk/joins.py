"""Solving the conditions of a rule for many rows at once.

`grounding.plans` orders a body once, for one goal. With whole columns, a bad order costs millions of rows, and the data
are at hand. So here each next condition is the ready one that adds the fewest rows to a sample of the present ones.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from delpasp.engine.bulk import computed
from delpasp.engine.bulk.codes import EMPTY
from delpasp.engine.bulk.relations import Places, Relation
from delpasp.engine.bulk.rows import Rows, stacked
from delpasp.engine.bulk.rule_sets import Name, RuleSet, name_of
from delpasp.engine.bulk.totals import totals
from delpasp.engine.bulk.unsupported import Unsupported
from delpasp.engine.bulk.vectors import MISSING, Ints
from delpasp.grounding.conditions import is_ready
from delpasp.language.aggregates import Aggregate
from delpasp.language.operators import AGGREGATES, BUILT_INS
from delpasp.language.terms import Lit, Local, opened, substitute, variables
from delpasp.limits import check_time

_SAMPLE = 256
"""So many rows tell well enough how many a condition adds."""
_UNKNOWN_GROWTH = 30
"""What is expected of a predicate that is derived on demand. Above a typical join, and below a cross product."""
_SELF = "self"


class Subgoal(NamedTuple):
    literal: Lit
    is_absent: bool = False
    key: Hashable = None
    """If there is one, the rows get a column with the row of the literal that was found."""


class Relations(Protocol):
    book: RuleSet

    def complete(self, name: Name) -> Relation | None:
        """All the literals with the name, if deriving them all is affordable."""

    def covering(self, name: Name, places: Places, columns: Sequence[Ints]) -> Relation:
        """At least those that have one of these rows of arguments at the places."""


class Join:
    """It raises Unsupported once it has multiplied its rows to more than the budget."""

    def __init__(self, relations: Relations, budget: float = math.inf) -> None:
        self._relations, self._book, self._budget = relations, relations.book, budget

    def solve(self, rows: Rows, goals: Sequence[Subgoal], wanted: Collection[Hashable]) -> Iterator[Rows]:
        """The solutions, in parts, with the wanted columns."""
        pending = [(iter([rows]), goals)]
        while pending:
            check_time()
            parts, goals = pending[-1]
            if (part := next(parts, None)) is None:
                pending.pop()
            elif part.size and (goal := self._next_goal(part, goals)):
                rest = [other for other in goals if other is not goal]
                needed = {*wanted, *variables(*(other.literal for other in rest))}
                pending.append((self._step(part.only({*needed, *variables(goal.literal)}), goal, needed), rest))
            elif part.size:
                if not part.is_doubtful and (goals or not all(key in part.columns for key in wanted)):
                    raise Unsupported("a variable ranges over all terms")
                yield part.only(wanted)

    def _next_goal(self, rows: Rows, goals: Sequence[Subgoal]) -> Subgoal | None:
        ready = [goal for goal in goals if self._is_ready(rows, goal)]
        return min(ready, key=lambda goal: self._growth(rows, goal)) if len(ready) > 1 else next(iter(ready), None)

    def _is_ready(self, rows: Rows, goal: Subgoal) -> bool:
        if goal.is_absent:
            return all(map(rows.knows, variables(goal.literal)))
        return is_ready(self._book.program, goal.literal, rows.columns)

    def _growth(self, rows: Rows, goal: Subgoal) -> float:
        """About how many rows the goal makes of each."""
        literal = goal.literal
        if literal[0] in BUILT_INS:
            return 0.5 if all(map(rows.knows, variables(literal))) else 1.5
        if goal.is_absent or self._book.is_computed(literal):
            return 1 if goal.is_absent else 2
        places = _known_places(rows, literal)
        relation = self._relations.complete(name_of(literal))
        is_linked = any(map(rows.knows, variables(literal)))
        if relation is None:
            return 1.1 if len(places) == len(literal) - 1 else _UNKNOWN_GROWTH if is_linked else math.inf
        if not is_linked:
            return relation.size + (rows.size > 1) if variables(literal) else 0
        sample = rows.take(np.arange(0, rows.size, -(-rows.size // _SAMPLE)))
        places, index = relation.index(places)
        return index.count([sample.column(literal[place + 1]) for place in places]) / sample.size

    def _step(self, rows: Rows, goal: Subgoal, needed: Collection[Hashable]) -> Iterator[Rows]:
        literal = goal.literal
        if goal.is_absent:
            return self._absent(rows, literal)
        if literal[0] in AGGREGATES:
            return self._aggregate(rows, Aggregate.of(opened(literal)), variables(*literal[2:]))
        if literal[0] in BUILT_INS:
            return computed.built_in(rows, literal)
        if self._book.is_computed(literal):
            predicate = self._book.program.predicate(literal[0])
            if predicate.has_rules:
                raise Unsupported("a function has rules too")
            return computed.function(rows, literal, predicate)
        return self._look_up(rows, goal, needed)

    def _look_up(self, rows: Rows, goal: Subgoal, needed: Collection[Hashable]) -> Iterator[Rows]:
        literal = goal.literal
        check_flat(literal)
        places = _known_places(rows, literal)
        relation = self._relations.covering(name_of(literal), places, [rows.column(literal[n + 1]) for n in places])
        yield from self._joined(rows, goal, relation, needed)
        for known, doubts in list(relation.doubts.items()):
            pattern = literal[0], *(literal[place + 1] for place in known)
            yield from map(Rows.doubted, self._joined(rows, Subgoal(pattern), doubts, needed))

    def _joined(self, rows: Rows, goal: Subgoal, relation: Relation, needed: Collection[Hashable]) -> Iterator[Rows]:
        if not relation.size:
            return
        terms = goal.literal[1:]
        places = _known_places(rows, goal.literal)
        pairs: Iterator[tuple[Ints | None, Ints]]
        if rows.size == 1 and variables(goal.literal) and not any(map(rows.knows, variables(goal.literal))):
            places, pairs = (), iter([(np.zeros(relation.size, np.int64), np.arange(relation.size))])
        else:
            places, index = relation.index(places)
            keys = [rows.column(terms[place]) for place in places] or [np.zeros(rows.size, np.int64)]
            pairs = index.pairs(keys)
        others = [
            place
            for place, term in enumerate(terms)
            if place not in places and (rows.knows(term) or term in needed or terms.count(term) > 1)
        ]
        if places and not others and goal.key is None:
            yield rows.where(index.keys.find(keys) != MISSING)
            return
        rows = rows.only({*needed, *(terms[place] for place in others)})
        for left, right in pairs:
            self._budget -= len(right) * (not places or index.groups is not None)
            if self._budget < 0:
                raise Unsupported("a join is too large")
            part = rows if left is None else rows.take(left)
            part = part if goal.key is None else part.with_columns({goal.key: right})
            yield part.matched([terms[n] for n in others], [relation.columns[n].take(right) for n in others])

    def _absent(self, rows: Rows, literal: Lit) -> Iterator[Rows]:
        is_absent, is_doubtful = np.ones(rows.size, bool), np.zeros(rows.size, bool)
        start = Rows(rows.codes, rows.size, rows.only(variables(literal)).columns | {_SELF: np.arange(rows.size)})
        for part in self.solve(start, [Subgoal(opened(literal))], [_SELF]):
            (is_doubtful if part.is_doubtful else is_absent)[part.columns[_SELF]] = part.is_doubtful
        yield rows.where(is_absent)
        yield rows.where(is_doubtful).doubted()

    def _aggregate(self, rows: Rows, aggregate: Aggregate, shared: Sequence[Hashable]) -> Iterator[Rows]:
        check_flat(("", aggregate.result, *aggregate.terms))
        groups, which = rows.distinct(shared)
        bound = {*shared, *variables(*aggregate.conditions)}
        goals = [*map(Subgoal, aggregate.conditions), *(Subgoal(_closed(one, bound), True) for one in aggregate.absent)]
        wanted = [_SELF, *variables(*aggregate.terms)]
        parts = list(self.solve(groups.with_columns({_SELF: np.arange(groups.size)}), goals, wanted))
        tuples = stacked(rows.codes, [part for part in parts if not part.is_doubtful], wanted)
        terms = list(map(tuples.column, aggregate.terms))
        values, failed = totals(rows.codes, aggregate.name, groups.size, tuples.columns[_SELF], terms)
        for part in parts:
            failed[part.columns[_SELF]] |= part.is_doubtful
        values, failed = values.take(which), failed.take(which)
        has_value = (values != EMPTY) & ~failed
        yield rows.where(has_value).matched([aggregate.result], [values[has_value]])
        yield rows.where(failed).doubted()


def _closed(literal: Lit, bound: Collection[Hashable]) -> Lit:
    """Within an aggregate, a variable that only one `not` has is local to that."""
    own = [variable for variable in variables(literal) if variable not in bound]
    return tuple(substitute(literal, {var: Local(n, f"not {var.name}") for n, var in enumerate(own)}))


def _known_places(rows: Rows, literal: Lit) -> Places:
    return tuple([place for place, term in enumerate(literal[1:]) if rows.knows(term)])


def check_flat(literal: Lit) -> None:
    if not all(map(computed.is_flat, literal[1:])):
        raise Unsupported("a rule builds compound terms or takes them apart")
