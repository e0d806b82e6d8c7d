"""Dialectical trees and defeat graphs, in networkx.

A node has its `argument`. An edge has its `kind`, proper or blocking, and its `point`, or None for an assumption.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.marking import ROOT, mark
from delpasp.engine.nodes import Node
from delpasp.errors import LimitError
from delpasp.limits import MAX_TREE, check_time
from delpasp.search.arena import Arena

if TYPE_CHECKING:
    import networkx

_EACH = 50
"""A limit on arguments allows each of them so many rules and so many attackers, on average."""


def marked_tree(
    root: Node, children: Callable[[Node], Iterable[Node]], hides_denier: Callable[[Node], bool] = lambda _: False
) -> tuple[networkx.DiGraph[int], list[Node]]:
    """A tree or a part of one, numbered depth first from ROOT, and the node that has each number.

    `hides_denier` says which nodes have a child marked U that `children` leaves out.
    """
    import networkx

    tree: networkx.DiGraph[int] = networkx.DiGraph()
    tree.add_node(ROOT, argument=root.argument)
    nodes, path = [root], [(ROOT, iter(children(root)))]
    while path:
        parent, remaining = path[-1]
        node = next(remaining, None)
        if node is None:
            path.pop()
            continue
        if len(nodes) >= MAX_TREE:
            raise LimitError(f"the tree has more than {MAX_TREE:,} nodes, which is the limit; explain shows a part")
        tree.add_node(len(nodes), argument=node.argument)
        tree.add_edge(parent, len(nodes), kind=node.kind, point=node.point)
        path.append((len(nodes), iter(children(node))))
        nodes.append(node)
    mark(tree, {number for number, node in enumerate(nodes) if hides_denier(node)})
    return tree, nodes


def defeat_graph(arena: Arena, claims: Sequence[int], limit: int) -> networkx.DiGraph[int]:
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
        for argument in arena.pools.of[claim]:
            number(argument)
    defeats = []
    for target in found:
        for claim in arena.defeats.attacks[target]:
            for attacker in arena.pools.of[claim]:
                count("attacks", 1, limit * _EACH)
                if defeat := arena.defeats.defeat(attacker, target):
                    defeats.append((number(attacker), numbers[target], defeat))
    shown = arena.shown
    graph.add_nodes_from((node, {"argument": shown[argument]}) for argument, node in numbers.items())
    for source, destination, defeat in defeats:
        graph.add_edge(source, destination, kind=defeat.kind, point=defeat.point and shown[defeat.point])
    return graph
