"""Explanations and trees as users hold them."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import networkx


class Tree:
    def __init__(self, graph: networkx.DiGraph[int]) -> None:
        self.graph = graph
        self.mark = graph.nodes[0]["mark"]
