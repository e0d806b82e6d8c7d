"""The cards of a tree, marked with what differs from an earlier version of it.

Only a part of either version is drawn, so a node that one part lacks may still be in its tree. That is always asked.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from delpasp.engine.dispute import ROOT, Dispute
from delpasp.explain.wording import counted, listed
from delpasp.language.clauses import Argument
from delpasp.render.cards import Card, cards
from delpasp.render.tree import Tree

ShownLine = tuple[Argument, ...]

LEVELS = 16
"""A line of up to so many arguments is drawn whole."""
_LAST = 4
"""Of a longer one, the root and so many at its end are drawn."""
_NEWS = 5
"""More sentences than this would push the tree off a slide."""


class Standing(NamedTuple):
    """How a line's last argument stands in a tree. The root has no kind of defeat."""

    mark: str
    kind: str


class Version(NamedTuple):
    """A part of a tree, and the dispute that knows the whole of it."""

    tree: Tree
    dispute: Dispute

    def standing(self, line: ShownLine) -> Standing | str:
        """A line's standing in the whole tree, or else why it is no line."""
        if node := self.dispute.follow(line):
            return Standing(node.mark, node.kind if node.parent else "")
        if not self.dispute.is_argument(line[-1]):
            return "no longer an argument"
        return "now excluded from this line" if self.dispute.defeat(line[-1], line[-2]) else "no longer a defeater"


class Difference(NamedTuple):
    cards: list[Card]
    sentences: list[str]


def difference(now: Version, before: Version | None, focus: ShownLine, drawn: Container[str]) -> Difference:
    """Nodes that are new, gone, or have another mark or kind. A long line is drawn around the end of `focus`.

    `drawn` has the names of the arguments in earlier pictures. One of those is not new, though its place may be.
    """
    tree = Tree(now.tree.graph.copy(), now.tree.names)
    for attributes in tree.graph.nodes.values():
        attributes["rejected"] = ()  # Only what has just left the tree is drawn beside it.
    gone = _restore(tree, now, before) if before else {}
    _sort(tree)
    rows = _shortened(cards(tree.graph, tree.names), tree, focus)
    sentences, places = [], Counter(card.name for card in rows)
    for position, card in enumerate(rows):
        if (node := card.node) is None:
            continue
        target = "" if card.parent is None else rows[card.parent].name
        if node in gone:
            card, found = card._replace(caption=gone[node], badge="gone"), [f"is {gone[node]}"]
        elif earlier := _earlier(before, _line(tree, node)):
            card, found = _compared(card, earlier)
        elif card.name in drawn:
            card, found = card._replace(badge="added"), [f"now defeats {target}" if target else "is the root"]
        else:
            card, found = card._replace(badge="new"), []
        rows[position] = card._replace(is_highlighted=bool(found or card.badge))
        place = f" below {target}" if target and places[card.name] > 1 and card.badge != "added" else ""
        sentences += [f"{card.name}{place} {' and '.join(found)}."] if found else []
    if new := list(dict.fromkeys(card.name for card in rows if card.badge == "new")):
        sentences.insert(0, f"{listed(new)} {'are' if new[1:] else 'is'} new.")
    sentences = list(dict.fromkeys(sentences))
    if len(sentences) > _NEWS:
        sentences[_NEWS - 1 :] = [f"{counted(len(sentences) - _NEWS + 1, 'more change')} are highlighted."]
    return Difference(rows, sentences)


def _earlier(before: Version | None, line: ShownLine) -> Standing | None:
    if before is None:
        return None
    graph, node = before.tree.graph, before.tree.node_of(line)
    if node is not None:
        return Standing(graph.nodes[node]["mark"], "".join(edge["kind"] for edge in graph.pred[node].values()))
    standing = before.standing(line)
    return standing if isinstance(standing, Standing) else None


def _compared(card: Card, earlier: Standing) -> tuple[Card, list[str]]:
    found = []
    if earlier.kind != card.kind:
        card = card._replace(caption=f"{card.caption}, was {earlier.kind}")
        found.append(f"is now a {card.kind} defeater")
    if earlier.mark != card.mark:
        card = card._replace(badge=f"was {earlier.mark}")
        found.append(f"goes from {earlier.mark} to {card.mark}")
    return card, found


def _line(tree: Tree, node: int) -> ShownLine:
    nodes = [node]
    while nodes[-1] != ROOT:
        nodes += tree.graph.predecessors(nodes[-1])
    return tuple(tree.graph.nodes[one]["argument"] for one in reversed(nodes))


def _children(tree: Tree, node: int) -> Iterator[tuple[Argument, int]]:
    return ((tree.graph.nodes[child]["argument"], child) for child in tree.graph.succ[node])


def _restore(tree: Tree, now: Version, before: Version) -> dict[int, str]:
    """Put back, unmarked, the top of each branch that has left the tree. Gives those nodes, and why each left."""
    gone = {}
    pending = [(ROOT, ROOT)]
    while pending:
        old, new = pending.pop()
        present = dict(_children(tree, new))
        for argument, child in _children(before.tree, old):
            if argument in present:
                pending.append((child, present[argument]))
            elif isinstance(reason := now.standing(_line(before.tree, child)), str):
                node = len(tree.graph)
                tree.graph.add_node(node, argument=argument, mark="")
                tree.graph.add_edge(new, node, kind="", point=None)
                gone[node] = reason
    return gone


def _sort(tree: Tree) -> None:
    """Put children in the order of their names, so that they keep their places from one version to the next."""
    graph = tree.graph
    names = {node: tree.names[graph.nodes[node]["argument"]] for node in graph}
    edges = sorted(graph.edges(data=True), key=lambda edge: (len(names[edge[1]]), names[edge[1]]))
    graph.clear_edges()
    graph.add_edges_from(edges)


def _shortened(rows: Sequence[Card], tree: Tree, focus: ShownLine) -> list[Card]:
    """The root, a note in place of the middle of a long line, and everything from there down."""
    top = tree.node_of(focus[: 1 - _LAST]) if len(focus) > LEVELS else None
    if top is None:
        return list(rows)
    start = next(position for position, card in enumerate(rows) if card.node == top)
    depth = rows[start].depth
    end = next((position for position in range(start + 1, len(rows)) if rows[position].depth <= depth), len(rows))
    below = [
        card._replace(parent=max(1, (card.parent or 0) - start + 2), depth=card.depth - depth + 2)
        for card in rows[start:end]
    ]
    return [rows[0], Card(0, 1, f"{counted(depth - 1, 'level')} not shown"), *below]
