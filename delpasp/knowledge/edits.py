"""How a program differs from its text. A change that undoes another leaves no trace, so this does not grow with use."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from delpasp.knowledge.overlay import differing_keys, updated
from delpasp.knowledge.text import ProgramText, identity
from delpasp.language.clauses import Clause
from delpasp.language.directives import Prefer, Statement


class Addition(NamedTuple):
    """A statement to write at the end of the text, under the comment `note`."""

    number: int
    statement: Statement
    note: str


_Edit = tuple[Sequence[Statement], Sequence[Statement], str]
"""The statements that one change added, those that it cut first, and its note."""

_REMEMBERED = 64
"""So many of the latest changes are listed, which is more than most sessions make. They are worked into the difference
only when that is read or the list would lose one, since doing many together is much quicker."""


class _NetEdits(NamedTuple):
    """Both mappings are by `_key`. A clause has several additions if it was added under several labels."""

    added: Mapping[Hashable, tuple[Addition, ...]]
    cut: Mapping[Hashable, Statement]
    """Only statements of the text."""
    next_number: int

    def after(self, changes: Iterable[_Edit], text: ProgramText) -> _NetEdits:
        added: dict[Hashable, tuple[Addition, ...]] = {}
        cut: dict[Hashable, Statement | None] = {}
        number = self.next_number
        for new, gone, note in changes:
            for statement in gone:
                added[key := _key(statement)] = ()
                if cut.get(key, self.cut.get(key)) is None and text.has(statement):
                    cut[key] = statement
            for statement in new:
                written = cut.get(key := _key(statement), self.cut.get(key))
                earlier = added.get(key, self.added.get(key, ()))
                if written is not None and not earlier and _is_as_written(statement, written, text):
                    cut[key] = None
                elif not earlier or all(_label(one.statement) != _label(statement) for one in earlier):
                    added[key] = (*earlier, Addition(number, statement, note))
                    number += 1
        return _NetEdits(
            updated(self.added, {key: some for key, some in added.items() if some}, added),
            updated(self.cut, {key: one for key, one in cut.items() if one is not None}, cut),
            number,
        )


class Edits:
    """It never changes: `changed` gives a new one."""

    __slots__ = ("_count", "_latest", "_settled", "_text")

    def __init__(self, text: ProgramText) -> None:
        self._text = text
        self._count = 0
        self._latest: tuple[_Edit, ...] = ()
        self._settled = _NetEdits({}, {}, 0), 0
        """The difference after so many of the changes."""

    def changed(self, new: Sequence[Statement], gone: Sequence[Statement], note: str) -> Edits:
        if self._count - self._settled[1] == _REMEMBERED:
            self._difference()
        edits = object.__new__(Edits)
        edits._text, edits._count, edits._settled = self._text, self._count + 1, self._settled
        edits._latest = (*self._latest[1 - _REMEMBERED :], (new, gone, note))
        return edits

    def _difference(self) -> _NetEdits:
        difference, count = self._settled
        if count < self._count:
            difference = difference.after(self._latest[count - self._count :], self._text)
            self._settled = difference, self._count
        return difference

    @property
    def added(self) -> Mapping[Hashable, tuple[Addition, ...]]:
        return self._difference().added

    @property
    def cut(self) -> Mapping[Hashable, Statement]:
        return self._difference().cut

    def note_of(self, statement: Statement) -> str | None:
        """None if it was not added."""
        return next((one.note for one in self.added.get(_key(statement), ())), None)

    def cuts(self, statement: Statement) -> bool:
        return _key(statement) in self.cut

    def additions(self) -> list[Addition]:
        """In the order in which they were made."""
        return sorted([one for some in self.added.values() for one in some])

    def since(self, earlier: Edits) -> tuple[list[Statement], list[Statement]]:
        """The statements that were gained and those that were lost. A new label is neither."""
        gained, lost = [], []
        for key in dict.fromkeys(self._keys_changed(earlier)):
            written = self.cut.get(key) or earlier.cut.get(key)
            before, after = earlier._statement(key, written), self._statement(key, written)
            if before != after:
                gained += [] if after is None else [after]
                lost += [] if before is None else [before]
        return gained, lost

    def _keys_changed(self, other: Edits) -> list[Hashable]:
        """Those of the changes since the last version that the two share, if both remember it."""
        theirs = {id(change): place for place, change in enumerate(other._latest)}
        shared = [place for place, change in enumerate(self._latest) if id(change) in theirs]
        if shared:
            changes = self._latest[shared[-1] + 1 :] + other._latest[theirs[id(self._latest[shared[-1]])] + 1 :]
        elif max(self._count, other._count) <= _REMEMBERED:
            changes = self._latest + other._latest
        else:
            return [*differing_keys(other.cut, self.cut), *differing_keys(other.added, self.added)]
        return [_key(statement) for new, gone, _ in changes for statement in (*gone, *new)]

    def _statement(self, key: Hashable, written: Statement | None) -> Statement | None:
        if key in self.added:
            return self.added[key][0].statement
        return None if key in self.cut else written


def _key(statement: Statement) -> Hashable:
    """The statement's identity. Facts change most often, and a tuple is much quicker to look up than a clause."""
    return (statement.head,) if isinstance(statement, Clause) and statement.is_ground_fact else identity(statement)


def _label(statement: Statement) -> str | None:
    return statement.label if isinstance(statement, Clause) else None


def _is_as_written(statement: Statement, written: Statement, text: ProgramText) -> bool:
    if isinstance(statement, Clause):
        return set(text.labels_of(statement) or [None]) == {statement.label}
    return not (isinstance(statement, Prefer) and isinstance(written, Prefer)) or statement.winner == written.winner
