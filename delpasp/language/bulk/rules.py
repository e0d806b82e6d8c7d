"""Statements that would be plain but for a label or variables, and priorities between two labels.

A program needs all of these before its first query, so they are read at once, but several times as fast as the parser.

>>> from delpasp.language.source import Source
>>> source = Source("r1: leaves(X) -< guest(X), not owes(X, _).")
>>> RuleReader(Features.of(source.text)).read(Span(source, 0, len(source.text)))
leaves(X) -< guest(X), not owes(X, _)
"""

from __future__ import annotations

from delpasp.language.bulk import patterns
from delpasp.language.bulk.literals import literal
from delpasp.language.bulk.patterns import STRICT, Features
from delpasp.language.clauses import Clause
from delpasp.language.directives import Priority
from delpasp.language.scopes import ScopeError, localized
from delpasp.language.source import Span
from delpasp.language.terms import Lit, Term, Var

_BLANK = Var("_")


class RuleReader:
    """Reads the statements of one text, which has these features."""

    def __init__(self, features: Features) -> None:
        self._statement = patterns.rule(features).fullmatch
        self._conditions = patterns.condition(features).findall
        self._arguments: dict[tuple[str, int], tuple[tuple[Term, ...], int]] = {}
        """Rules repeat argument lists such as `X, Y`. Each is read once for each count of the `_` before it."""

    def read(self, span: Span) -> Clause | Priority | None:
        """What the parser would give, or None if this is a job for the parser."""
        found = self._statement(span.source.text, span.start, span.end)
        if not found:
            return None
        higher, lower, label, name, head, arrow, body = found.groups("")
        if lower:
            return Priority(higher, lower)
        literals: list[Lit] = []
        assumed: list[Lit] = []
        target, blanks = literals, 0
        for predicate, text in [(name, head[1:-1]), *self._conditions(body, 0, len(body) - 1)]:
            if predicate == "not":
                target = assumed
            elif predicate != "true":
                terms, blanks = self._arguments.get((text, blanks)) or self._read_arguments(text, blanks)
                target.append((predicate, *terms))
                target = literals
        try:
            closed, absent = localized(literals, assumed) if assumed else (literals, ())
        except ScopeError:
            return None
        return Clause(closed[0], tuple(closed[1:]), absent, not arrow or arrow in STRICT, label or None, span)

    def _read_arguments(self, text: str, blanks: int) -> tuple[tuple[Term, ...], int]:
        terms, count = literal("", text)[1:], blanks

        def numbered(term: Term) -> Term:
            nonlocal count
            count += term is _BLANK
            return tuple(map(numbered, term)) if type(term) is tuple else Var(f"_#{count}") if term is _BLANK else term

        known = self._arguments[text, blanks] = (numbered(terms) if "_" in text else terms), count
        return known
