"""The statements of a program that are not clauses. Each prints as program text, without its dot."""

from __future__ import annotations

from typing import NamedTuple

from delpasp.language.clauses import Argument, Clause
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit

CRITERIA = ("priority", "specificity", "more_specific", "none")
DEFAULT_CRITERIA = ("priority", "specificity")
LIDIA_CRITERIA = {"more_specific": "more_specific", "rules_priorities": "priority", "defeater2assumption": None}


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


class Criteria(NamedTuple):
    """`#criterion`, or one of LIDIA's ways of naming a criterion, with the names as they were written."""

    names: tuple[str, ...]
    lidia: bool = False

    def __str__(self) -> str:
        return f"use_criterion({self.names[0]})" if self.lidia else f"#criterion {', '.join(self.names)}"


Directive = Priority | Prefer | Exemption | Guard | Criteria
Statement = Clause | Directive


def write(statement: Statement) -> str:
    """A whole statement, with its label and its dot."""
    label = f"{statement.label}: " if isinstance(statement, Clause) and statement.label else ""
    return f"{label}{statement}."
