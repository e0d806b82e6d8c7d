"""About how many solutions a condition has, for a join that has turned out wide and looks for a narrower one.

A user's group may have hundreds of grants, each for some folder, while the document lies under only five folders. Then
it is better to list those five, and to look each one up among the grants.
"""

from __future__ import annotations

from collections.abc import Container
from math import inf

from delpasp.grounding.conditions import next_condition
from delpasp.knowledge.outline import makes_terms
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.operators import COMPUTED
from delpasp.language.terms import Lit, Term, variables

_DEPTH = 6
"""How many levels a hierarchy is taken to have."""
_TREE_LIKE = 1.25
"""A recursion with more links than this from each node may reach the whole graph."""
_MAX_LAYERS = 4
"""Through more layers of rules than this, an estimate would be slow to make and little better than a guess."""


def solutions(program: Program, condition: Lit, known: Container[Term], above: tuple[str, ...] = ()) -> float:
    """For one value of the known variables. It is infinite wherever there could be no end to them."""
    mode = tuple(all(var in known for var in variables(term)) for term in condition)
    if all(mode):
        return 1
    predicate = program.predicate(condition[0])
    if condition[0] in COMPUTED or predicate.function or condition[0] in above or len(above) == _MAX_LAYERS:
        return inf
    count = len(predicate.ground) + sum(
        rows / max(1, keys) for rows, keys in (b.branching(mode) for b in predicate.blocks)
    )
    levels = 1
    for rule in predicate.schematic:
        if len(rule.head) == len(condition):
            given = variables(*(term for term, is_known in zip(rule.head, mode, strict=True) if is_known))
            instances = _instances(program, rule, set(given), (*above, condition[0]))
            if all(literal[0] != condition[0] for literal in rule.body):
                count += instances
            elif instances <= _TREE_LIKE:
                levels = _DEPTH
            else:
                return inf
    return count * levels


def _instances(program: Program, rule: Clause, known: set[Term], above: tuple[str, ...]) -> float:
    """For one value of the known variables, and one solution of each condition that is the rule's own predicate."""
    if makes_terms(rule, program.functions):
        return inf
    count, waiting = 1.0, list(rule.body)
    while condition := next_condition(program, waiting, known):
        if condition[0] != rule.head[0]:
            count *= max(1, solutions(program, condition, known, above))
        elif not any(var in known for var in variables(condition)):
            return inf
        known.update(variables(condition))
        waiting.remove(condition)
    return count if not waiting and known.issuperset(variables(rule.head)) else inf
