"""When a condition of a rule can be tried, and which instances of a built-in hold."""

from __future__ import annotations

from delpasp.grounding.builtins import compare, evaluate
from delpasp.knowledge.program import Program
from delpasp.language.terms import BUILT_INS, Lit, is_ground, substitute, unify


def inputs(program: Program, condition: Lit) -> Lit:
    """The arguments that must be known before a built-in or a function can be tried. Other literals have none."""
    if condition[0] in BUILT_INS:
        return () if condition[0] == "=" else condition[2:] if condition[0] == "is" else condition[1:]
    function = program.functions.get(condition[0])
    return condition[1 : 1 + function.inputs(len(condition) - 1)] if function else ()


def built_in_instances(condition: Lit) -> list[Lit]:
    """Those that hold, of a built-in whose inputs are known. Raises Undefined if it has no value for them."""
    if is_ground(condition):
        return [condition] if compare(condition) else []
    binding = unify([(condition[1], evaluate(condition[2]) if condition[0] == "is" else condition[2])])
    return [] if binding is None else [substitute(condition, binding)]
