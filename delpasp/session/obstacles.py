"""The strict clauses that are behind something: an argument, a disagreement, incoherence, or a needless rule.

Each function gives the clauses of one derivation, or None if there is none from the usable clauses.
"""

from __future__ import annotations

from collections.abc import Iterable

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.closure import PREMISE, Closure
from delpasp.engine.dispute import Dispute
from delpasp.grounding.cone import Cone
from delpasp.grounding.proofs import Usable, proof
from delpasp.language.clauses import Argument, Clause
from delpasp.language.terms import Lit


def numbered(cone: Cone, rules: Iterable[Clause]) -> list[int]:
    """Ground rules in a cone's numbers, whether or not the program has them."""
    numbers = []
    for rule in rules:
        known = cone.find(rule)
        numbers.append(cone.rule_number((rule.head, rule.body, rule.assumed, rule)) if known is None else known)
    return numbers


def support(cone: Cone, argument: Arg, usable: Usable = None) -> list[Clause] | None:
    """What an argument rests on."""
    clauses = proof(cone, [argument.claim], argument.rules, usable=usable)
    return None if clauses is None else [clause for clause in clauses if clause.strict]


def disagreement(cone: Cone, first: Lit, second: Lit, usable: Usable = None) -> list[Clause] | None:
    claims = [cone.number(first), cone.number(second)]
    closure = Closure(cone)
    if closure.spread([(claim, PREMISE) for claim in claims]) is None:
        return None
    return proof(cone, closure.clash, premises=claims, usable=usable)


def incoherence(cone: Cone, arguments: Iterable[Argument], usable: Usable = None) -> list[Clause] | None:
    rules = numbered(cone, (rule for argument in arguments for rule in argument.rules))
    closure = Closure(cone)
    if closure.add(rules) is None:
        return None
    return proof(cone, closure.clash, premises={cone.head[rule] for rule in rules}, usable=usable)


def redundancy(dispute: Dispute, argument: Argument, usable: Usable = None) -> list[Clause] | None:
    """What lets a proper part of a coherent set of rules derive the claim."""
    cone = dispute.cone
    rules = frozenset(numbered(cone, argument.rules))
    smaller = (part for part in dispute.arguments.within(cone.number(argument.claim), rules) if part.rules != rules)
    return next((found for part in smaller if (found := support(cone, part, usable)) is not None), None)
