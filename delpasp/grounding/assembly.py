"""From a source and tables to a checked program."""

from __future__ import annotations

import gc
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from delpasp.errors import DelpError, ProgramError
from delpasp.grounding.consistency import clashes, clashes_after, may_clash, strict_cone
from delpasp.grounding.grounder import Grounder
from delpasp.knowledge.includes import Includes, Origin
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.operators import AGGREGATES
from delpasp.language.source import Source
from delpasp.language.terms import Lit, atom

Functions = Mapping[str, Callable[..., Any]]

_MANY_OBJECTS = 100_000
"""Visiting so many new objects would delay the first query by some milliseconds."""


class collector_paused:
    """Loading makes millions of objects and no cycles, so looking for garbage meanwhile is wasted."""

    def __enter__(self) -> None:
        self._was_enabled = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
            gc.freeze()  # This and the next move them all to the oldest generation, unvisited.
            gc.unfreeze()
        if self._was_enabled:
            gc.enable()


def assemble(
    main: Origin | Source, functions: Functions, others: Sequence[Origin] = (), encoding: str | None = None
) -> tuple[Program, list[DelpError]]:
    """The program of all the statements that can be read, and every error in its text, in order."""
    includes = Includes(functions, encoding)
    text = includes.text(Origin(main) if isinstance(main, Source) else main, others)
    found: list[ProgramError] = []
    program = Program(text, functions, found, includes.broken_labels)
    errors = [*includes.errors, *found]
    if not errors:
        return program, []
    order = {file.source.name: number for number, file in enumerate(text.files)}
    places = [(order.get(one.place.file, 0), *one.place[1:3]) if one.place else (0, 0, 0) for one in errors]
    return program, [errors[number] for number in sorted(range(len(errors)), key=places.__getitem__)]


def contradictions(program: Program, added: Iterable[Clause] | None = None, most: int = 1) -> list[ProgramError]:
    """What makes Π incoherent. `added` are the clauses that it has gained since it was known to be coherent."""
    cone = strict_cone(program)
    found: dict[Lit, None] = {}
    for literal in clashes(cone) if added is None else clashes_after(cone, added):
        found[atom(literal)] = None
        if len(found) == most:
            break
    if not found:
        return []
    from delpasp.grounding.contradictions import contradiction

    return [contradiction(cone, literal) for literal in found]


def _misfits(program: Program) -> list[ProgramError]:
    if not program.outline.aggregates:
        return []
    from delpasp.grounding.aggregation import misfits

    return [misfit.error for misfit in misfits(program)]


def meaningless(program: Program, most: int = 1) -> list[ProgramError]:
    """The aggregates that have no meaning, or if there are none, what makes Π incoherent."""
    return _misfits(program) or contradictions(program, most=most)


def checked(program: Program, added: Collection[Clause] | None = None, removed: Collection[Clause] = ()) -> Program:
    """Raise the first of those. If the clauses that came and went are given, only what they can reach is looked at."""
    outline = program.outline
    if added is None or (outline.counted and any(clause.head[0] in outline.counted for clause in removed)):
        errors = meaningless(program)
    else:
        may_misfit = outline.aggregates and any(map(_may_misfit, (*added, *removed)))
        errors = _misfits(program) if may_misfit else []
        suspects = [clause for clause in added if may_clash(program, clause)]
        errors = errors or (contradictions(program, suspects) if suspects else [])
    if errors:
        raise errors[0]
    return program


def _may_misfit(clause: Clause) -> bool:
    return not clause.is_ground_fact or clause.head[0] in AGGREGATES


def prepare(program: Program) -> None:
    """Read the facts and build the indexes that will be needed, so that the first query or session does not have to."""
    if program.outline.schematic:
        Grounder(program).build_indexes()
    program.text.read_large_predicates()
    for name, arity in program.settings.declared("personal"):
        for block in (*program.predicate(name).blocks, *program.predicate(f"~{name}").blocks):
            for place in range(1, arity + 1) if arity > 1 or block.table else ():
                block.branching(tuple([other in (0, place) for other in range(arity + 1)]))
