"""Everything that the rules derive, with the ground rules that are worth reading, a whole predicate at a time.

`not` is skipped here unless its predicate is settled. A predicate is derived in full if that takes no more than a few
rows for each case. Otherwise it is derived on demand, for the arguments that other rules ask about.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from itertools import count

import numpy as np

from delpasp.engine.bulk.codes import Codes
from delpasp.engine.bulk.joins import Join, Subgoal, check_flat
from delpasp.engine.bulk.relations import Places, Relation
from delpasp.engine.bulk.relevance import RuleReading
from delpasp.engine.bulk.rows import Rows
from delpasp.engine.bulk.rule_sets import Name, Rule, RuleSet, name_of
from delpasp.engine.bulk.unsupported import Unsupported
from delpasp.engine.bulk.vectors import Ints, RowNumbering
from delpasp.language.operators import EQUAL
from delpasp.language.terms import Lit, Var, variables

HEAD = "head"
"""The key of the column that has the row of an instance's head. The key for a condition is that literal."""

_MOST_ROWS = 50_000_000
"""A derived relation of this size takes gigabytes. The cases are then better taken one at a time."""
_MOST_ROUNDS = 10_000
"""A recursion that computes new terms may never stop. After so many rounds it is left to the limit on one query."""


def recorded_keys(book: RuleSet, rule: Rule, reading: RuleReading) -> list[Hashable]:
    """The columns that tell the instances of a rule apart, as far as it is read."""
    by_value = [*filter(book.is_computed, reading.body), *(rule.assumed if reading.is_whole else reading.attackable)]
    return [*(one for one in reading.body if not book.is_computed(one)), *variables(*by_value)]


