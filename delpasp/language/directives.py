"""The statements of a program that are not clauses. Each prints as program text, without its dot."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from delpasp.language.clauses import Argument, Clause
from delpasp.language.spelling import quote, spell
from delpasp.language.terms import Binding, Lit, Term, Var, match
from delpasp.language.tokens import is_name

CRITERIA = ("priority", "specificity", "more_specific", "none")
DEFAULT_CRITERIA = ("priority", "specificity")
LIDIA_CRITERIA = {"more_specific": "more_specific", "rules_priorities": "priority", "defeater2assumption": None}
COLUMN_TYPES = ("text", "number", "boolean", "date")
PLACEHOLDER = r"\{\{|\}\}|\{\s*+(\w++)\s*+\}"
"""A `{Variable}` in a phrase, or a doubled brace, which stands for one."""


class Directive:
    """It never changes. Equal ones are of one kind and have equal parts, so `a > b` is not `#trust a > b`."""

    parts: tuple[object, ...]

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.parts == self.parts

    def __hash__(self) -> int:
        return hash(self.parts)


class Priority(Directive):
    """`r2 > r1` between labels, or `has_priority` between rules."""

    parts: tuple[str | Clause, str | Clause]

    def __init__(self, higher: str | Clause, lower: str | Clause) -> None:
        self.higher, self.lower = self.parts = higher, lower

    def __repr__(self) -> str:
        if isinstance(self.higher, str):
            return f"{self.higher} > {self.lower}"
        return f"has_priority(({self.higher}), ({self.lower}))"


class Prefer(Directive):
    """`#prefer`, whose relation is `>` or `=`."""

    def __init__(self, first: Argument, relation: str, second: Argument) -> None:
        self.first, self.relation, self.second = self.parts = first, relation, second

    @property
    def pair(self) -> frozenset[Argument]:
        return frozenset((self.first, self.second))

    @property
    def winner(self) -> Argument | None:
        return self.first if self.relation == ">" else None

    def __repr__(self) -> str:
        return f"#prefer {self.first} {self.relation} {self.second}"


class Exemption(Directive):
    """`#except` removes the instances of a clause, and `#allow` shields one from an `#except` with variables."""

    def __init__(self, directive: str, clause: Clause) -> None:
        self.directive, self.clause = self.parts = directive, clause

    def __repr__(self) -> str:
        return f"#{self.directive} {self.clause}"


class Guard(Directive):
    """`#keep` or `#private`: for a label or literal, or with an arity for the predicate that `target` names."""

    def __init__(self, directive: str, target: Lit, arity: int | None = None) -> None:
        self.directive, self.target, self.arity = self.parts = directive, target, arity

    def __repr__(self) -> str:
        return f"#{self.directive} {spell(self.target)}{'' if self.arity is None else f'/{self.arity}'}"


class CriterionDirective(Directive):
    """`#criterion`, or one of LIDIA's ways of naming a criterion, with the names as they were written."""

    def __init__(self, names: tuple[str, ...], lidia: bool = False) -> None:
        self.names, self.lidia = self.parts = names, lidia

    def __repr__(self) -> str:
        return f"use_criterion({self.names[0]})" if self.lidia else f"#criterion {', '.join(self.names)}"


class Declaration(Directive):
    """`#input`, `#disclose` or `#personal`, for a predicate of either sign."""

    def __init__(self, directive: str, name: str, arity: int) -> None:
        self.directive, self.name, self.arity = self.parts = directive, name, arity

    def __repr__(self) -> str:
        return f"#{self.directive} {spell((self.name,))}/{self.arity}"


class Include(Directive):
    """`#include`, with the path as it was written."""

    def __init__(self, path: str) -> None:
        self.path, self.parts = path, (path,)

    def __repr__(self) -> str:
        return f"#include {quote(self.path)}"


class TableColumn(NamedTuple):
    """A column of a `#table`. Its header is None for `#row`, and its format is the text in `date("%d/%m/%Y")`."""

    header: str | None
    type: str | None = None
    format: str | None = None

    def __str__(self) -> str:
        if self.header is None:
            return "#row"
        header = self.header if is_name(self.header) and self.header.isascii() else quote(self.header)
        return header + (f": {self.type}" if self.type else "") + (f"({quote(self.format)})" if self.format else "")


class TableDirective(Directive):
    """`#table`, with the signed name of the facts. Without columns, it takes all that the table has."""

    def __init__(self, name: str, columns: tuple[TableColumn, ...], location: str) -> None:
        self.name, self.columns, self.location = self.parts = name, columns, location

    def __repr__(self) -> str:
        columns = f"({', '.join(map(str, self.columns))})" if self.columns else ""
        return f"#table {spell((self.name,))}{columns} from {quote(self.location)}"


class Phrase(Directive):
    """`#phrase`, which says how reasons put a literal into words.

    >>> Phrase(("owns", Var("P"), "car"), "{P} has a car").say(("owns", "ann", "car"))
    'ann has a car'
    """

    def __init__(self, literal: Lit, text: str) -> None:
        self.literal, self.text = self.parts = literal, text

    def say(self, literal: Lit, word: Callable[[Term], str] = spell) -> str | None:
        """The text with the literal's terms in it, or None if the phrase is for another literal."""
        binding: Binding = {}
        if not match(self.literal, literal, binding):
            return None
        return re.sub(PLACEHOLDER, lambda found: word(binding[Var(found[1])]) if found[1] else found[0][0], self.text)

    def __repr__(self) -> str:
        return f"#phrase {spell(self.literal)} {quote(self.text)}"


class Agreed(Directive):
    """`#agreed`, which records that a session with the named expert ended in agreement on a ground literal."""

    def __init__(self, literal: Lit, expert: str) -> None:
        self.literal, self.expert = self.parts = literal, expert

    def __repr__(self) -> str:
        return f"#agreed {spell(self.literal)} by {quote(self.expert)}"


class AgentName(Directive):
    """`#agent`, the name under which clients record what they learn from this program."""

    def __init__(self, name: str) -> None:
        self.name, self.parts = name, (name,)

    def __repr__(self) -> str:
        return f"#agent {quote(self.name)}"


class Trust(Directive):
    """`#trust`, between the names of two experts."""

    parts: tuple[str, str]

    def __init__(self, higher: str, lower: str) -> None:
        self.higher, self.lower = self.parts = higher, lower

    def __repr__(self) -> str:
        return f"#trust {quote(self.higher)} > {quote(self.lower)}"


class Drop(Directive):
    """`#drop` leaves out a statement of an included file, which saving may never change."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self.parts = statement, (statement,)

    def __repr__(self) -> str:
        return f"#drop {write(self.statement)[:-1]}"


Statement = Clause | Directive


def write(statement: Statement) -> str:
    """A whole statement, with its label and its dot."""
    label = f"{statement.label}: " if isinstance(statement, Clause) and statement.label else ""
    return f"{label}{statement}."


def write_together(statements: Iterable[Statement]) -> str:
    """Statements on one line, with priorities between labels gathered into tiers.

    >>> write_together([Priority("a", "c"), Priority("a", "d"), Priority("b", "c")])
    'a > c, d. b > c.'
    """
    below: dict[str, list[str]] = {}
    others = []
    for statement in statements:
        if isinstance(statement, Priority) and isinstance(statement.higher, str):
            below.setdefault(statement.higher, []).append(str(statement.lower))
        else:
            others.append(write(statement))
    above: dict[str, list[str]] = {}
    for higher, lower in below.items():
        above.setdefault(", ".join(lower), []).append(higher)
    return " ".join([*(f"{', '.join(higher)} > {lower}." for lower, higher in above.items()), *others])
