"""Which clauses `#keep` and `#private` cover, and the slips that would leave them or `#personal` idle."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from delpasp.errors import LIKENESS, ProgramError, printable
from delpasp.knowledge.outline import literals_read
from delpasp.knowledge.program import Program, signature
from delpasp.knowledge.settings import Settings
from delpasp.language.clauses import Clause
from delpasp.language.directives import Guard, Prefer, Priority, Statement
from delpasp.language.source import place_of
from delpasp.language.terms import Lit, Var, opened, substitute, unify, variables


def is_kept(settings: Settings, statement: Statement) -> bool:
    """Whether a `#keep` covers a clause, or one of the rules that a `#prefer` or a priority compares."""
    if isinstance(statement, Prefer):
        sides = statement.first, statement.second
        clauses = [clause for side in sides for clause in (Clause(side.claim), *side.rules)]
    elif isinstance(statement, Priority):
        clauses = [rule for rule in map(settings.rule_of, statement.parts) if rule]
    else:
        clauses = [statement] if isinstance(statement, Clause) else []
    guards = [guard for guard in settings.guards if guard.directive == "keep"]
    return any(_covers(settings, guard, clause, [clause.head]) for guard in guards for clause in clauses)


def is_private(settings: Settings, clause: Clause) -> bool:
    """Whether the clause matches a `#private`, held or not."""
    literals = list(map(opened, literals_read(clause.literals)))
    return any(_covers(settings, guard, clause, literals) for guard in settings.guards if guard.directive == "private")


def private_signatures(settings: Settings) -> Iterator[tuple[str, int]]:
    """The predicates that a `#private` names, or whose rule it names by its label."""
    for guard in settings.guards:
        if guard.directive == "private":
            labelled = _labelled(settings, guard)
            yield from [_signature(guard), *([signature(labelled.head)] if labelled else [])]


def _labelled(settings: Settings, guard: Guard) -> Clause | None:
    return settings.labels.get(guard.target[0]) if guard.arity is None and len(guard.target) == 1 else None


def _covers(settings: Settings, guard: Guard, clause: Clause, literals: list[Lit]) -> bool:
    """A clause with variables is covered if any instance is."""
    if guard.arity is not None:
        return (guard.target[0], guard.arity) in map(signature, literals)
    labelled = _labelled(settings, guard)
    if labelled and (labelled.covers(clause) or clause.covers(labelled)):
        return True
    target = substitute(guard.target, {var: Var(f"{var.name}#guard") for var in variables(guard.target)})
    return any(literal[0] == target[0] and unify([(target, literal)]) is not None for literal in literals)


def misplaced_secrets(program: Program) -> Iterator[ProgramError]:
    """A `#private` that just misses a predicate or a label would let it out, and so is refused."""
    settings = program.settings
    secrets = [guard for guard in settings.guards if guard.directive == "private"]
    named = {_signature(guard) for guard in secrets}
    for guard in secrets:
        name, arity = _signature(guard)
        is_bare = guard.arity is None and guard.target == (name,)
        if (is_bare and name in settings.labels) or program.mentions((name, *[None] * min(arity, 1000))):
            continue
        stored = (fact for sign in ("", "~") for fact in program.predicate(sign + name).stored_facts())
        known = {(name, size - 1) for size in set(map(len, stored))} | program.mentioned
        meant = [f"{name}/{other}" for one, other in sorted(known - named) if one == name]
        if is_bare and not meant:
            from difflib import get_close_matches

            meant = get_close_matches(name, [label for label in settings.labels if label], 1, 0.5)
        if meant:
            span = settings.span(guard)
            yield ProgramError(
                f"`{guard}` matches nothing, so it hides nothing; did you mean {meant[0]}?",
                place_of(span),
            )


def check_personal(program: Program, personal: Collection[tuple[str, int]]) -> None:
    """A personal predicate that just misses one of the client's would leave its facts untold, and so is refused."""
    for name, arity in personal:
        if (name, arity) in program.settings.inputs or program.mentions((name, *[None] * min(arity, 1000))):
            continue
        from difflib import get_close_matches

        names = {one.removeprefix("~") for one in program.names_with_facts()}
        for near in get_close_matches(name, names, 3, LIKENESS):
            sizes = {size for sign in ("", "~") for size in program.predicate(sign + near).sizes()}
            for other in sorted({(near, size - 1) for size in sizes}.difference(personal)):
                advice = f"did you mean {near}/{other[1]}? If its facts come later, declare `#input {name}/{arity}.`"
                raise ProgramError(printable(f"the client has no {name}/{arity} to tell as personal; {advice}"))


def _signature(guard: Guard) -> tuple[str, int]:
    return signature(guard.target) if guard.arity is None else (guard.target[0], guard.arity)
