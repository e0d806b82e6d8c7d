"""Sorting cases into kinds, and solving one dispute of each."""

from __future__ import annotations

import gc
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from delpasp import stats
from delpasp.engine.bulk.codes import Codes
from delpasp.engine.bulk.copies import without_copies
from delpasp.engine.bulk.database import Database
from delpasp.engine.bulk.graph import Graph
from delpasp.engine.bulk.joins import Join, Subgoal, check_flat
from delpasp.engine.bulk.layers import Layers, StandIn, layered, stands_for
from delpasp.engine.bulk.miniatures import Miniature, may_differ, miniature
from delpasp.engine.bulk.relations import Facts, Relation
from delpasp.engine.bulk.relevance import readings
from delpasp.engine.bulk.rows import Rows, stacked
from delpasp.engine.bulk.rule_sets import Name, RuleSet, name_of, opposite_of, pattern_for
from delpasp.engine.bulk.unsupported import Unsupported
from delpasp.engine.bulk.vectors import Flags, Ints, runs, scrambled
from delpasp.engine.bulk.walk import Shape, Walk
from delpasp.engine.dispute import Answer, Criteria
from delpasp.errors import LimitError
from delpasp.knowledge.program import Program
from delpasp.language.operators import COMPUTED
from delpasp.language.terms import Lit, complement, variables
from delpasp.limits import check_time, time_limit
from delpasp.search.arena import criteria_of

ORDINARY = 0
"""The kind of the cases that must be taken one at a time."""
_READ_MORE = -1

_ROWS_PER_CASE = 4
"""A predicate is derived in full if that takes no more rows than this for each case, and some to spare."""
_SPARE_ROWS = 20_000
_LARGEST_SHARE = 1_250_000
"""More cases are grounded a share at a time, on demand, which bounds the memory. A recursion is done only once."""
_LARGEST_WALK = 1 << 16
"""So many cases are walked together. Their columns then stay in the processor's cache."""


class Kind(NamedTuple):
    answer: Answer
    is_argued: bool
    is_supported: bool = False
    """Whether there is an argument for the literal itself."""
    is_strict: bool = False
    account: Any = None
    """What the sorter's `describe` said of it."""
    obstacles: Sequence[str] = ()
    """If all its arguments were left out, the conditions at which they fail."""


