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


_Change = tuple[Sequence[Statement], Sequence[Statement], str]
"""The statements that one change added, those that it cut first, and its note."""

_MOST_PENDING = 64
"""Changes are only listed until there are so many, or the result is read. Working them in together is much quicker."""


class _Difference(NamedTuple):
    """Both mappings are by `_key`. A clause has several additions if it was added under several labels."""

    added: Mapping[Hashable, tuple[Addition, ...]]
    cut: Mapping[Hashable, Statement]
    """Only statements of the text."""
    next_number: int

    def after(self, changes: Iterable[_Change], text: ProgramText) -> _Difference:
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
        return _Difference(
            updated(self.added, {key: some for key, some in added.items() if some}, added),
            updated(self.cut, {key: one for key, one in cut.items() if one is not None}, cut),
            number,
        )


class Edits:
    """It never changes: `changed` gives a new one."""

    __slots__ = ("_state", "_text")

    def __init__(
        self, text: ProgramText, state: tuple[_Difference, tuple[_Change, ...]] = (_Difference({}, {}, 0), ())
    ) -> None:
        self._text, self._state = text, state

    def changed(self, new: Sequence[Statement], gone: Sequence[Statement], note: str) -> Edits:
        difference, pending = self._state
        if len(pending) == _MOST_PENDING:
            difference, pending = self._difference(), ()
        return Edits(self._text, (difference, (*pending, (new, gone, note))))

    def _difference(self) -> _Difference:
        difference, pending = self._state
        if pending:
            self._state = (difference := difference.after(pending, self._text)), ()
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
        for key in dict.fromkeys([*differing_keys(earlier.cut, self.cut), *differing_keys(earlier.added, self.added)]):
            written = self.cut.get(key) or earlier.cut.get(key)
            before, after = earlier._statement(key, written), self._statement(key, written)
            if before != after:
                gained += [] if after is None else [after]
                lost += [] if before is None else [before]
        return gained, lost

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
