"""The clauses behind a literal, a disagreement, an incoherent set of rules, or a needless rule.

Each function gives the clauses of one shortest derivation, from the evidence upwards. It gives None if the usable
clauses allow no derivation.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from delpasp.dialectics import defeat
from delpasp.dialectics.closure import Closure
from delpasp.grounding.cone import Cone
from delpasp.grounding.proofs import Usable, proof
from delpasp.language.clauses import Argument, Clause
from delpasp.language.spelling import Literal
from delpasp.language.terms import Lit
from delpasp.search.arena import Arena


class Clash(NamedTuple):
    literals: list[Literal]
    """A complementary pair, or the one literal that is both derived and assumed not to be."""
    clauses: list[Clause]


def _numbered(cone: Cone, rules: Iterable[Clause]) -> list[int]:
    """Ground rules in a cone's numbers, whether or not the program has them."""
    return [cone.rule_number((r.head, r.body, r.assumed, r)) if (n := cone.find(r)) is None else n for r in rules]


def derivation(cone: Cone, argument: Argument, usable: Usable) -> list[Clause] | None:
    return proof(cone, [cone.number(argument.claim)], sorted(_numbered(cone, argument.rules)), usable=usable)


def _clash(cone: Cone, closure: Closure, clauses: list[Clause] | None) -> Clash | None:
    return None if clauses is None else Clash(list(map(cone.literal, closure.clash)), clauses)


def disagreement(cone: Cone, first: Lit, second: Lit, usable: Usable) -> Clash | None:
    claims = [cone.number(first), cone.number(second)]
    closure = defeat.disagreement(cone, *claims)
    if closure is None:
        return None
    return _clash(cone, closure, proof(cone, closure.clash, premises=claims, usable=usable))


def incoherence(cone: Cone, arguments: Iterable[Argument], usable: Usable) -> Clash | None:
    rules, closure = _numbered(cone, (rule for argument in arguments for rule in argument.rules)), Closure(cone)
    if closure.add(rules) is None:
        # A rule from another program may derive an instance of `not owes(X, _)` that this program does not know.
        assuming = [rule for rule in rules if cone.assumptions[rule]]
        closure.clash = [literal for literal in closure.held for rule in assuming if cone.denies(literal, rule)][:1]
        if not closure.clash:
            return None
    return _clash(cone, closure, proof(cone, closure.clash, premises={cone.head[r] for r in rules}, usable=usable))


def incoherent_derivation(arena: Arena, literal: Lit) -> Clash | None:
    cone, closure = arena.cone, Closure(arena.cone)
    claim = cone.number(literal)
    rules = [rule for rule in cone.first_derivation(claim, arena.supports.support(claim)) if not cone.strict[rule]]
    if closure.add(rules) is None:
        return None
    return _clash(cone, closure, proof(cone, [claim, *closure.clash], rules))


def redundancy(arena: Arena, argument: Argument, usable: Usable) -> list[Clause] | None:
    cone = arena.cone
    rules = frozenset(_numbered(cone, argument.rules))
    for claim, part in arena.pools.within(cone.number(argument.claim), rules):
        if part != rules and (clauses := proof(cone, [claim], part, usable=usable)) is not None:
            return [clause for clause in clauses if clause.strict]
    return None
