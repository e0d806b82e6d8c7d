"""Numbering and grouping rows of integers, a whole column at a time.

Joins in Polars build their hash table anew on each call. Here one table serves many rules, and a recursive rule adds
to it round by round, so that a round costs only as much as what is new.

>>> numbering = RowNumbering(1)
>>> numbering.add([np.array([70, 50, 70])]).tolist(), numbering.find([np.array([50, 60])]).tolist()
([0, 1, 0], [1, -1])
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger]
Flags = NDArray[np.bool_]

MISSING = -1
_ODD = np.int64(-0x61C8864680B583EB)
"""2^64 divided by the golden ratio. Multiplying by it spreads near values far apart."""
_HALF = 32


def scrambled(values: Ints) -> Ints:
    """A hash of each value, all of whose bits depend on all of the value's."""
    mixed = values * _ODD
    mixed ^= mixed >> _HALF
    mixed *= _ODD
    mixed ^= mixed >> _HALF
    return mixed


def hashed(columns: Sequence[Ints]) -> Ints:
    """A hash of each row. A single column is its own hash, so that consecutive codes stay together in memory."""
    result = columns[-1]
    for column in columns[-2::-1]:
        result = scrambled(result) + column
    return result


def _differ(stored: Sequence[Ints], numbers: Ints, columns: Sequence[Ints]) -> Flags:
    differ: Flags = stored[0].take(numbers) != columns[0]
    for one, other in zip(stored[1:], columns[1:], strict=True):
        differ |= one.take(numbers) != other
    return differ


class RowNumbering:
    """Numbers distinct rows from 0, in the order in which they first come. It is a hash table with open addressing.

    Where rows have no columns, give one column of zeros.
    """

    def __init__(self, width: int) -> None:
        self.size = 0
        self._stored: list[Ints] = [np.zeros(1, np.int64) for _ in range(max(width, 1))]
        self._slots: Ints = np.full(2, MISSING, np.int32)

    @property
    def columns(self) -> list[Ints]:
        return [column[: self.size] for column in self._stored]

    def find(self, columns: Sequence[Ints]) -> Ints:
        """The number of each row, or MISSING."""
        return self._probe(columns, None)[0]

    def add(self, columns: Sequence[Ints]) -> Ints:
        """The number of each row. Each is first stored as if it were new, and then the repeated ones are cleared."""
        start, end = self.size, self.size + len(columns[0])
        self._make_room(end)
        for stored, column in zip(self._stored, columns, strict=True):
            stored[start:end] = column
        own = np.arange(start, end)
        numbers, slots = self._probe(columns, own)
        new = np.flatnonzero(numbers == own)
        self.size += len(new)
        if self.size < end:
            final = np.arange(start, self.size)
            for stored, column in zip(self._stored, columns, strict=True):
                stored[start : self.size] = column.take(new)
            self._slots[slots.take(new)] = own[new] = final
            numbers = np.where(numbers < start, numbers, own.take(numbers - start, mode="clip"))
        return numbers

    def _make_room(self, size: int) -> None:
        if size > len(self._stored[0]):
            old, self._stored = self.columns, [np.empty(size + self.size, np.int64) for _ in self._stored]
            for stored, column in zip(self._stored, old, strict=True):
                stored[: self.size] = column
        if 2 * size > len(self._slots):
            self._slots = np.full(1 << (2 * size - 1).bit_length(), MISSING, np.int32)
            self._probe(self.columns, np.arange(self.size))

    def _probe(self, columns: Sequence[Ints], own: Ints | None) -> tuple[Ints, Ints]:
        """The number that each row meets, and its slot. With `own`, a row takes the first empty slot for its number."""
        table, mask = self._slots, len(self._slots) - 1

        def meet(slots: Ints, columns: Sequence[Ints], own: Ints | None) -> tuple[Ints, Ints]:
            met = table.take(slots)
            if own is not None:
                empty = np.flatnonzero(met == MISSING)[::-1]  # Of rows that want one slot, the last written wins.
                table[slots.take(empty)] = own.take(empty)
                met = table.take(slots)
            met = met.astype(np.int64)
            return met, np.flatnonzero(_differ(self._stored, met, columns) & (met != MISSING))

        hashes = hashed(columns)
        slots = hashes & mask
        numbers, waiting = meet(slots, columns, own)
        strides = scrambled(hashes.take(waiting)) | 1
        while len(waiting):
            slots[waiting] = later = (slots.take(waiting) + strides) & mask
            rows = [column.take(waiting) for column in columns]
            numbers[waiting], still = meet(later, rows, None if own is None else own.take(waiting))
            waiting, strides = waiting.take(still), strides.take(still)
        return numbers, slots


def distinct(columns: Sequence[Ints]) -> tuple[list[Ints], Ints]:
    """The distinct rows, in the order in which they first come, and which of them each row is."""
    numbering = RowNumbering(len(columns))
    numbers = numbering.add(columns)
    return numbering.columns, numbers


def firsts(numbers: Ints) -> Ints:
    """Where each number of a `RowNumbering` first comes."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


class Groups:
    """For each of `size` owners, the positions at which it stands in a column, in order.

    >>> groups = Groups(np.array([2, 0, 2]), 3)
    >>> groups.counts.tolist(), groups.member(np.array([2]), 1).tolist()
    ([1, 0, 2, 0], [2])
    """

    def __init__(self, owners: Ints, size: int, ranks: Ints | None = None) -> None:
        """With `ranks`, the members of a group are in the order of those."""
        self.counts: Ints = np.bincount(owners, minlength=size + 1).astype(np.int32)
        """The last is for MISSING, which owns nothing."""
        self.is_single = int(self.counts.max()) <= 1
        positions = np.arange(len(owners))
        self._order: Ints | None = None
        if self.is_single:
            self._starts: Ints = np.zeros(size + 1, np.int32)
            self._starts[owners] = positions
            return
        self._starts = np.cumsum(self.counts, dtype=np.int32) - self.counts
        ranked = None if ranks is None else np.argsort(ranks)
        keys = (owners if ranked is None else owners.take(ranked)).astype(np.int64) << _HALF | positions
        keys.sort()  # This is several times as fast as a stable argsort.
        keys &= (1 << _HALF) - 1
        self._order = keys if ranked is None else ranked.take(keys)

    def member(self, owners: Ints, number: int) -> Ints:
        """Each owner's member with that number. For an owner that has too few, it is any position."""
        starts = self._starts.take(owners, mode="clip")
        return starts if self._order is None else self._order.take(starts + number, mode="clip")

    def pairs(self, owners: Ints, most: int) -> Iterator[tuple[Ints, Ints]]:
        """Each position in `owners` beside each of its members, in parts of about `most` pairs."""
        counts = self.counts.take(owners)
        if self._order is None:
            found = np.flatnonzero(counts)
            yield found, self._starts.take(owners.take(found))
            return
        ends, start, done = np.cumsum(counts), 0, 0
        shifts = self._starts.take(owners) - (ends - counts)
        while start < len(owners):
            end = max(start + 1, int(np.searchsorted(ends, done + most, side="right")))
            left = np.repeat(np.arange(start, end), counts[start:end])
            yield left, self._order.take(shifts.take(left) + np.arange(done, done + len(left)))
            start, done = end, done + len(left)


def runs(keys: Ints) -> list[Ints]:
    """The positions of each distinct key."""
    if not len(keys):
        return []
    (found,), numbers = distinct([keys])
    order = np.argsort(numbers.astype(np.min_scalar_type(len(found))), kind="stable")
    return list(np.split(order, np.cumsum(np.bincount(numbers))[:-1]))
