"""Dialectical trees and defeat graphs, in networkx.

A node has its `argument`. An edge has its `kind`, proper or blocking, and its `point`, or None for an assumption.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from delpasp.dialectics.marking import ROOT, mark
from delpasp.engine.nodes import Node
from delpasp.errors import LimitError
from delpasp.grounding.memo import Memo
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


def full_tree(arena: Arena, root: Node, claim: int) -> networkx.DiGraph[int]:
    """clingo finds all the defeats at once. If the dispute is too large to list, each is found when it is needed."""
    listing = arena.warrant.crowds.listing([claim]) if root.argument.rules else None  # Nothing attacks a strict truth.
    if listing is None:
        return marked_tree(root, Node.children)[0]
    defeats = Memo(arena.warrant.crowds.graph(listing).defeats)
    return marked_tree(root, lambda node: node.children_among(defeats.__getitem__))[0]


def defeat_graph(arena: Arena, claims: Sequence[int], limit: int) -> networkx.DiGraph[int]:
    import networkx

    def too_large(most: int, what: str) -> LimitError:
        advice = "name one literal, raise --limit, or export as asp"
        return LimitError(f"the defeat graph has more than {most:,} {what}; {advice}")

    listing = arena.warrant.crowds.listing(claims, limit, limit * _EACH)
    if listing is None:
        raise too_large(limit, f"arguments, or more than {limit * _EACH:,} rules in them")
    targets = (target for arguments in listing.values() for target in arguments)
    attacks = sum(len(listing.get(claim, ())) for target in targets for claim in arena.defeats.attacks[target])
    if attacks > limit * _EACH:
        raise too_large(limit * _EACH, "attacks")
    # What Π derives alone neither attacks nor is attacked, and there may be a million such literals.
    solved = arena.warrant.crowds.graph(
        {claim: arguments for claim, arguments in listing.items() if arguments[0].rules}
    )
    found = [argument for claim in dict.fromkeys(claims) for argument in listing.get(claim, ())]
    numbers = {argument: number for number, argument in enumerate(found, 1)}
    edges = []
    for target in found:
        check_time()
        for defeat in solved.defeats(target) if target.rules else ():
            if defeat.attacker not in numbers:
                found.append(defeat.attacker)
                numbers[defeat.attacker] = len(found)
            details = {"kind": defeat.kind, "point": defeat.point and arena.shown[defeat.point]}
            edges.append((numbers[defeat.attacker], numbers[target], details))
    graph: networkx.DiGraph[int] = networkx.DiGraph()
    graph.add_nodes_from((number, {"argument": arena.shown[argument]}) for argument, number in numbers.items())
    graph.add_edges_from(edges)
    return graph
