"""The literals of one predicate as columns of codes. A literal is known by the number of its row."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from delpasp.engine.bulk.codes import EMPTY, Codes
from delpasp.engine.bulk.rule_sets import Name
from delpasp.engine.bulk.vectors import MISSING, Flags, Groups, Ints, RowNumbering
from delpasp.knowledge.program import Program
from delpasp.language.terms import Lit, is_ground

Places = tuple[int, ...]
"""Some of the arguments of a predicate, counted from 0."""

_PAIRS = 1 << 19
"""A join gives about so many rows at a time. That bounds its memory, and hides the cost of a step in Python."""


class Index:
    """The rows that have each key."""

    def __init__(self, keys: RowNumbering, groups: Groups | None) -> None:
        """Without groups, each key has one row, and the same number."""
        self.keys, self.groups = keys, groups

    @classmethod
    def of(cls, columns: Sequence[Ints]) -> Index:
        keys = RowNumbering(len(columns))
        numbers = keys.add(columns)
        return cls(keys, None if keys.size == len(numbers) else Groups(numbers, keys.size))

    def pairs(self, columns: Sequence[Ints]) -> Iterator[tuple[Ints | None, Ints]]:
        """The positions of some keys, each beside a row that has it. None stands for all the positions, in order."""
        numbers = self.keys.find(columns)
        if self.groups:
            yield from self.groups.pairs(numbers, _PAIRS)
        elif len(found := np.flatnonzero(numbers != MISSING)) == len(numbers):
            yield None, numbers
        else:
            yield found, numbers.take(found)

    def count(self, columns: Sequence[Ints]) -> int:
        numbers = self.keys.find(columns)
        return int((self.groups.counts.take(numbers) if self.groups else numbers != MISSING).sum())


class Relation:
    """With arity 0 it has one column of zeros."""

    def __init__(self, arity: int) -> None:
        self.arity = arity
        self.columns: list[Ints] = [np.zeros(0, np.int64)] * max(arity, 1)
        self.stored = 0
        """So many of the first rows are facts."""
        self.doubts: dict[Places, Relation] = {}
        """The literals that may be wrongly here or wrongly missing, by the arguments that are known of them."""
        self._numbering: RowNumbering | None = None
        self._indexes: dict[Places, Index] = {}

    @classmethod
    def keyed(cls, columns: list[Ints], index: Index) -> Relation:
        """Rows whose first arguments all differ, which saves looking for duplicates."""
        relation = cls(len(columns))
        relation.columns, relation._indexes = columns, {(0,): index}
        return relation

    @property
    def size(self) -> int:
        return len(self.columns[0])

    def add(self, columns: Sequence[Ints]) -> Ints:
        """The row of each literal."""
        if self._numbering is None:
            self._numbering = RowNumbering(self.arity)
            self._numbering.add(self.columns)
        rows = self._numbering.add(columns)
        if self._numbering.size > self.size:
            self.columns, self._indexes = self._numbering.columns, {}
        return rows

    def copy(self) -> Relation:
        other = Relation(self.arity)
        other.columns, other.stored, other._indexes = self.columns, self.stored, dict(self._indexes)
        for places, doubts in self.doubts.items():
            other.doubts[places] = doubts.copy()
        return other

    def index(self, places: Places) -> tuple[Places, Index]:
        """An index on those places, or on the first of all if that is among them and already tells the rows apart."""
        if 0 in places and (0,) in self._indexes and not self._indexes[0,].groups:
            places = (0,)
        if places not in self._indexes:
            if self._numbering and len(places) == self.arity:
                return places, Index(self._numbering, None)
            self._indexes[places] = Index.of([self.columns[place] for place in places] or [np.zeros(self.size, int)])
        return places, self._indexes[places]

    def find(self, columns: Sequence[Ints]) -> Ints:
        """The row of each literal, or MISSING."""
        if not self.size:
            return np.full(len(columns[0]), MISSING)
        places, index = self.index(tuple(range(self.arity)))
        rows = index.keys.find(columns[: len(places) or 1])
        for place in range(len(places), self.arity):
            rows[self.columns[place].take(rows) != columns[place]] = MISSING
        return rows

    def doubt(self, places: Places, columns: Sequence[Ints]) -> None:
        self.doubts.setdefault(places, Relation(len(places))).add(columns or [np.zeros(1, np.int64)])

    def is_doubted(self, columns: Sequence[Ints]) -> Flags:
        flags = np.zeros(len(columns[0]), bool)
        for places, doubts in self.doubts.items():
            flags |= doubts.find([columns[place] for place in places]) != MISSING if places else True
        return flags


class Facts:
    """The stored facts of a program. Each predicate is coded when it is first needed."""

    def __init__(self, program: Program, codes: Codes) -> None:
        self._program, self.codes = program, codes
        self._relations: dict[Name, Relation] = {}
        self._indexes: dict[int, Index] = {}
        """The index of a first column, by its identity. The predicates from one file often start with the same."""

    def __getitem__(self, name: Name) -> Relation:
        if name not in self._relations:
            relation = self._relations[name] = self._read(name)
            relation.stored = relation.size
            for exemption in self._program.predicate(name[0]).exemptions:
                if len(head := exemption.clause.head) == name[1] + 1:
                    places = tuple(place for place, term in enumerate(head[1:]) if is_ground(term))
                    relation.doubt(places, [self.codes.of_terms([head[place + 1]]) for place in places])
        return self._relations[name]

    def _coded(self, facts: Sequence[Lit], arity: int) -> list[Ints]:
        columns = list(zip(*(fact for fact in facts if len(fact) == arity + 1), strict=True))
        if not arity:
            return [np.zeros(len(columns), np.int64)]
        return list(map(self.codes.of_terms, columns[1:] or [()] * arity))

    def _read(self, name: Name) -> Relation:
        predicate, arity = self._program.predicate(name[0]), name[1]
        parts = [
            list(map(self.codes.of_column, block.table.columns)) if block.table else self._coded([*block.rows], arity)
            for block in predicate.blocks
            if not block.table or block.table.arity == arity
        ]
        relation = Relation(arity)
        if not parts:
            return relation
        columns = parts[0] if len(parts) == 1 else list(map(np.concatenate, zip(*parts, strict=True)))
        is_fact = np.logical_and.reduce([column != EMPTY for column in columns])
        if predicate.retracted:
            retracted = Relation(arity)
            retracted.add(self._coded(list(predicate.retracted), arity))
            is_fact &= retracted.find(columns) == MISSING
        if not is_fact.all():
            columns = [column[is_fact] for column in columns]
        if arity > 1 and len(np.unique(sample := columns[0][:1000])) == len(sample):
            index = self._indexes.get(id(columns[0])) or Index.of(columns[:1])
            if not index.groups:
                self._indexes[id(columns[0])] = index
                return Relation.keyed(columns, index)
        relation.add(columns)
        return relation
