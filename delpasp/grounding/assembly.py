"""From a source and tables to a checked program."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from delpasp.errors import DelpError, ProgramError
from delpasp.grounding.consistency import clashes, clashes_after, contradiction, may_clash, strict_cone
from delpasp.grounding.grounder import Grounder
from delpasp.grounding.plans import Plan
from delpasp.knowledge.guards import misplaced_secrets
from delpasp.knowledge.program import Program
from delpasp.knowledge.written import Written
from delpasp.language.clauses import Clause
from delpasp.language.reader import read_program
from delpasp.language.source import Source
from delpasp.language.terms import Lit, atom

Functions = Mapping[str, Callable[..., Any]]


@contextmanager
def collector_paused() -> Iterator[None]:
    """Loading makes millions of objects and no cycles, so looking for garbage meanwhile is wasted."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > 100_000 and not gc.get_freeze_count():
            gc.freeze()  # This and the next move them all to the oldest generation, unvisited.
            gc.unfreeze()
        if was_enabled:
            gc.enable()


def assemble(source: Source, functions: Functions) -> tuple[Program, list[DelpError]]:
    """The program of all the statements that can be read, and every error short of a contradiction, in order."""
    shelf, reading = read_program(source, functions)
    found: list[ProgramError] = []
    program = Program(Written(shelf, reading.statements), functions, found)
    errors = [*reading.errors, *found, *program.policy.errors(reading.broken_labels)]
    errors += () if reading.errors else misplaced_secrets(program)
    return program, sorted(errors, key=lambda error: error.place[1:3] if error.place else (0, 0))


def contradictions(program: Program, added: Iterable[Clause] | None = None, most: int = 1) -> list[ProgramError]:
    """What makes Π incoherent. `added` are the clauses that it has gained since it was known to be coherent."""
    cone = strict_cone(program)
    found: dict[Lit, None] = {}
    for literal in clashes(cone) if added is None else clashes_after(cone, added):
        found[atom(literal)] = None
        if len(found) == most:
            break
    return [contradiction(cone, literal) for literal in found]


def checked(program: Program, added: Iterable[Clause] | None = None) -> Program:
    suspects = None if added is None else [clause for clause in added if may_clash(program, clause)]
    for error in () if suspects == [] else contradictions(program, suspects):
        raise error
    return program


def prepare(program: Program) -> None:
    """Read the facts and build the indexes that the rules will need, so that the first query does not have to."""
    grounder = Grounder(program)
    heads = {(rule.head[0], len(rule.head)) for rule in program.outline.schematic}
    plans: list[Plan | None] = [p for name, size in heads for _, p in grounder.defeasible.plans(name, (True,) * size)]
    uses = (use for uses in program.outline.schematic_uses.values() for use in uses)
    plans += [grounder.forward_plan(rule, position) for rule, position in uses if grounder.is_watched(rule.head[0])]
    for name, mode in (index for plan in plans if plan for index in plan.indexed):
        for block in program.predicate(name).blocks:
            block.index(mode)
    for name, runs in program.written.shelf.facts.items():
        if len(runs) > 1:
            program.predicate(name)