class CaseSorter:
    """`kinds` grows as cases are sorted. Every method may raise Unsupported."""

    def __init__(
        self,
        program: Program,
        criteria: Criteria,
        codes: Codes,
        timeout: float | None = None,
        describe: Callable[[Miniature, Answer], Any] | None = None,
    ) -> None:
        """`timeout` is for each kind."""
        chosen = criteria_of(program, criteria)
        self._criteria = [criterion for criterion in chosen if isinstance(criterion, str)] or ["none"]
        if any(not isinstance(criterion, str) for criterion in chosen) or program.preferences:
            raise Unsupported("arguments are compared by more than their rules")
        if any(program.predicate(name).exemptions for name in COMPUTED):
            raise Unsupported("a computed condition has an exception")
        self._program, self.codes, self._book, self._facts = program, codes, RuleSet(program), Facts(program, codes)
        self._timeout, self._describe = timeout, describe
        self.kinds: list[Kind | None] = [None]
        self._solve, self._kind_of = cache(self._solved), cache(self._kind)
        self._databases: dict[tuple[Name, RuleSet, bool], Database] = {}
        self._layers: Callable[[Name], Layers] = cache(lambda name: layered(self._book, name, self._criteria))
        self._given: Callable[[Name], Relation] = cache(self._relation_for)

    def sort(self, literal: Lit, cases: Rows, advance: Callable[[int], None] | None = None) -> Ints:
        """The kind of the literal's instance in each row. `advance` is told how many more cases have their kind."""
        check_flat(literal)
        name, columns = name_of(literal), list(map(cases.column, literal[1:])) or [np.zeros(cases.size, np.int64)]
        if self._book.is_computed(literal) or not self._program.mentions(literal):
            raise Unsupported("the predicate has neither rules nor facts")
        layers = self._layers(name)
        found = np.concatenate(list(self._in_shares(name, layers.for_warrant, columns, advance)))
        if len(again := np.flatnonzero(found == _READ_MORE)):
            some = [column.take(again) for column in columns]
            found[again] = self._sort(name, layers.for_warrant, some, is_exact=True, advance=advance)
        if layers.obstacles and len(bare := np.flatnonzero(self.where(found, lambda kind: not kind.is_argued))):
            others = self._sort(name, layers.for_arguments, [one.take(bare) for one in columns], for_warrant=False)
            self.kinds.append(Kind(Answer.UNDECIDED, True, obstacles=layers.obstacles))
            found[bare[self.where(others, lambda kind: kind.is_argued)]] = len(self.kinds) - 1
            found[bare[others == ORDINARY]] = ORDINARY
        return found

    def _in_shares(
        self, name: Name, book: RuleSet, columns: Sequence[Ints], advance: Callable[[int], None] | None
    ) -> Iterator[Ints]:
        count = -(-len(columns[0]) // _LARGEST_SHARE)
        if count < 2 or any(map(self._book.circle, self._book.reach(name))):
            yield self._sort(name, book, columns, advance=advance)
            return
        for share in zip(*(np.array_split(column, count) for column in columns), strict=True):
            self._databases.clear()
            gc.collect()  # The last share's columns are held by cycles, of too few objects to start a collection.
            self._database(name, book, False, len(share[0]) / (1 + _ROWS_PER_CASE))
            yield self._sort(name, book, share, advance=advance)

    def where(self, found: Ints, test: Callable[[Kind], bool]) -> Flags:
        """Whether each case has a kind that passes the test."""
        return np.array([kind is not None and test(kind) for kind in self.kinds]).take(found)

    def candidates(self, literal: Lit, cases: Rows) -> tuple[Rows, list[Rows]]:
        """The rows with all the values for which the literal or its complement is derivable, and the doubtful parts."""
        wanted: list[Hashable] = [*dict.fromkeys([*cases.columns, *variables(literal)])]
        name = name_of(literal)
        database = self._database(
            name, self._layers(name).for_arguments, False, cases.size if cases.columns else math.inf
        )
        parts = [
            part
            for one in (literal, complement(literal))
            for part in Join(database).solve(cases, [Subgoal(one)], wanted)
        ]
        found = stacked(self.codes, [part for part in parts if not part.is_doubtful], wanted)
        return found.distinct(wanted)[0], [part for part in parts if part.is_doubtful]

    def warranted(self, literal: Lit) -> Rows:
        """The values for which the literal is warranted. Those of facts are in the order of the data."""
        if not self._book.is_settled(name_of(literal)):
            literal = StandIn.WARRANTED.of(literal)
        database = Database(self._book, self.codes, self._given, {}, math.inf)
        parts = list(Join(database).solve(Rows(self.codes, 1, {}), [Subgoal(literal)], variables(literal)))
        if any(part.is_doubtful for part in parts):
            raise Unsupported("some cases are in doubt")
        return stacked(self.codes, parts, variables(literal))

    def _relation_for(self, name: Name) -> Relation:
        """The facts, or what a relation of `layers` stands for."""
        status, real = stands_for(name)
        if status in (None, StandIn.OVERRULING):
            return self._facts[real]
        pattern = pattern_for(real)
        cases, doubtful = self.candidates(pattern, Rows(self.codes, 1, {}))
        columns = list(map(cases.column, pattern[1:])) or [np.zeros(cases.size, np.int64)]
        if status is StandIn.WARRANTED:
            found = self.sort(pattern, cases)
            holds = self.where(found, lambda kind: kind.answer is Answer.YES)
        else:
            found = self._sort(real, self._layers(real).for_arguments, columns, for_warrant=False)
            holds = self.where(found, lambda kind: kind.is_strict if status is StandIn.STRICT else kind.is_supported)
        relation = Relation(real[1])
        relation.add([column[holds] for column in columns])
        for part in filter(lambda part: part.size, [cases.where(found == ORDINARY), *doubtful]):
            places = tuple(place for place, term in enumerate(pattern[1:]) if part.knows(term))
            relation.doubt(places, [part.column(pattern[place + 1]) for place in places])
        return relation

    def _database(self, name: Name, book: RuleSet, is_exact: bool, cases: float) -> Database:
        if (name, book, is_exact) not in self._databases:
            read, budget = readings(book, name, self._criteria, is_exact), _ROWS_PER_CASE * cases + _SPARE_ROWS
            on_demand = [one for one in (name, opposite_of(name)) if not book.circle(one)]
            self._databases[name, book, is_exact] = Database(book, self.codes, self._given, read, budget, on_demand)
        return self._databases[name, book, is_exact]

    def _sort(
        self,
        name: Name,
        book: RuleSet,
        columns: Sequence[Ints],
        is_exact: bool = False,
        for_warrant: bool = True,
        advance: Callable[[int], None] | None = None,
    ) -> Ints:
        database, roots = self._database(name, book, is_exact, len(columns[0])), (name, opposite_of(name))
        del self._databases[name, book, is_exact]  # The graph takes its instances.
        relations = [database.covering(one, tuple(range(name[1])), columns) for one in roots]
        graph = Graph(database)
        rows, opposites = (relation.find(columns) for relation in relations)
        colours = scrambled(graph[name].colours.take(rows)) + graph[roots[1]].colours.take(opposites)
        sure = np.flatnonzero(~(relations[0].is_doubted(columns) | relations[1].is_doubted(columns)))
        found = np.full(len(rows), ORDINARY)
        for shape, cases in _shapes(graph, name, rows, opposites, [sure.take(run) for run in runs(colours.take(sure))]):
            found[cases] = kind = self._kind_of(shape, for_warrant)
            if advance and kind > ORDINARY:
                advance(len(cases))
        return found

    def _kind(self, shape: Shape, for_warrant: bool) -> int:
        smaller = without_copies(shape)
        kind = self._solve(smaller, for_warrant) if smaller else _READ_MORE
        return self._solve(shape, for_warrant) if kind == _READ_MORE else kind

    def _solved(self, shape: Shape, for_warrant: bool) -> int:
        stats.counts["kinds"] += 1
        small = miniature(shape, self._program, self._criteria)
        dispute, literal = small.dispute, small.literal
        try:
            with time_limit(self._timeout):
                if for_warrant and may_differ(small):
                    return _READ_MORE
                answer = dispute.answer(literal) if for_warrant else Answer.UNDECIDED
                answer = Answer.UNDECIDED if answer is Answer.UNKNOWN else answer
                kind = Kind(answer, answer is not Answer.UNDECIDED or dispute.is_argued(literal))
                if not for_warrant:
                    is_supported = any(True for _ in dispute.arguments_for(literal))
                    kind = kind._replace(is_supported=is_supported, is_strict=dispute.is_strict(literal))
                elif self._describe:
                    kind = kind._replace(account=self._describe(small, answer))
        except LimitError:
            check_time()
            return ORDINARY
        self.kinds.append(kind)
        return len(self.kinds) - 1


def _shapes(graph: Graph, name: Name, rows: Ints, opposites: Ints, groups: list[Ints]) -> Iterator[tuple[Shape, Ints]]:
    """Each shape with some cases that have it. Cases that depart from a walk at the same question go on together."""
    while groups:
        check_time()
        cases = groups.pop()
        if len(cases) > _LARGEST_WALK:
            groups += np.array_split(cases, -(-len(cases) // _LARGEST_WALK))
            continue
        stats.counts["walks"] += 1
        walk = Walk(graph, name, rows.take(cases), opposites.take(cases))
        departed = np.flatnonzero(walk.departures)
        groups += [cases.take(departed.take(run)) for run in runs(walk.departures.take(departed))]
        if walk.shape:
            yield walk.shape, cases[walk.departures == 0]
