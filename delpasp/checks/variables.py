"""Warnings about variables: one that is probably misspelt, and a sum that takes equal amounts as one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from delpasp.checks.survey import is_variable, scopes_of
from delpasp.errors import Notice, Place
from delpasp.language.clauses import Clause
from delpasp.language.source import Span, place_of
from delpasp.language.terms import Local, subterms
from delpasp.language.tokens import TOKEN


def lone_variables(rule: Clause) -> Iterator[Notice]:
    if rule.is_fact:
        advice = "if it belongs to the rule before it, put a comma for that dot; a constant starts in lower case"
        yield Notice(f"the fact {rule} has a variable, so it holds for every term; {advice}", place_of(rule.span))
        return
    counts = Counter(map(repr, filter(is_variable, subterms(rule.literals))))
    lonely = {name for name, count in counts.items() if count == 1 and name[0] != "_"}
    for name, place in _variable_places(rule.span, lonely) if lonely else ():
        yield Notice(
            f"the variable {name} is used only once; check its spelling, or write _{name} if that is meant", place
        )


def _variable_places(span: Span | None, names: set[str]) -> Iterable[tuple[str, Place | None]]:
    """Where each of the variables stands. A predicate or a label may be spelled like one."""
    places: dict[str, Place | None] = dict.fromkeys(sorted(names), place_of(span))
    if span:
        tokens = TOKEN.finditer(span.source.text, span.start, span.end)
        for token, following in pairwise(tokens):
            if token[1] in names and following[1] not in ("(", ":"):
                places[token[1]] = span.source.place(token.start(1))
    return places.items()


def merging_sums(rule: Clause) -> Iterator[Notice]:
    """`#sum{A : cost(C, _, A)}` adds each different amount once, which is seldom what is meant."""
    for scope in scopes_of(rule):
        if scope.aggregate and scope.aggregate.name == "#sum" and len(scope.aggregate.terms) == 1:
            summed = set(subterms(scope.aggregate.terms))
            if any(type(term) is Local and term not in summed for term in subterms(scope.needed)):
                advice = "put what tells them apart before the colon too, as in #sum{A, E : cost(E, A)}"
                yield Notice(f"this #sum adds equal amounts only once; {advice}", place_of(rule.span))
