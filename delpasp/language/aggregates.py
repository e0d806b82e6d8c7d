"""Aggregates: how one is held as a literal, and its value.

`T = #sum{A, E : cost(E, A), not waived(E)}` is the literal `("#sum", T, [A, E], [cost(E, A)], [waived(E)])`, in which
A and E are `Local`. Once T and the rule's other variables have values it is ground, and counts as a fact.

>>> total("#sum", {(20, "lunch"), (20, "dinner")}), total("#count", set()), total("#min", set())
(40, 0, None)
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from delpasp.language.builtins import Undefined, check_order, evaluate
from delpasp.language.operators import COUNT, MIN, SUM
from delpasp.language.spelling import spell
from delpasp.language.terms import LIST, Lit, Term, order


class Aggregate(NamedTuple):
    """The parts of an aggregate. `absent` holds the literals that stand under `not` in its conditions."""

    name: str
    result: Term
    terms: tuple[Term, ...]
    conditions: tuple[Lit, ...]
    absent: tuple[Lit, ...] = ()

    @classmethod
    def of(cls, literal: Lit) -> Aggregate:
        name, result, terms, conditions, absent = literal
        return cls(name, result, terms[1:], conditions[1:], absent[1:])

    @property
    def literal(self) -> Lit:
        return self.name, self.result, (LIST, *self.terms), (LIST, *self.conditions), (LIST, *self.absent)


def total(name: str, tuples: Collection[tuple[Term, ...]]) -> Term | None:
    """The aggregate's value over distinct tuples, or None if it has none. All but #count read each one's first term."""
    if name == COUNT:
        return len(tuples)
    values = [row[0] for row in tuples]
    others = sorted({value for value in values if isinstance(value, str | tuple)}, key=order)
    if name == SUM:
        if others:
            raise Undefined(f"{spell(evaluate(others[0]))} is not a number")
        value = sum(values)
        return value.numerator if value.denominator == 1 else value
    # Numbers can always be ordered. For the rest it is enough that each has an order with the one before it.
    number = next((value for value in values if not isinstance(value, str | tuple)), None) if others else None
    for n, other in enumerate(others):
        check_order(others[max(n - 1, 0)] if number is None else number, other)
    return (min if name == MIN else max)(values, default=None)
