"""Which variables of a rule are local to one `not` or one aggregate.

In `leaves(X) -< guest(X), not owes(X, Y)`, X belongs to the rule, since it stands outside the `not`. Y stands nowhere
else, so it becomes a `Local`, and the instance `leaves(jon) -< guest(jon), not owes(jon, Y)` counts as ground.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from delpasp.language.aggregates import Aggregate
from delpasp.language.builtins import is_ready
from delpasp.language.operators import AGGREGATES, BUILT_INS
from delpasp.language.terms import Lit, Local, Var, substitute, variables


class ScopeError(Exception):
    """A variable whose meaning is unclear. The arguments are the variable and the message."""


def localized(literals: Sequence[Lit], assumed: Sequence[Lit]) -> tuple[tuple[Lit, ...], tuple[Lit, ...]]:
    """A rule's head and body, and its assumptions, with a `Local` in place of each local variable."""
    shared = set(variables(*[one[1] if one[0] in AGGREGATES else one for one in literals]))
    aggregates = [one for one in literals if one[0] in AGGREGATES]
    if not aggregates and len(assumed) == 1:
        return tuple(literals), (_closed(assumed[0], shared),)
    for aggregate in aggregates:
        _check_aggregate(Aggregate.of(aggregate), shared)
    _check_negations(assumed, shared, variables(*aggregates))
    closed = tuple([_closed(one, shared) if one[0] in AGGREGATES else one for one in literals])
    return closed, tuple([_closed(one, shared) for one in assumed])


def _closed(literal: Lit, shared: Collection[Var]) -> Lit:
    own = [var for var in variables(literal) if var not in shared]
    return substitute(literal, {var: Local(n, repr(var)) for n, var in enumerate(own)}) if own else literal


def _check_negations(negated: Sequence[Lit], shared: Collection[Var], counted: Collection[Var] = ()) -> None:
    uses = Counter(var for literal in dict.fromkeys(negated) for var in variables(literal) if var not in shared)
    for var, count in uses.items():
        if count > 1 or var in counted:
            places = "two `not`s" if count > 1 else "a `not` and an aggregate"
            advice = "bind it in a condition of its own, or write `_` in each `not` to say that there is none"
            raise ScopeError(var, f"{var} stands in {places} and nowhere else; {advice}")


def _check_aggregate(aggregate: Aggregate, shared: Collection[Var]) -> None:
    """The conditions must give a value to each local variable, but for one that stands in a single `not`."""
    waiting = [one for one in aggregate.conditions if one[0] in BUILT_INS]
    known = {*shared, *variables(*(one for one in aggregate.conditions if one[0] not in BUILT_INS))}
    while ready := [one for one in waiting if is_ready(one, known)]:
        known.update(variables(*ready))
        waiting = [one for one in waiting if one not in ready]
    for var in variables(*aggregate.terms, *waiting):
        if var not in known:
            raise ScopeError(var, f"nothing in this {aggregate.name} gives {var} a value; add a condition that does")
    _check_negations(aggregate.absent, known)
