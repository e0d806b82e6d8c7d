"""What an aggregate may rest on. Its value counts as a fact, so it must be one that Π settles before it is needed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from delpasp.errors import ProgramError
from delpasp.knowledge.outline import bound_variables, literals_read, tuple_rule
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.operators import AGGREGATES
from delpasp.language.source import place_of
from delpasp.language.terms import Lit, is_ground, variables
from delpasp.stackless import reachable


class Misfit(NamedTuple):
    """A rule with an aggregate that has no meaning, and the rule that is the cause, which may be the same one."""

    rule: Clause
    cause: Clause
    error: ProgramError


def misfits(program: Program) -> Iterator[Misfit]:
    """One for each aggregate that rests on a defeasible rule, on its own rule, or on every term there is."""
    for rule, aggregate in program.outline.aggregates:
        if not _is_stated(program, aggregate) and (found := _fault(program, rule, aggregate)):
            yield Misfit(
                rule, found[0], ProgramError(f"the {aggregate[0]} in `{rule}` {found[1]}", place_of(rule.span))
            )


def _is_stated(program: Program, aggregate: Lit) -> bool:
    """Whether a fact or an `#except` settles it. So a learned rule fits, whatever the client says of its parts."""
    stated = program.predicate(aggregate[0])
    return is_ground(aggregate) and (stated.stores(aggregate) or stated.excepts(Clause(aggregate)))


def _fault(program: Program, rule: Clause, aggregate: Lit) -> tuple[Clause, str] | None:
    def rules_for(key: tuple[str, int]) -> list[Clause]:
        return [below for below in program.predicate(key[0]).rules() if len(below.head) == key[1]]

    def needed(key: tuple[str, int]) -> Iterator[tuple[str, int]]:
        conditions = (one for below in rules_for(key) for one in below.body)
        computed = (one for one in conditions if one[0] not in AGGREGATES or not _is_stated(program, one))
        return ((one[0], len(one)) for one in literals_read(computed))

    for name, size in reachable([(one[0], len(one)) for one in literals_read([aggregate])], needed):
        for below in rules_for((name, size)):
            if not below.strict:
                where = f" ({below.span.place})" if below.span else ""
                remedy = "an aggregate may use only facts and strict rules, so write that one with `<-`"
                return below, f"rests on the defeasible rule `{below}`{where}; {remedy}"
            if below is rule:
                return rule, f"rests on {name}/{size - 1}, which this rule derives; give the result a name of its own"
    inner = tuple_rule(aggregate)
    bound = bound_variables(inner.body, program.outline.open, variables(*aggregate[2:]))
    for variable in variables(inner.head, *inner.body):
        if variable not in bound:
            return rule, f"would let {variable} take every term there is; add a condition that lists its values"
    return None
