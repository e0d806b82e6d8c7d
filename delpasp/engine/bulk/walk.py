"""Walking the disputes of many cases in step, to find those that are the same up to renaming.

The first case *leads*. The walk goes through its dispute and numbers the literals as it meets them. For each literal
it holds a column, with the literal that stands in the same place for every other case. Whatever the walk asks of the
leader it asks of that whole column, and a case that gets another answer *departs*, to be walked later.

    d(X) -< link(X, Y), e(Y).      ~d(X) -< ~e(X).      link(ann, bo).      link(cy, cy).

Led by `d(ann)`, the walk meets `e(bo)` and then `e(ann)`, as two literals. For `d(cy)` both are `e(cy)`, so it departs.
A case that stays has a literal for each of the leader's, all different, with the same rules between them.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from delpasp.engine.bulk.graph import Graph, Instances, Links, Literals
from delpasp.engine.bulk.rule_sets import Name, Rule, name_of, opposite_of
from delpasp.engine.bulk.vectors import MISSING, Flags, Ints, hashed
from delpasp.engine.dispute import Condition
from delpasp.language.terms import Lit, Local, Term, Var

_MOST_LITERALS = 1000
"""A larger dispute is left to the ordinary search, which may settle it without looking at all of it."""


class GroundRule(NamedTuple):
    """A ground rule, between the numbers of literals."""

    rule: Rule
    is_strict: bool
    is_whole: bool
    head: int
    body: tuple[int, ...]
    assumed: tuple[int, ...]
    risks: tuple[Condition, ...] = ()
    """If it stands for several real rules: the conditions on a line that could tell those apart."""


class Shape(NamedTuple):
    """A dispute without its names. The literal in question is 0, and its complement is 1."""

    facts: tuple[int, ...]
    complements: tuple[tuple[int, int], ...]
    """The later literal of each pair, and the earlier."""
    steps: tuple[GroundRule, ...]


class _GiveUp(Exception):
    pass


class Walk:
    def __init__(self, graph: Graph, name: Name, rows: Ints, opposites: Ints) -> None:
        """`rows` and `opposites` are those of each case's literal and of its complement, or MISSING."""
        self._graph = graph
        self.departures: Ints = np.zeros(len(rows), np.int32)
        """For each case, the question at which it departed, or 0 if it stayed."""
        self._questions = self._count = 0
        self._seen: dict[Hashable, dict[tuple[int, ...], tuple[int, Sequence[Ints]]]] = {}
        self._pending: list[tuple[int, Name, Ints]] = []
        self._facts: dict[int, None] = {}
        self._atoms = {1: 0}
        """For the later of two complementary literals, the earlier."""
        self._steps: dict[Hashable, GroundRule] = {}
        self.shape: Shape | None = None
        """That of all the cases that stayed. None if they must be taken one at a time."""
        try:
            for one, column in ((name, rows), (opposite_of(name), opposites)):
                if self._ask(column != MISSING):
                    self._literal(one, column)
                else:
                    self._count += 1
            for number, one, column in self._pending:
                self._expand(number, one, column)
        except _GiveUp:
            return
        self._check_distinct()
        self.shape = Shape(tuple(self._facts), tuple(self._atoms.items()), tuple(self._steps.values()))

    def _ask(self, answers: Ints | Flags) -> int:
        """The leader's answer."""
        if len(answers) > 1:
            self._depart(answers != answers[0])
        return int(answers[0])

    def _depart(self, flags: Flags) -> None:
        self._questions += 1
        if flags.any():
            self.departures[flags & (self.departures == 0)] = self._questions

    def _number(self, key: Hashable, columns: Sequence[Ints] = ()) -> tuple[int, bool]:
        """The number of a literal, and whether it is new."""
        seen, own = self._seen.setdefault(key, {}), tuple([int(column[0]) for column in columns])
        if own in seen:
            number, earlier = seen[own]
            for one, other in zip(columns, earlier, strict=True):
                self._ask(one == other)
            return number, False
        if self._count >= _MOST_LITERALS:
            raise _GiveUp
        seen[own] = self._count, columns
        self._count += 1
        return self._count - 1, True

    def _check_distinct(self) -> None:
        """Literals that differ for the leader must differ for the others. Equal hashes only make a case depart."""
        for seen in self._seen.values():
            if len(seen) > 1 and len(self.departures) > 1:
                hashes = np.stack([hashed(columns) for _, columns in seen.values()], axis=1)
                if len(seen) > 2:
                    hashes.sort()
                collide = (hashes[:, 1:] == hashes[:, :-1]).any(axis=1)
                collide[0] = False
                self._depart(collide)

    def _literal(self, name: Name, rows: Ints) -> int:
        number, is_new = self._number(name, [rows])
        if is_new:
            self._pending.append((number, name, rows))
        return number

    def _expand(self, number: int, name: Name, rows: Ints) -> None:
        """A case that has departed may have any row at all here, which is why positions are clipped."""
        graph = self._graph
        if graph.is_evidence(name):
            self._facts[number] = None
            return
        literals, is_refuted = graph[name], False
        if literals.has_doubts and self._ask(literals.is_doubted.take(rows, mode="clip")):
            raise _GiveUp
        if is_truth := self._ask(literals.is_truth.take(rows, mode="clip")):
            if number > 1 or self._ask(rows < literals.relation.stored):  # Otherwise the reason needs the rule.
                self._facts[number] = None
        else:
            is_refuted = self._oppose(number, name, literals, rows)
        for instances in literals.instances:
            if instances.rule.strict or not (is_truth or is_refuted):
                for position in range(self._ask(instances.by_head.counts.take(rows, mode="clip"))):
                    self._step(number, instances, instances.by_head.member(rows, position))

    def _oppose(self, number: int, name: Name, literals: Literals, rows: Ints) -> bool:
        """Meet what the literal may disagree with. True if its complement is a strict truth."""
        for links in literals.uses:
            self._linked(links, rows)
        if literals.opposites is None:
            return False
        other, opposites = opposite_of(name), literals.opposites.take(rows, mode="clip")
        if not self._ask(opposites != MISSING):
            return False
        first, second = sorted((number, self._literal(other, opposites)))
        self._atoms[second] = first
        return bool(self._ask(self._graph[other].is_truth.take(opposites, mode="clip")))

    def _linked(self, links: Links, owners: Ints) -> list[int]:
        count = self._ask(links.groups.counts.take(owners, mode="clip"))
        return [self._literal(links.name, links.rows.take(links.groups.member(owners, n))) for n in range(count)]

    def _step(self, head: int, instances: Instances, which: Ints) -> None:
        if len(self._steps) >= _MOST_LITERALS:
            raise _GiveUp
        rule, reading, book, body = instances.rule, instances.reading, self._graph.book, []
        scope = self._atoms.get(head, head) if reading.is_local else None
        for one in reading.body:
            if book.is_computed(one):
                body.append(self._fact(*self._by_value(scope, one, instances, which)))
            elif self._graph.is_evidence(name := name_of(one)):
                body.append(self._fact((scope, name), [instances.rows.columns[one].take(which)]))
            else:
                body.append(self._literal(name, instances.rows.columns[one].take(which)))
        if len(body) < len(rule.body):  # One fact of the rule's own stands for all that is unread.
            body.append(self._fact((scope, rule)))
        assumed = [number for links in instances.denials for number in self._linked(links, which)]
        if reading.is_whole:
            assumed += [self._number(*self._by_value(scope, ("not", one), instances, which))[0] for one in rule.assumed]
        elif rule.assumed:
            assumed.append(self._number(("not", rule))[0])
        identity = rule, head, frozenset(body), frozenset(assumed)
        is_merged = not reading.is_whole and (instances.has_twins or reading.skips_arguments or identity in self._steps)
        is_strict, risks = rule.strict and not reading.skips_arguments, (Condition.REPEATS,) * is_merged
        self._steps[identity] = GroundRule(rule, is_strict, reading.is_whole, head, tuple(body), tuple(assumed), risks)

    def _fact(self, key: Hashable, columns: Sequence[Ints] = ()) -> int:
        number, _ = self._number(key, columns)
        self._facts[number] = None
        return number

    def _by_value(
        self, scope: int | None, literal: Lit, instances: Instances, which: Ints
    ) -> tuple[Hashable, list[Ints]]:
        """A literal that has no row, such as `720 >= 700`, is known by its form and by the terms in that."""
        columns: list[Ints] = []
        rows, codes = instances.rows, instances.rows.codes

        def form(term: Term) -> Hashable:
            if isinstance(term, tuple | Local):
                return (term[0], *map(form, term[1:])) if isinstance(term, tuple) else term
            is_variable = type(term) is Var
            columns.append(rows.columns[term].take(which) if is_variable else np.full(len(which), codes.of_term(term)))
            return None

        key = scope, form(literal)
        if codes.has_compounds and any(self._ask(codes.is_compound(column)) for column in columns):
            raise _GiveUp  # Another rule may spell that term out, and so give the same literal another form.
        return key, columns
