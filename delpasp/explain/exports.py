"""A program, or the part that bears on one query, for other tools.

>>> import delpasp
>>> print(export(delpasp.parse("p -< true. ~p -< true.").program, "iccma"), end="")
p af 2
# Dung's semantics on this graph is not DeLP's warrant.
# 1: p {p -< true}
# 2: ~p {~p -< true}
1 2
2 1
"""

from __future__ import annotations

from delpasp.engine.dispute import Criteria, Dispute
from delpasp.engine.reasoner import Reasoner
from delpasp.errors import ProgramError
from delpasp.explain.asp_export import to_asp
from delpasp.explain.defeat_graph import MAX_ARGUMENTS, defeat_graph, to_apx, to_graphml, to_iccma
from delpasp.grounding.assembly import collector_paused
from delpasp.knowledge.program import Program, signature
from delpasp.language.reader import read_query
from delpasp.language.terms import is_ground

_GRAPHS = {"apx": to_apx, "iccma": to_iccma, "graphml": to_graphml}
FORMATS = ("asp", *_GRAPHS)


def export(
    program: Program, format: str, literal: str | None = None, *, criteria: Criteria = None, limit: int = MAX_ARGUMENTS
) -> str:
    """The arguments for and against a literal or its instances, or with no literal all of them."""
    if format not in FORMATS:
        raise ProgramError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    query = None if literal is None else read_query(literal)
    with collector_paused():
        reasoner = Reasoner(program, criteria)
        if query is None:
            atoms = list(reasoner.atoms())
        elif program.mentions(query):
            atoms = [query] if is_ground(query) else reasoner.instances(query)
        else:
            name, arity = signature(query)
            raise ProgramError(f"{name}/{arity} appears nowhere in the program or its tables; correct the literal")
        dispute = Dispute(program, criteria, query[1:] if query else ())
        claims = [claim ^ sign for claim in map(dispute.cone.number, atoms) for sign in (0, 1)]
        if format == "asp":
            return to_asp(dispute, claims)
        return _GRAPHS[format](defeat_graph(dispute, claims, limit))
