"""One dispute of each kind, as a small program of its own, for the ordinary engine to solve."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import islice, permutations
from typing import NamedTuple

from delpasp.engine.bulk.walk import Shape
from delpasp.engine.dispute import Condition, Dispute
from delpasp.grounding.assembly import assemble
from delpasp.knowledge.program import Placed, Program
from delpasp.language.clauses import Clause
from delpasp.language.directives import Priority
from delpasp.language.source import Source
from delpasp.language.terms import Lit, complement

_MOST_NODES = 500
"""Trees of up to so many nodes are searched for a repeated argument. Larger ones are taken to have one."""


class Miniature(NamedTuple):
    dispute: Dispute
    literal: Lit
    written: Mapping[Clause, Clause]
    """The clause of the real program for which each rule stands."""


@cache
def _empty_program() -> Program:
    return assemble(Source(""), {})[0]


def miniature(shape: Shape, program: Program, criteria: Sequence[str]) -> Miniature | None:
    """None if one of its rules is an instance of two clauses, and so has the priorities of both."""
    negative = {second: first for first, second in shape.complements}

    def literal(number: int) -> Lit:
        return (f"~a{negative[number]}" if number in negative else f"a{number}",)

    written: dict[Clause, Clause] = {}
    for rule, is_strict, head, body, assumed in shape.steps:
        clause = Clause(literal(head), tuple(map(literal, body)), tuple(map(literal, assumed)), is_strict)
        if written.setdefault(clause, rule.written) is not rule.written and not is_strict:
            return None
    priorities = program.settings.priorities
    ranked = [
        (clause, rank) for clause, source in written.items() if (rank := priorities.ranks.get(source)) is not None
    ]
    below = {rank: priorities.below([rank]) for _, rank in ranked}
    statements: list[Placed] = [(Clause(literal(number)), None) for number in shape.facts]
    statements += [(clause, None) for clause in written]
    statements += [(Priority(a, b), None) for (a, high), (b, low) in permutations(ranked, 2) if low in below[high]]
    return Miniature(Dispute(_empty_program().changed(statements), criteria), literal(0), written)


def may_repeat(small: Miniature) -> bool:
    """Whether a line in the trees of the literal or its complement is barred from repeating an argument.

    If none is, it makes no difference how many real arguments one argument here stands for. They all have the same
    claims, defeats and coherence, and that was the only condition on a line that could tell them apart.
    """
    dispute, claims = small.dispute, (small.literal, complement(small.literal))
    nodes = [dispute.root(one) for claim in claims for one in islice(dispute.arguments_for(claim), _MOST_NODES + 1)]
    for node in nodes:
        survey = node.survey(_MOST_NODES, _MOST_NODES)
        nodes += survey.children
        if len(nodes) > _MOST_NODES or not (survey.has_every_child and survey.has_every_rejected):
            return True
        if any(one.condition is Condition.REPEATS for one in survey.rejected):
            return True
    return False
