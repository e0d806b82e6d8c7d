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

from typing import TYPE_CHECKING

from delpasp.engine.answers import AnswerCache
from delpasp.engine.dispute import Criteria, Dispute
from delpasp.errors import ProgramError, expect
from delpasp.grounding.assembly import collector_paused
from delpasp.knowledge.program import Program, signature
from delpasp.language.reader import read_query
from delpasp.language.spelling import spell
from delpasp.language.terms import complement, denies, is_ground

if TYPE_CHECKING:
    import networkx

MAX_ARGUMENTS = 10_000
_WARNING = "Dung's semantics on this graph is not DeLP's warrant."


def to_apx(graph: networkx.DiGraph[int]) -> str:
    """Nothing but `arg` and `att` facts, since common readers take no comments. Argument `a7` is 7 in the others."""
    return "".join([*(f"arg(a{node}).\n" for node in graph), *(f"att(a{a},a{b}).\n" for a, b in graph.edges)])


def to_iccma(graph: networkx.DiGraph[int]) -> str:
    lines = [f"p af {len(graph)}", f"# {_WARNING}"]
    lines += [f"# {number}: {node['argument']}" for number, node in graph.nodes.items()]
    return "\n".join([*lines, *(f"{a} {b}" for a, b in graph.edges)]) + "\n"


def to_graphml(graph: networkx.DiGraph[int]) -> str:
    import networkx

    plain: networkx.DiGraph[str] = networkx.DiGraph(note=_WARNING)
    arguments = {number: node["argument"] for number, node in graph.nodes.items()}
    for number, argument in arguments.items():
        plain.add_node(f"a{number}", claim=str(argument.claim), rules="; ".join(map(str, argument.rules)))
    for a, b, edge in graph.edges(data=True):
        denied = (one for rule in arguments[b].rules for one in rule.assumed if denies(arguments[a].claim, one))
        point = str(edge["point"].claim) if edge["point"] else f"not {spell(next(denied))}"
        plain.add_edge(f"a{a}", f"a{b}", kind=edge["kind"], point=point)
    lines = networkx.generate_graphml(plain, named_key_ids=True)
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *lines]) + "\n"


_GRAPHS = {"apx": to_apx, "iccma": to_iccma, "graphml": to_graphml}
FORMATS = ("asp", *_GRAPHS)


def export(
    program: Program, format: str, literal: str | None = None, *, criteria: Criteria = None, limit: int = MAX_ARGUMENTS
) -> str:
    """The arguments for and against a literal or its instances, or with no literal all of them."""
    expect(program, Program, "an agent's .program")
    expect(literal, str | None, "a literal as text")
    if format not in FORMATS:
        raise ProgramError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    query = None if literal is None else read_query(literal)
    if query and not program.mentions(query):
        name, arity = signature(query)
        raise ProgramError(f"{name}/{arity} appears nowhere in the program or its tables; correct the literal")
    with collector_paused():
        cache, patterns = AnswerCache(program, criteria), [query] if query else program.patterns()
        atoms = [one for pattern in patterns for one in ([pattern] if is_ground(pattern) else cache.instances(pattern))]
        dispute = Dispute(program, criteria, query[1:] if query else ())
        claims = [claim for one in atoms for claim in (one, complement(one))]
        return dispute.to_asp(claims) if format == "asp" else _GRAPHS[format](dispute.defeat_graph(claims, limit))
