"""Work that a server does before its first request, so that the request does not wait for it."""

from __future__ import annotations

from delpasp.asp.solver import Solver
from delpasp.grounding.grounder import Grounder
from delpasp.knowledge.program import Program


def warm_up(program: Program) -> None:
    """Load clingo, read the facts, and build the indexes that the rules will need."""
    Solver(("arguments",), "")
    Grounder(program).build_indexes()
