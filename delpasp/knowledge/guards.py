"""Which clauses `#keep` and `#private` cover."""

from __future__ import annotations

from delpasp.knowledge.policy import Policy
from delpasp.knowledge.program import signature
from delpasp.language.clauses import Clause
from delpasp.language.directives import Guard
from delpasp.language.terms import Lit, Var, substitute, unify, variables


def is_kept(policy: Policy, clause: Clause) -> bool:
    return any(_covers(policy, guard, clause, [clause.head]) for guard in policy.guards if guard.directive == "keep")


def is_private(policy: Policy, clause: Clause) -> bool:
    """Whether the clause matches a `#private`, held or not."""
    literals = list(clause.literals)
    return any(_covers(policy, guard, clause, literals) for guard in policy.guards if guard.directive == "private")


def _covers(policy: Policy, guard: Guard, clause: Clause, literals: list[Lit]) -> bool:
    """A clause with variables is covered if any instance is."""
    if guard.arity is not None:
        return (guard.target[0], guard.arity) in map(signature, literals)
    labelled = policy.labels.get(guard.target[0]) if len(guard.target) == 1 else None
    if labelled and (labelled.covers(clause) or clause.covers(labelled)):
        return True
    target = substitute(guard.target, {var: Var(f"{var.name}#guard") for var in variables(guard.target)})
    return any(literal[0] == target[0] and unify([(target, literal)]) is not None for literal in literals)
