"""When a condition of a rule can be tried, and the order in which a join tries them."""

from __future__ import annotations

from collections.abc import Container, Iterable

from delpasp.knowledge.program import Program
from delpasp.language import builtins
from delpasp.language.operators import AGGREGATES, BUILT_INS, COMPUTED, EQUAL, IN
from delpasp.language.terms import Lit, Term, variables


def inputs(program: Program, condition: Lit) -> Lit:
    """The arguments that must be known before a built-in, an aggregate or a function is tried. Others have none."""
    if condition[0] in BUILT_INS:
        return builtins.inputs(condition)
    if condition[0] in AGGREGATES:
        return condition[2:]
    function = program.functions.get(condition[0])
    return condition[1 : 1 + function.inputs(len(condition) - 1)] if function else ()


def is_ready(program: Program, condition: Lit, known: Container[Term] = ()) -> bool:
    """Whether the condition can be tried once the known variables have their values."""
    if condition[0] == EQUAL:
        return builtins.is_ready(condition, known)
    return all(var in known for var in variables(*inputs(program, condition)))


def in_join_order(
    program: Program, conditions: Iterable[Lit], known: Container[Term], defer: bool = False, first: Lit | None = None
) -> list[Lit]:
    """The conditions that are ready, the cheapest first: tests before joins, and facts before rules.

    With `defer`, tests of derived literals wait for the joins with facts. `first` goes ahead of tests like itself, and
    behind joins like itself.
    """

    def cost(condition: Lit) -> tuple[int, ...]:
        name = condition[0]
        unknown = [n for n, term in enumerate(condition) if any(var not in known for var in variables(term))]
        if name in AGGREGATES or (name == IN and unknown):
            return 1, 2
        is_derived = name not in COMPUTED and program.predicate(name).has_rules
        if name in BUILT_INS or not unknown:
            is_computed = name in BUILT_INS or name in program.functions
            return 2 * (is_derived and defer), is_derived, condition is not first, bool(unknown), is_computed
        is_linked = any(var in known for var in variables(condition))
        if is_linked and not is_derived:
            return 1, condition is first
        is_open = any((name, n) in program.outline.open for n in unknown)  # It may hold for every term.
        return 3, is_open, not is_linked, len(unknown) == len(condition) - 1, is_derived, condition is first

    ready = [condition for condition in conditions if is_ready(program, condition, known)]
    return sorted(ready, key=cost) if len(ready) > 1 else ready


def next_condition(program: Program, conditions: Iterable[Lit], known: Container[Term] = ()) -> Lit | None:
    """The one that a join would try first. None if all of them wait for a value."""
    return next(iter(in_join_order(program, conditions, known, defer=True)), None)
