"""Clauses and directives, with the places that they come from."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from delpasp.errors import Place, printable
from delpasp.knowledge.facts import TableBlock, goal_of
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.operators import AGGREGATES
from delpasp.language.source import Span, place_of
from delpasp.language.terms import Lit

_LONGEST_COMMENT = 90
"""Enough for the title of an article. The page and the JSON have the whole of a longer comment."""
_has_places = ContextVar("has_places", default=True)


@contextmanager
def unplaced() -> Iterator[None]:
    """Cite no place, comment or expert inside. A line's number would tell how many private facts stand above it."""
    token = _has_places.set(False)
    try:
        yield
    finally:
        _has_places.reset(token)


class Citation(NamedTuple):
    text: str
    kind: str
    """fact, strict, defeasible, presumption, function, aggregate or directive."""
    place: Place | None
    label: str | None = None
    comment: str = ""
    """The comment just above a rule, which says where the rule comes from."""
    expert: str | None = None
    """The expert that it was learned from."""

    @property
    def is_row(self) -> bool:
        return bool(self.place and not self.place.column)

    @property
    def origin(self) -> str:
        return f"learned from {printable(self.expert)}" if self.expert else ""

    @property
    def authority(self) -> str:
        """The comment and the expert, short enough to stand in a sentence."""
        comment = textwrap.shorten(self.comment, _LONGEST_COMMENT, placeholder=" ...")
        return "; ".join(filter(None, [printable(comment if "..." in comment else comment.rstrip(".")), self.origin]))

    @property
    def statement(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text

    @property
    def where(self) -> str:
        """The file and line, the table and row, or nothing for what was never written down."""
        if self.place is None:
            return {"function": "computed in Python", "aggregate": "computed"}.get(self.kind, "")
        return f"{printable(self.place.file)}:{self.place.line}" if self.place.column else str(self.place)

    @property
    def source(self) -> str:
        return ", ".join(filter(None, [self.where, self.origin]))

    @property
    def short_source(self) -> str:
        """The same without the file's folder."""
        return self._replace(place=self.place and self.place._replace(file=os.path.basename(self.place.file))).source

    def after(self, words: str) -> str:
        """Some words, and then the place in brackets."""
        return f"{words} ({self.source})" if self.source else words

    def __str__(self) -> str:
        return self.after(self.statement)


def cite(program: Program, clause: Clause) -> Citation:
    """A clause of the program, or an instance of one."""
    place = program.place(clause) or place_of(clause.span)
    if clause.is_fact:
        kind = "function" if place is None and clause.head[0] in program.functions else "fact"
        kind = "aggregate" if place is None and clause.head[0] in AGGREGATES else kind
    else:
        kind = "strict" if clause.strict else "defeasible" if clause.body or clause.assumed else "presumption"
    if not _has_places.get():
        return Citation(str(clause), kind, None, clause.label)
    comment = "" if clause.is_fact else program.citation(clause)
    place = place and place._replace(text="")
    return Citation(str(clause), kind, place, clause.label, comment, program.learned_from(clause))


def cite_empty_cell(program: Program, literal: Lit) -> str:
    """The empty cell for want of which a row gives no instance of the literal, or nothing if there is none."""
    goal = goal_of(literal)
    for block in program.predicate(literal[0]).blocks if _has_places.get() else ():
        if isinstance(block, TableBlock) and block.table.is_file and (gap := block.rows.empty_cell(goal)):
            heading, row = gap
            return printable(f'"{heading}" is empty in {Place(os.path.basename(block.table.name), row)}')
    return ""


def rule_name(program: Program, clause: Clause) -> str:
    """A clause by its label, or else its file and line. All the rows of a table have the table's name."""
    if clause.label:
        return clause.label
    place = (program.place(clause) or place_of(clause.span)) if _has_places.get() else None
    if place is None:
        return str(next(iter(program.sources(clause)), clause))
    return f"{printable(place.file)}:{place.line}" if place.column else printable(place.file)


def cite_directive(directive: object, span: Span | None, expert: str | None = None) -> Citation:
    if not _has_places.get():
        return Citation(str(directive), "directive", None)
    return Citation(str(directive), "directive", span.place._replace(text="") if span else None, expert=expert)
