"""Warnings about variables: those that are probably misspelt, or that do not range over what they seem to."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from delpasp.checks.inventory import is_variable, scopes_of
from delpasp.errors import Notice, Place
from delpasp.language.clauses import Clause
from delpasp.language.operators import AGGREGATES, EQUAL, IN, IS, SUM
from delpasp.language.source import Span, place_of
from delpasp.language.terms import Local, subterms, variables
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
        tokens = re.compile(TOKEN).finditer(span.source.text, span.start, span.end)
        for token, following in pairwise(tokens):
            if token[1] in names and following[1] not in ("(", ":"):
                places[token[1]] = span.source.place(token.start(1))
    return places.items()


def tested_assumptions(rule: Clause) -> Iterator[Notice]:
    """In `not owes(X, Y), Y \\= bar` the test takes Y out of the `not`, so any Y that is not owed will do."""
    scope = next(scopes_of(rule))
    givers = [one for one in rule.body if one[0] in (EQUAL, IS, IN) or one[0] in AGGREGATES]
    bound = variables(rule.head, *scope.needed, *givers)
    for variable in variables(*rule.assumed):
        if variable not in bound:
            advice = "to say that there is none, put the literal and the test in a rule of their own, under `not`"
            yield Notice(
                f"this holds if there is some {variable} for which the `not` does; {advice}", place_of(rule.span)
            )


def merging_sums(rule: Clause) -> Iterator[Notice]:
    """`#sum{A : cost(C, _, A)}` adds each different amount once, which is seldom what is meant."""
    for scope in scopes_of(rule):
        if scope.aggregate and scope.aggregate.name == SUM and len(scope.aggregate.terms) == 1:
            summed = set(subterms(scope.aggregate.terms))
            if any(type(term) is Local and term not in summed for term in subterms(scope.needed)):
                advice = "put what tells them apart before the colon too, as in #sum{A, E : cost(E, A)}"
                yield Notice(f"this #sum adds equal amounts only once; {advice}", place_of(rule.span))
