"""Which clauses `#keep` and `#private` cover."""

from __future__ import annotations

from collections.abc import Iterator

from delpasp.errors import ProgramError
from delpasp.knowledge.policy import Policy
from delpasp.knowledge.program import Program, signature
from delpasp.language.clauses import Clause
from delpasp.language.directives import Guard
from delpasp.language.source import place_of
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


def misplaced_secrets(program: Program) -> Iterator[ProgramError]:
    """A `#private` that just misses a predicate or a label would let it out, and so is refused."""
    policy = program.policy
    secrets = [guard for guard in policy.guards if guard.directive == "private"]
    named = {_signature(guard) for guard in secrets}
    for guard in secrets:
        name, arity = _signature(guard)
        is_bare = guard.arity is None and guard.target == (name,)
        if (is_bare and name in policy.labels) or program.mentions((name, *[None] * min(arity, 1000))):
            continue
        stored = (fact for sign in ("", "~") for fact in program.predicate(sign + name).stored_facts())
        known = {(name, size - 1) for size in set(map(len, stored))} | program.mentioned
        meant = [f"{name}/{other}" for one, other in sorted(known - named) if one == name]
        if is_bare and not meant:
            from difflib import get_close_matches

            meant = get_close_matches(name, [label for label in policy.labels if label], 1, 0.5)
        if meant:
            span = policy.settings[guard]
            yield ProgramError(
                f"`{guard}` matches nothing, so it hides nothing; did you mean {meant[0]}?",
                place_of(span),
            )


def _signature(guard: Guard) -> tuple[str, int]:
    return signature(guard.target) if guard.arity is None else (guard.target[0], guard.arity)
