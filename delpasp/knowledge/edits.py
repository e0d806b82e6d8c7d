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


class Edits(NamedTuple):
    """Both mappings are by `_key`. A clause has several additions if it was added under several labels."""

    added: Mapping[Hashable, tuple[Addition, ...]] = {}
    cut: Mapping[Hashable, Statement] = {}
    """Only statements of the text."""
    next_number: int = 0

    def changed(self, new: Iterable[Statement], gone: Sequence[Statement], note: str, text: ProgramText) -> Edits:
        added, cut, number = self
        if gone:
            leaving = {_key(statement): statement for statement in gone}
            added = updated(added, {}, [key for key in leaving if key in added])
            cut = updated(cut, {key: one for key, one in leaving.items() if key not in cut and text.has(one)})
        additions: dict[Hashable, tuple[Addition, ...]] = {}
        restored = []
        for statement in new:
            key = _key(statement)
            if key in cut and _is_as_written(statement, cut[key], text):
                restored.append(key)
                continue
            earlier = additions.get(key) or added.get(key, ())
            if not earlier or not any(_label(one.statement) == _label(statement) for one in earlier):
                additions[key] = (*earlier, Addition(number, statement, note))
                number += 1
        return Edits(
            updated(added, additions) if additions else added, updated(cut, {}, restored) if restored else cut, number
        )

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
