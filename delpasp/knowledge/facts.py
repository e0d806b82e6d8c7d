"""The fact index.

A *goal* is a literal with None for each argument that is still unknown.

>>> Block(dict.fromkeys([("owns", "ann", "acme"), ("owns", "bo", "zeta")])).select(("owns", "bo", None))
[('owns', 'bo', 'zeta')]
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, islice, repeat
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from delpasp.language.terms import Lit, is_ground
from delpasp.limits import check_time

if TYPE_CHECKING:
    from delpasp.tables.columns import Positions
    from delpasp.tables.table import Table

Goal = tuple[Any, ...]
Mode = tuple[bool, ...]
"""Which places of a goal are known. The first is the name."""

_KEY_TO_VALUE = (True, True, False)
"""The mode of `score(ann, S)`. Most goals on a wide file have it, so it has a short path."""
_FEW = 8
"""Looking through this many rows costs about as much as one step of grounding, so they need no index of their own."""
_GAPS_SOUGHT = 1000
"""An empty cell is looked for in this many rows of one key, which keeps a reason within milliseconds."""


def goal_of(pattern: Lit) -> Goal:
    return tuple([term if is_ground(term) else None for term in pattern])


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

    @property
    def size(self) -> int:
        """At least the number of literals, found at no cost."""
        return len(self.table.numbers if self.table else self.rows)

    def read(self) -> None:
        """Read the rows that are still text. This block has none."""

    def select(self, goal: Goal, mode: Mode | None = None) -> Collection[Lit]:
        """The rows that fit a goal which has an unknown argument."""
        mode = mode or mode_of(goal)
        key, index = self._indexes.get(mode) or self._index(mode)
        found = index.get(key(goal), ())
        return [found] if found and type(found) is tuple else found

    def branching(self, mode: Mode) -> tuple[int, int]:
        """How many rows there are, and how many different keys they have."""
        return self.size, len(self._index(mode)[1])

    def index(self, mode: Mode) -> None:
        """Get ready for goals of this mode."""
        self.branching(mode)

    def _index(self, mode: Mode) -> tuple[Callable[[Goal], Any], dict[Any, Any]]:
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


class TableFacts(Mapping[Lit, int]):
    """The facts of a table, each with the number of its first row. A fact is made only when it is asked for.

    To find `score(ann, S)`, the index of the first column gives ann's row, and the second column gives its cell. The
    index belongs to the column, so `income(ann, I)` from the same file uses it too.
    """

    def __init__(self, name: str, table: Table) -> None:
        self.name = name
        self.table = table
        self._joint: dict[Mode, Positions] = {}
        self._wide: dict[Goal, list[Lit]] = {}
        self._latest: Lit | None = None
        """The fact that was made last, which the grounder is likely to ask about next."""

    def __contains__(self, fact: Any) -> bool:
        return fact == self._latest or self._first(fact) is not None

    def __getitem__(self, fact: Lit) -> int:
        if (position := self._first(fact)) is None:
            raise KeyError(fact)
        return self.table.numbers[position]

    def __iter__(self) -> Iterator[Lit]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    def __reduce__(self) -> tuple[Any, ...]:
        return TableFacts, (self.name, self.table)

    @cached_property
    def _all(self) -> list[Lit]:
        columns = self.table.columns
        facts = dict.fromkeys(zip(repeat(self.name), *(column.terms() for column in columns))) if columns else {}
        check_time()
        return [fact for fact in facts if None not in fact] if any(one.gaps() for one in columns) else list(facts)

    def _first(self, fact: Lit) -> int | None:
        columns = self.table.columns
        if len(fact) == len(columns) + 1 > 1 and fact[0] == self.name and None not in fact:
            if len(columns) == 2 and type(only := columns[0].positions.get(fact[1])) is int:
                return only if columns[1].cell(only) == fact[2] else None
            for position in self._candidates(fact, (True,) * len(fact)):
                for place in range(1, len(columns)):
                    if columns[place].cell(position) != fact[place + 1]:
                        break
                else:
                    return position
        return None

    def select(self, goal: Goal, mode: Mode) -> Collection[Lit]:
        columns = self.table.columns
        if len(goal) != len(columns) + 1:
            return ()
        if mode == _KEY_TO_VALUE and type(only := columns[0].positions.get(goal[1])) is int:
            if (value := columns[1].cell(only)) is None:
                return ()
            self._latest = latest = self.name, goal[1], value
            return [latest]
        if True not in mode[1:]:
            return self._all
        positions = self._candidates(goal, mode)
        if len(positions) > _FEW and goal in self._wide:
            return self._wide[goal]
        facts = []
        for position in positions:
            fact = [self.name]
            for place, column in enumerate(columns, 1):
                term, wanted = column.cell(position), goal[place]
                if term is None or (wanted is not None and term != wanted):
                    break
                fact.append(term)
            else:
                self._latest = tuple(fact)
                facts.append(tuple(fact))
        if len(facts) > 1:
            facts = list(dict.fromkeys(facts))
        if len(positions) > _FEW:
            self._wide[goal] = facts
        return facts

    def empty_cell(self, goal: Goal) -> tuple[str, int] | None:
        """The heading and the row's number of an empty cell, in a row that has the goal's first known argument."""
        columns, mode = self.table.columns, mode_of(goal)
        if len(goal) != len(columns) + 1 or True not in mode[1:]:
            return None
        place = mode.index(True, 1)
        found = columns[place - 1].positions.get(goal[place], ())
        for position in (found,) if isinstance(found, int) else found[:_GAPS_SOUGHT]:
            cells = [column.cell(position) for column in columns]
            if None in cells and all(None in pair or pair[0] == pair[1] for pair in zip(cells, goal[1:], strict=True)):
                return columns[cells.index(None)].name, self.table.numbers[position]
        return None

    def _candidates(self, goal: Goal, mode: Mode) -> Sequence[int]:
        """The rows that agree with the goal's first known argument, or with all of them if that leaves too many."""
        place = mode.index(True, 1)
        found = self.table.columns[place - 1].positions.get(goal[place], ())
        if type(found) is list and len(found) > _FEW and True in mode[place + 1 :]:
            found = self.joint_index(mode).get(tuple(compress(goal[1:], mode[1:])), ())
        return (found,) if isinstance(found, int) else found

    def joint_index(self, mode: Mode) -> Positions:
        from delpasp.tables.columns import positions_of

        if mode not in self._joint:
            known = compress(self.table.columns, mode[1:])
            self._joint[mode] = positions_of(list(zip(*(column.terms() for column in known), strict=True)))
        return self._joint[mode]


