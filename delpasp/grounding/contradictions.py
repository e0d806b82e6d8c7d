"""The clauses by which Π contradicts itself, and the refusal that shows them."""

from __future__ import annotations

from delpasp.errors import ProgramError
from delpasp.grounding.cone import Cone
from delpasp.grounding.proofs import proof
from delpasp.grounding.strangers import generalised
from delpasp.language.clauses import Clause
from delpasp.language.terms import Lit, atom, complement

_SHOWN = 12
"""A refusal shows at most so many clauses of each derivation, which keeps it on one screen."""


def behind_clash(cone: Cone, literal: Lit) -> list[Clause]:
    """The clauses by which Π derives both the literal and its complement."""
    return proof(cone, [cone.number(literal), cone.number(complement(literal))]) or []


def contradiction(cone: Cone, literal: Lit) -> ProgramError:
    """The refusal that shows both derivations. It points to the clause that stands last."""
    program = cone.grounder.program
    lines, places = [], []
    sides = atom(literal), complement(atom(literal))
    for side in sides:
        clauses = proof(cone, [cone.number(side)]) or []
        lines.append(f"{generalised(Clause(side))} follows from")
        if len(clauses) > _SHOWN:
            lines.append(f"  {len(clauses) - _SHOWN} earlier clauses, and")
        for clause in clauses[-_SHOWN:]:
            place = program.place(clause)
            places += [place] if place else []
            lines.append(f"  {generalised(clause)}.{f'  ({place})' if place else ''}")
    pair = " and ".join(str(generalised(Clause(side))) for side in sides)
    message = f"the facts and strict rules contradict each other on {pair}; remove a clause, or make a rule defeasible"
    text = "\n".join([message, *lines])
    main = program.text.source.name
    return ProgramError(
        text, max(places, key=lambda place: (place.file != main, place.line, place.column), default=None)
    )
