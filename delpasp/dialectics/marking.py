"""The marks of a dialectical tree, which networkx holds.

>>> import networkx
>>> tree = networkx.DiGraph([(0, 1), (1, 2), (0, 3)])
>>> mark(tree)
>>> dict(tree.nodes(data="mark"))
{0: 'D', 1: 'D', 2: 'U', 3: 'U'}
"""

from __future__ import annotations

from collections.abc import Container
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import networkx

ROOT = 0


def mark(tree: networkx.DiGraph[int], denied_elsewhere: Container[int] = ()) -> None:
    """Give each node its `mark`: U if it has no child marked U, and D otherwise.

    Where only a part of a tree is held, `denied_elsewhere` has the nodes with a child marked U that is left out.
    """
    import networkx

    nodes = tree.nodes
    for node in networkx.dfs_postorder_nodes(tree, ROOT):
        is_defeated = node in denied_elsewhere or any(nodes[child]["mark"] == "U" for child in tree.successors(node))
        nodes[node]["mark"] = "D" if is_defeated else "U"