class TableBlock(Block):
    """A block whose facts stay in the columns of their table."""

    __slots__ = ()
    rows: TableFacts
    table: Table

    def select(self, goal: Goal, mode: Mode | None = None) -> Collection[Lit]:
        return self.rows.select(goal, mode or mode_of(goal))

    def branching(self, mode: Mode) -> tuple[int, int]:
        known = list(compress(self.table.columns, mode[1:]))
        if len(mode) != self.table.arity + 1 or not known:
            return self.size, int(len(mode) == self.table.arity + 1)
        keys = len(known[0].positions)
        return self.size, len(self.rows.joint_index(mode)) if known[1:] and self.size > _FEW * keys else keys


def block_of(name: str, table: Table) -> Block:
    """The facts that a table gives to the predicate with this signed name."""
    return TableBlock(TableFacts(name, table), table)


def stacked(blocks: tuple[Block, ...], block: Block) -> tuple[Block, ...]:
    """One more block. Those of one origin and like size are merged, so that there are only ever a few."""
    if block.table and block.table.is_file:
        return (*blocks, block)
    origin = _origin(block)
    alike = [other for other in blocks if _origin(other) == origin]
    others = [other for other in blocks if other not in alike]
    while alike and alike[-1].size <= 2 * block.size:
        earlier = alike.pop()
        if isinstance(earlier, TableBlock) and block.table:
            block = block_of(earlier.rows.name, earlier.table.followed_by(block.table))
        else:
            block = Block({**block.rows, **earlier.rows})
    return (*others, *alike, block)


def _origin(block: Block) -> object:
    """Tables with other types stay apart, so that merging never turns a column of numbers into a mixed one."""
    return block.table and (block.table.name, block.table.file, *[column.type for column in block.table.columns])
