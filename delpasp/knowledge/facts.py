"""The fact index.

A *goal* is a literal with None for each argument that is still unknown.

>>> Block(dict.fromkeys([("owns", "ann", "acme"), ("owns", "bo", "zeta")])).select(("owns", "bo", None))
[('owns', 'bo', 'zeta')]
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from itertools import islice, repeat
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from delpasp.language.terms import Lit
from delpasp.limits import check_time

if TYPE_CHECKING:
    from delpasp.tables.table import Table

Goal = tuple[Any, ...]
Mode = tuple[bool, ...]
"""Which places of a goal are known. The first is the name."""


def mode_of(goal: Goal) -> Mode:
    return tuple([term is not None for term in goal])


class Block:
    """Literals with one name, which never change. In a table, each maps to the number of its row."""

    __slots__ = ("_indexes", "_sizes", "rows", "table")

    def __init__(self, rows: Mapping[Lit, Any], table: Table | None = None) -> None:
        self.rows = rows
        self.table = table
        self._sizes: set[int] | None = None
        self._indexes: dict[Mode, tuple[Callable[[Goal], Any], dict[Any, Any]]] = {}

    def select(self, goal: Goal, mode: Mode | None = None) -> Collection[Lit]:
        """The rows that fit a goal which has an unknown argument."""
        mode = mode or mode_of(goal)
        key, index = self._indexes.get(mode) or self.index(mode)
        found = index.get(key(goal), ())
        return [found] if found and type(found) is tuple else found

    def index(self, mode: Mode) -> tuple[Callable[[Goal], Any], dict[Any, Any]]:
        """How to take the key from a goal, and each key's row or list of rows."""
        if mode not in self._indexes:
            known = [place for place in range(1, len(mode)) if mode[place]]
            key = itemgetter(*known or [0])
            rows: Collection[Lit] = self.rows
            self._sizes = self._sizes or set(map(len, rows))
            if len(mode) not in self._sizes:
                return key, {}
            if len(self._sizes) > 1:
                rows = [row for row in rows if len(row) == len(mode)]
            sample = list(map(key, islice(rows, 1000)))
            index: dict[Any, Any] = {}
            if len(set(sample)) == len(sample):
                index = dict(zip(map(key, rows), rows, strict=True))
            if len(index) < len(rows):
                index, remaining = {}, iter(rows)
                while chunk := list(islice(remaining, 100_000)):
                    check_time()
                    for row in chunk:
                        index.setdefault(key(row), []).append(row)
            self._indexes[mode] = key, index
        return self._indexes[mode]

    def branching(self, mode: Mode) -> tuple[int, int]:
        """How many rows there are, and how many different keys they have."""
        return len(self.rows), len(self.index(mode)[1])


def block_of(name: str, table: Table) -> Block:
    """The facts that a table gives to the predicate with this signed name."""
    facts = zip(repeat(name), *(column.terms() for column in table.columns), strict=False)
    return Block({fact: number for fact, number in zip(facts, table.numbers, strict=False) if None not in fact}, table)


def stacked(blocks: tuple[Block, ...], block: Block) -> tuple[Block, ...]:
    """One more block. Those of one origin and like size are merged, so that there are only ever a few."""
    if block.table and block.table.is_file:
        return (*blocks, block)
    alike = [other for other in blocks if _origin(other) == _origin(block)]
    others = [other for other in blocks if _origin(other) != _origin(block)]
    while alike and len(alike[-1].rows) <= 2 * len(block.rows):
        earlier = alike.pop()
        table = earlier.table and block.table and earlier.table.followed_by(block.table)
        block = Block({**block.rows, **earlier.rows}, table)
    return (*others, *alike, block)


def _origin(block: Block) -> object:
    return block.table and (block.table.name, block.table.arity, block.table.file)
