"""A dialectical tree as users hold it."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

from delpasp.engine.dispute import ROOT
from delpasp.explain.names import ArgumentNames
from delpasp.language.clauses import Argument
from delpasp.render.cards import Card, cards, legend
from delpasp.render.dot import to_dot
from delpasp.render.mermaid import to_mermaid
from delpasp.render.outline import outline
from delpasp.render.records import argument_record, tree_record
from delpasp.render.svg import to_svg

if TYPE_CHECKING:
    import networkx

SHOWN = 200
"""Text and pictures show about so many nodes, unless they are given another `limit`, or None."""


class Tree:
    """A marked graph from `Dispute.full_tree` or `excerpt`. Trees that share `names` call each argument alike."""

    def __init__(self, graph: networkx.DiGraph[int], names: ArgumentNames | None = None) -> None:
        self.graph = graph
        self.mark: str = graph.nodes[ROOT]["mark"]
        self.argument: Argument = graph.nodes[ROOT]["argument"]
        self.names = ArgumentNames() if names is None else names

    def node_of(self, line: Iterable[Argument]) -> int | None:
        """The node at which a line from the root ends, if the tree has it."""
        node, candidates = None, [ROOT]
        for argument in line:
            node = next((one for one in candidates if self.graph.nodes[one]["argument"] == argument), None)
            if node is None:
                break
            candidates = list(self.graph.successors(node))
        return node

    def _cards(self, limit: int | None, highlight: Collection[int] = ()) -> list[Card]:
        return cards(self.graph, self.names, limit, highlight)

    def to_text(self, *, limit: int | None = SHOWN) -> str:
        rows = self._cards(limit)
        return "\n".join([*outline(rows), "", *legend(rows), ""])

    def to_dict(self) -> dict[str, Any]:
        """Every node, and the arguments that they name."""
        record = tree_record(self.graph, self.names, {})
        used = {one["argument"] for node in record["nodes"] for one in (node, *node.get("rejected", ()))}
        return record | {"arguments": {name: argument_record(one) for one, name in self.names.items() if name in used}}

    def to_json(self) -> str:
        return json.dumps(self.to_dict()) + "\n"

    def to_dot(self, *, highlight: Collection[int] = (), limit: int | None = SHOWN) -> str:
        return to_dot([self._cards(limit, highlight)])

    def to_mermaid(self, *, highlight: Collection[int] = (), limit: int | None = SHOWN) -> str:
        return to_mermaid([self._cards(limit, highlight)])

    def to_svg(self, *, highlight: Collection[int] = (), limit: int | None = SHOWN) -> str:
        """An `<svg>` element, for a file or a page. It needs the `draw` extra."""
        return to_svg([self._cards(limit, highlight)])

    def _repr_html_(self) -> str:
        from delpasp.render.pages import tree_fragment

        return tree_fragment(self._cards(SHOWN))

    def __repr__(self) -> str:
        return self.to_text().rstrip("\n")
