"""Clauses and directives, with the places that they come from."""

from __future__ import annotations

from typing import NamedTuple

from delpasp.errors import Place, printable
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.source import Span, place_of


class Citation(NamedTuple):
    text: str
    kind: str
    """fact, strict, defeasible, presumption, function or directive."""
    place: Place | None
    label: str | None = None

    @property
    def statement(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text

    @property
    def where(self) -> str:
        """The file and line, the table and row, or nothing for what was never written down."""
        if self.place is None:
            return "computed in Python" if self.kind == "function" else ""
        return f"{printable(self.place.file)}:{self.place.line}" if self.place.column else str(self.place)

    def after(self, words: str) -> str:
        """Some words, and then the place in brackets."""
        return f"{words} ({self.where})" if self.where else words

    def __str__(self) -> str:
        return self.after(self.statement)


def cite(program: Program, clause: Clause) -> Citation:
    """A clause of the program, or an instance of one."""
    place = program.place(clause) or place_of(clause.span)
    if clause.is_fact:
        kind = "function" if place is None and clause.head[0] in program.functions else "fact"
    else:
        kind = "strict" if clause.strict else "defeasible" if clause.body or clause.assumed else "presumption"
    return Citation(str(clause), kind, place and place._replace(text=""), clause.label)


def rule_name(program: Program, clause: Clause) -> str:
    """A clause by its label, or else its file and line. All the rows of a table have the table's name."""
    citation = cite(program, clause)
    if citation.place and not citation.place.column:
        return printable(citation.place.file)
    return citation.label or citation.where or str(next(iter(program.sources(clause)), clause))


def cite_directive(directive: object, span: Span | None) -> Citation:
    return Citation(str(directive), "directive", span.place._replace(text="") if span else None)
