"""The strict clauses that make Π contradictory, or spoil an argument or a line that the client has received."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from delpasp.engine.dispute import Dispute, generalised
from delpasp.language.clauses import Argument, Clause
from delpasp.session.introspection import ArgumentLine, Introspection


class Obstacle(NamedTuple):
    """The clauses of one derivation that goes wrong. The expert has no such failure, so it lacks one of them."""

    clauses: tuple[Clause, ...]
    spoils: str
    """`strict part`, `argument` or `line`."""


def obstacles(
    view: Introspection, changed: Collection[Clause], arguments: Collection[Argument], lines: Collection[ArgumentLine]
) -> Iterator[Obstacle]:
    """Π was coherent before the `changed` clauses came or went. What fails for every term comes first."""
    program, dispute = view.agent.program, view.dispute
    generic = [Dispute.for_every_term(program)] if program.outline.open else []
    for strict in [*generic, Dispute.for_any_query(program)] if changed else ():
        yield from (_obstacle(clauses, "strict part") for clauses in strict.contradictions(changed))
    sides = [*((argument,) for argument in arguments), *(line[::2] for line in lines if len(line) > 1)]
    for reasoning in [*generic, dispute]:
        for side in sides:
            if clash := reasoning.incoherence(side):
                yield _obstacle(clash.clauses, "line" if len(side) > 1 else "argument")
    for argument in arguments:
        if not dispute.is_argument(argument) and (clauses := dispute.redundancy(argument)) is not None:
            yield _obstacle(clauses, "argument")


def _obstacle(clauses: Iterable[Clause], spoils: str) -> Obstacle:
    return Obstacle(tuple(map(generalised, clauses)), spoils)
