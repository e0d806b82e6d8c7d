"""One dispute of each kind, as a small program of its own, for the ordinary engine to solve."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cache
from itertools import islice, permutations
from typing import NamedTuple

from delpasp.engine.bulk.walk import GroundRule, Shape
from delpasp.engine.dispute import Condition, Dispute, Rejected
from delpasp.grounding.assembly import assemble
from delpasp.knowledge.program import Placed, Program
from delpasp.language.clauses import Clause
from delpasp.language.directives import Priority
from delpasp.language.source import Source
from delpasp.language.terms import Lit, Var, complement

_MOST_NODES = 500
"""Trees of up to so many nodes are searched for a barred move. Larger ones are taken to have one."""


class Miniature(NamedTuple):
    dispute: Dispute
    literal: Lit
    written: Mapping[Clause, Clause]
    """The clause of the real program for which each rule stands."""
    risks: Mapping[Clause, Collection[Condition]]
    """As in `GroundRule`."""


@cache
def _empty_program() -> Program:
    return assemble(Source(""), {})[0]


def miniature(shape: Shape, program: Program, criteria: Sequence[str]) -> Miniature:
    """An instance of several clauses has the priorities of all, so it must be written in as many ways.

    For that the literals get arguments, all 0, and each further way has a variable for one of them.
    """
    sources: dict[Hashable, dict[Clause, GroundRule]] = {}
    for step in shape.steps:
        identity = step.is_strict, step.head, frozenset(step.body), frozenset(step.assumed)
        sources.setdefault(identity, {})[step.rule.written] = step
    negative, arity = dict(shape.complements), max(map(len, sources.values()), default=1) - 1

    def literal(number: int, way: int = 0) -> Lit:
        name = f"~a{negative[number]}" if number in negative else f"a{number}"
        return name, *(Var("X") if place + 1 == way else 0 for place in range(arity))

    written: dict[Clause, Clause] = {}
    risks: dict[Clause, Collection[Condition]] = {}
    for steps in sources.values():
        for way, (source, step) in enumerate(steps.items()):
            body, assumed = (tuple([literal(one, way) for one in part]) for part in (step.body, step.assumed))
            written[clause := Clause(literal(step.head, way), body, assumed, step.is_strict)] = source
            if step.risks:
                risks[clause] = step.risks
    priorities = program.settings.priorities
    ranked = [(clause, priorities.ranks[source]) for clause, source in written.items() if source in priorities.ranks]
    below = {rank: priorities.below([rank]) for _, rank in ranked}
    statements: list[Placed] = [(clause, None) for clause in (*(Clause(literal(n)) for n in shape.facts), *written)]
    statements += [(Priority(a, b), None) for (a, high), (b, low) in permutations(ranked, 2) if low in below[high]]
    return Miniature(Dispute(_empty_program().changed(statements), criteria), literal(0), written, risks)


def may_differ(small: Miniature) -> bool:
    """Whether some move is barred in the trees of the literal or its complement, where a real one might not be.

    The real arguments for which one argument here stands have the same claims and defeats. So their number makes no
    difference, unless a line is barred from that argument by a condition that another of them could meet.
    """
    if not small.risks:
        return False
    always = {condition for rule, conditions in small.risks.items() if rule.strict for condition in conditions}

    def is_doubtful(move: Rejected) -> bool:
        return move.condition in always or any(move.condition in small.risks.get(r, ()) for r in move.argument.rules)

    dispute, claims = small.dispute, (small.literal, complement(small.literal))
    nodes = [dispute.root(one) for claim in claims for one in islice(dispute.arguments_for(claim), _MOST_NODES + 1)]
    for node in nodes:
        survey = node.survey(_MOST_NODES, _MOST_NODES)
        nodes += survey.children
        if len(nodes) > _MOST_NODES or not (survey.has_every_child and survey.has_every_rejected):
            return True
        if any(map(is_doubtful, survey.rejected)):
            return True
    return False
