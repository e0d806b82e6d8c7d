"""The statements of a program that are not clauses. Each prints as program text, without its dot."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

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

T = TypeVar("T", bound=type)


def _distinct(kind: T) -> T:
    """Make a named tuple equal only to its own kind, so that `a > b` is not `#trust a > b`.

    Dataclasses behave so, but importing them would add a tenth to the time of a small query.
    """

    def same(self: tuple[object, ...], other: object) -> bool:
        return isinstance(other, kind) and tuple.__eq__(self, other)

    for name, method in {"__eq__": same, "__ne__": lambda self, other: not same(self, other)}.items():
        setattr(kind, name, method)
    return kind


@_distinct
class Priority(NamedTuple):
    """`r2 > r1` between labels, or `has_priority` between rules."""

    higher: str | Clause
    lower: str | Clause

    def __str__(self) -> str:
        if isinstance(self.higher, str):
            return f"{self.higher} > {self.lower}"
        return f"has_priority(({self.higher}), ({self.lower}))"


class Prefer(NamedTuple):
    """`#prefer`, whose relation is `>` or `=`."""

    first: Argument
    relation: str
    second: Argument

    @property
    def pair(self) -> frozenset[Argument]:
        return frozenset((self.first, self.second))

    @property
    def winner(self) -> Argument | None:
        return self.first if self.relation == ">" else None

    def __str__(self) -> str:
        return f"#prefer {self.first} {self.relation} {self.second}"


class Exemption(NamedTuple):
    """`#except` removes the instances of a clause, and `#allow` shields one from an `#except` with variables."""

    directive: str
    clause: Clause

    def __str__(self) -> str:
        return f"#{self.directive} {self.clause}"


class Guard(NamedTuple):
    """`#keep` or `#private`: for a label or literal, or with an arity for the predicate that `target` names."""

    directive: str
    target: Lit
    arity: int | None = None

    def __str__(self) -> str:
        return f"#{self.directive} {spell(self.target)}{'' if self.arity is None else f'/{self.arity}'}"


class CriterionDirective(NamedTuple):
    """`#criterion`, or one of LIDIA's ways of naming a criterion, with the names as they were written."""

    names: tuple[str, ...]
    lidia: bool = False

    def __str__(self) -> str:
        return f"use_criterion({self.names[0]})" if self.lidia else f"#criterion {', '.join(self.names)}"


@_distinct
class Declaration(NamedTuple):
    """`#input`, `#disclose` or `#personal`, for a predicate of either sign."""

    directive: str
    name: str
    arity: int

    def __str__(self) -> str:
        return f"#{self.directive} {spell((self.name,))}/{self.arity}"


@_distinct
class Include(NamedTuple):
    """`#include`, with the path as it was written."""

    path: str

    def __str__(self) -> str:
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


@_distinct
class TableDirective(NamedTuple):
    """`#table`, with the signed name of the facts. Without columns, it takes all that the table has."""

    name: str
    columns: tuple[TableColumn, ...]
    location: str

    def __str__(self) -> str:
        columns = f"({', '.join(map(str, self.columns))})" if self.columns else ""
        return f"#table {spell((self.name,))}{columns} from {quote(self.location)}"


@_distinct
class Phrase(NamedTuple):
    """`#phrase`, which says how reasons put a literal into words.

    >>> Phrase(("owns", Var("P"), "car"), "{P} has a car").say(("owns", "ann", "car"))
    'ann has a car'
    """

    literal: Lit
    text: str

    def say(self, literal: Lit, word: Callable[[Term], str] = spell) -> str | None:
        """The text with the literal's terms in it, or None if the phrase is for another literal."""
        binding: Binding = {}
        if not match(self.literal, literal, binding):
            return None
        return re.sub(PLACEHOLDER, lambda found: word(binding[Var(found[1])]) if found[1] else found[0][0], self.text)

    def __str__(self) -> str:
        return f"#phrase {spell(self.literal)} {quote(self.text)}"


@_distinct
class Agreed(NamedTuple):
    """`#agreed`, which records that a session with the named expert ended in agreement on a ground literal."""

    literal: Lit
    expert: str

    def __str__(self) -> str:
        return f"#agreed {spell(self.literal)} by {quote(self.expert)}"


@_distinct
class AgentName(NamedTuple):
    """`#agent`, the name under which clients record what they learn from this program."""

    name: str

    def __str__(self) -> str:
        return f"#agent {quote(self.name)}"


@_distinct
class Trust(NamedTuple):
    """`#trust`, between the names of two experts."""

    higher: str
    lower: str

    def __str__(self) -> str:
        return f"#trust {quote(self.higher)} > {quote(self.lower)}"


@_distinct
class Drop(NamedTuple):
    """`#drop` leaves out a statement of an included file, which saving may never change."""

    statement: Statement

    def __str__(self) -> str:
        return f"#drop {write(self.statement)[:-1]}"


Directive = (
    Priority
    | Prefer
    | Exemption
    | Guard
    | CriterionDirective
    | Declaration
    | Include
    | TableDirective
    | Phrase
    | Agreed
    | AgentName
    | Trust
    | Drop
)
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