class Database:
    def __init__(
        self,
        book: RuleSet,
        codes: Codes,
        given: Callable[[Name], Relation],
        readings: Mapping[Rule, RuleReading],
        budget: float,
        on_demand: Collection[Name] = (),
    ) -> None:
        """`given` has the literals that need no rule. Names `on_demand` are derived in full only if they must be."""
        self.book, self.codes, self.readings = book, codes, readings
        self._given, self._budget = given, budget
        self.relations: dict[Name, Relation] = {}
        self.instances: dict[Rule, list[Rows]] = {rule: [] for rule in readings}
        self._is_complete = dict.fromkeys((name for name in on_demand if book.rules(name)), False)
        self._demands: dict[tuple[Name, Places], RowNumbering] = {}
        self._expanded: dict[Name, int] = {}
        """For a recursive name, how many of its rows the rules have been applied to."""
        self._active: set[Name] = set()

    def relation(self, name: Name) -> Relation:
        """What is known of the name so far."""
        if name not in self.relations:
            self.relations[name] = self._given(name).copy() if self.book.rules(name) else self._given(name)
        return self.relations[name]

    def complete(self, name: Name) -> Relation | None:
        if name not in self._is_complete:
            names = self.book.circle(name) or (name,)
            try:
                self._derive(names, (), [], self._budget)
            except Unsupported:
                for one in names:
                    self.relations.pop(one, None)
                    self._is_complete[one] = False
                self.instances.update({rule: [] for rule in self.book.rules(*names) if rule in self.readings})
        return self.relation(name) if name in self._active or self._is_complete[name] else None

    def covering(self, name: Name, places: Places, columns: Sequence[Ints]) -> Relation:
        if self.complete(name) is None:
            names = self.book.circle(name) or (name,)
            passed = [n for n, place in enumerate(places) if self._is_passed_on(names, place)]
            places = tuple(places[n] for n in passed)
            asked = self._demands.pop((names[0], places), None) or RowNumbering(len(places))
            known = asked.size
            asked.add([columns[n] for n in passed] or [np.zeros(1, np.int64)])
            if asked.size > known:
                self._derive(names, places, [column[known:] for column in asked.columns[: len(places)]], math.inf)
            self._demands[names[0], places] = asked  # Only now, so that a demand that failed does not count as met.
        return self.relation(name)

    def _recursive(self, rule: Rule, names: Sequence[Name]) -> list[Lit]:
        return [one for one in rule.body if name_of(one) in names]

    def _is_passed_on(self, names: Sequence[Name], place: int) -> bool:
        """Whether any recursion keeps the argument as it is, like U in `in(U, H) <- in(U, G), part(G, H)`."""
        return all(place < arity for _, arity in names) and all(
            type(rule.head[place + 1]) is Var and rule.head[place + 1] is one[place + 1]
            for rule in self.book.rules(*names)
            for one in self._recursive(rule, names)
        )

    def _derive(self, names: Sequence[Name], places: Places, columns: Sequence[Ints], budget: float) -> None:
        join, rules = Join(self, budget), self.book.rules(*names)
        start = Rows(self.codes, len(columns[0]) if columns else 1, {})
        self._active.update(names)
        for name in names:
            self._is_complete.setdefault(name, False)
        try:
            for rule in rules:
                check_flat(rule.head)
                if not self._recursive(rule, names):
                    self._apply(join, rule, start.matched([rule.head[place + 1] for place in places], columns))
            if self.book.circle(names[0]):
                self._repeat(join, names, rules)
        except Unsupported:
            self._expanded.update(dict.fromkeys(names, 0))
            raise
        finally:
            self._active.difference_update(names)
        self._is_complete.update(dict.fromkeys(names, not places))

    def _repeat(self, join: Join, names: Sequence[Name], rules: Iterable[Rule]) -> None:
        """Each round starts from the literals that the round before has found."""
        steps = [(rule, one) for rule in rules for one in self._recursive(rule, names)]
        makes_terms = any(self.book.is_computed(one) for rule, _ in steps for one in rule.body)
        for rounds in count():
            new = {name: np.arange(self._expanded.get(name, 0), self.relation(name).size) for name in names}
            if not any(map(len, new.values())):
                break
            if makes_terms and rounds > _MOST_ROUNDS:
                raise Unsupported("a recursion may never stop")
            self._expanded.update({name: self.relation(name).size for name in names})
            for rule, literal in steps:
                check_flat(literal)
                found, relation = new[name_of(literal)], self.relation(name_of(literal))
                columns = [column.take(found) for column in relation.columns[: relation.arity]]
                self._apply(
                    join, rule, Rows(self.codes, len(found), {literal: found}).matched(literal[1:], columns), literal
                )
        if any(self.relation(name).doubts for name in names):
            for name in names:
                self.relation(name).doubt((), [])

    def _apply(self, join: Join, rule: Rule, start: Rows, solved: Lit | None = None) -> None:
        book, relation = self.book, self.relation(name_of(rule.head))
        keys = recorded_keys(book, rule, self.readings[rule]) if rule in self.readings else []
        goals = [
            Subgoal(one, False, one if one in keys else None) for one in rule.body if one != solved and one[0] != EQUAL
        ]
        goals += [Subgoal(one, True) for one in (*rule.assumed, *rule.barred) if book.is_settled(name_of(one))]
        terms = rule.head[1:]
        for part in join.solve(start, goals, [*variables(rule.head), *keys]):
            if part.is_doubtful:
                places = tuple(place for place, term in enumerate(terms) if part.knows(term))
                relation.doubt(places, [part.column(terms[place]) for place in places])
                continue
            heads = relation.add(list(map(part.column, terms)) or [np.zeros(part.size, np.int64)])
            if relation.size > _MOST_ROWS:
                raise Unsupported("a derived relation is too large")
            if rule in self.instances:
                columns = part.only(keys).with_columns({HEAD: heads}).columns
                small = {key: one if type(key) is Var else one.astype(np.int32) for key, one in columns.items()}
                self.instances[rule].append(Rows(self.codes, part.size, small))
