"""The arguments of a program and the defeats between them, in the formats of abstract argumentation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from delpasp.dialectics.arguments import Arg
from delpasp.engine.dispute import Dispute
from delpasp.engine.trees import kind_of
from delpasp.errors import LimitError
from delpasp.language.clauses import Argument
from delpasp.limits import check_time

if TYPE_CHECKING:
    import networkx

MAX_ARGUMENTS = 10_000
_EACH = 50
"""The limit allows each argument so many rules and so many attackers, on average."""
_WARNING = "Dung's semantics on this graph is not DeLP's warrant."


def defeat_graph(dispute: Dispute, claims: Sequence[int], limit: int = MAX_ARGUMENTS) -> networkx.DiGraph[int]:
    """The arguments for the claims, their defeaters, and theirs in turn, numbered from 1.

    A node has its `argument`. An edge runs from a defeater to its target, and has a `kind` and a `point`.
    """
    import networkx

    graph: networkx.DiGraph[int] = networkx.DiGraph()
    numbers: dict[Arg, int] = {}
    found: list[Arg] = []
    used = Counter[str]()

    def count(what: str, amount: int, most: int) -> None:
        check_time()
        used[what] += amount
        if used[what] > most:
            raise LimitError(
                f"the defeat graph has more than {most:,} {what}; name one literal, raise --limit, or export as asp"
            )

    def number(argument: Arg) -> int:
        if argument not in numbers:
            count("arguments", bool(argument.rules), limit)
            count("rules in its arguments", len(argument.rules), limit * _EACH)
            found.append(argument)
            numbers[argument] = len(found)
        return numbers[argument]

    for claim in claims:
        for argument in dispute.arguments.pools[claim]:
            number(argument)
    defeats = []
    for target in found:
        for claim in dispute.defeats.attacks[target]:
            for attacker in dispute.arguments.pools[claim]:
                count("attacks", 1, limit * _EACH)
                if defeat := dispute.defeats.defeat(attacker, target):
                    defeats.append((number(attacker), numbers[target], defeat))
    shown = dispute.shown
    graph.add_nodes_from((node, {"argument": shown[argument]}) for argument, node in numbers.items())
    for source, destination, defeat in defeats:
        graph.add_edge(source, destination, kind=kind_of(defeat), point=defeat.point and shown[defeat.point])
    return graph


def _arguments(graph: networkx.DiGraph[int]) -> list[tuple[int, Argument]]:
    return [(number, node["argument"]) for number, node in graph.nodes.items()]


def to_apx(graph: networkx.DiGraph[int]) -> str:
    lines = [f"% {_WARNING}", *(f"% a{node}: {argument}" for node, argument in _arguments(graph))]
    lines += [*(f"arg(a{node})." for node in graph), *(f"att(a{a},a{b})." for a, b in graph.edges)]
    return "\n".join(lines) + "\n"


def to_iccma(graph: networkx.DiGraph[int]) -> str:
    lines = [f"p af {len(graph)}", f"# {_WARNING}"]
    lines += [f"# {node}: {argument}" for node, argument in _arguments(graph)]
    return "\n".join([*lines, *(f"{a} {b}" for a, b in graph.edges)]) + "\n"


def to_graphml(graph: networkx.DiGraph[int]) -> str:
    import networkx

    plain: networkx.DiGraph[str] = networkx.DiGraph(note=_WARNING)
    for node, argument in _arguments(graph):
        plain.add_node(f"a{node}", claim=str(argument.claim), rules="; ".join(map(str, argument.rules)))
    for a, b, edge in graph.edges(data=True):
        point = str(edge["point"].claim) if edge["point"] else f"not {graph.nodes[a]['argument'].claim}"
        plain.add_edge(f"a{a}", f"a{b}", kind=edge["kind"], point=point)
    lines = networkx.generate_graphml(plain, named_key_ids=True)
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *lines]) + "\n"
