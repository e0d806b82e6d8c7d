"""Dialectical trees, held and marked in networkx."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.defeat import Defeat
from delpasp.dialectics.lines import Line
from delpasp.engine.dispute import Dispute
from delpasp.errors import LimitError
from delpasp.limits import MAX_TREE, check_time

if TYPE_CHECKING:
    import networkx

ROOT = 0


def plant(dispute: Dispute, root: Arg) -> networkx.DiGraph[int]:
    """A tree that has only its root."""
    import networkx

    graph: networkx.DiGraph[int] = networkx.DiGraph()
    graph.add_node(ROOT, argument=dispute.shown[root])
    return graph


def add_child(dispute: Dispute, graph: networkx.DiGraph[int], parent: int, defeat: Defeat) -> int:
    """Put a defeater below a node, and give its number."""
    node, shown = len(graph), dispute.shown
    graph.add_node(node, argument=shown[defeat.attacker])
    graph.add_edge(parent, node, kind=kind_of(defeat), point=defeat.point and shown[defeat.point])
    return node


def kind_of(defeat: Defeat) -> str:
    return "proper" if defeat.is_proper else "blocking"


def grow(dispute: Dispute, root: Arg, children: Callable[[Line], Iterator[Defeat]]) -> networkx.DiGraph[int]:
    """A tree with one node for each line, numbered depth first from ROOT, and edges from parent to child.

    A node has its `argument`. An edge has its `kind`, proper or blocking, and its `point`, or None for an assumption.
    """
    graph = plant(dispute, root)
    line = dispute.line(root)
    path = [(ROOT, children(line))]
    while path:
        check_time()
        parent, remaining = path[-1]
        defeat = next(remaining, None)
        if defeat is None:
            path.pop()
            line.pop()
            continue
        if len(graph) >= MAX_TREE:
            raise LimitError(f"the tree has more than {MAX_TREE:,} nodes, which is the limit; explain shows a part")
        node = add_child(dispute, graph, parent, defeat)
        line.push(defeat)
        path.append((node, children(line)))
    return graph


def mark(graph: networkx.DiGraph[int]) -> None:
    """Give each node its `mark`: U if it has no child marked U, and D otherwise."""
    for node in reversed(range(len(graph))):
        is_defeated = any(graph.nodes[child]["mark"] == "U" for child in graph.successors(node))
        graph.nodes[node]["mark"] = "D" if is_defeated else "U"


def full_tree(dispute: Dispute, root: Arg) -> networkx.DiGraph[int]:
    """The marked dialectical tree of an argument: a child for every extension of every line."""
    graph = grow(dispute, root, dispute.extensions)
    mark(graph)
    return graph
