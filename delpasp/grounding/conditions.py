"""When a condition of a rule can be tried, and the order in which a join tries them."""

from __future__ import annotations

from collections.abc import Container, Iterable
from math import inf

from delpasp.grounding.recursion import names_beneath
from delpasp.knowledge.outline import makes_terms
from delpasp.knowledge.program import Program
from delpasp.language import builtins
from delpasp.language.operators import AGGREGATES, BUILT_INS, COMPUTED, EQUAL, IN
from delpasp.language.terms import Lit, Term, variables

_LINKED_FACTS = 1
"""The rank of a join with facts that share a variable with what is known."""
_WIDE = 64
"""A join that gives more rows than this for each key, as one on `read` or `write` does, waits for a narrower one."""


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
            return _LINKED_FACTS, 2
        is_derived = name not in COMPUTED and program.predicate(name).has_rules
        if name in BUILT_INS or not unknown:
            is_computed = name in BUILT_INS or name in program.functions
            return 2 * (is_derived and defer), is_derived, condition is not first, bool(unknown), is_computed
        is_linked = any(var in known for var in variables(condition))
        if is_linked and not is_derived:
            return _LINKED_FACTS, condition is first
        is_open = any((name, n) in program.outline.open for n in unknown)  # It may hold for every term.
        return 3, is_open, not is_linked, len(unknown) == len(condition) - 1, is_derived, condition is first

    ready = [condition for condition in conditions if is_ready(program, condition, known)]
    if len(ready) < 2:
        return ready
    ready.sort(key=cost)
    if cost(ready[0])[0] == _LINKED_FACTS and ready[0][0] not in COMPUTED:
        others = [one for one in ready[1:] if one[0] not in COMPUTED and any(var in known for var in variables(one))]
        if others and (fan := _fan(program, ready[0], known)) > _WIDE:
            narrowest = min(others, key=lambda one: _fan(program, one, known))
            if _fan(program, narrowest, known) < fan:
                ready.insert(0, ready.pop(ready.index(narrowest)))
    return ready


def _fan(program: Program, condition: Lit, known: Container[Term]) -> float:
    """About how many solutions a condition has for one value of what is known."""
    predicate = program.predicate(condition[0])
    mode = tuple(all(var in known for var in variables(term)) for term in condition)
    if predicate.function or all(mode):
        return inf
    if not predicate.has_rules:
        counts = [block.branching(mode) for block in predicate.blocks]
        return sum(rows / max(1, keys) for rows, keys in counts)
    # A wider goal must not turn a finite search into an endless one.
    is_open = any((condition[0], n) in program.outline.open for n in range(len(condition)))
    rules = (rule for name in names_beneath(program, condition[0]) for rule in program.predicate(name).schematic)
    return inf if is_open or any(makes_terms(rule, program.functions) for rule in rules) else _WIDE


def next_condition(program: Program, conditions: Iterable[Lit], known: Container[Term] = ()) -> Lit | None:
    """The one that a join would try first. None if all of them wait for a value."""
    return next(iter(in_join_order(program, conditions, known, defer=True)), None)
