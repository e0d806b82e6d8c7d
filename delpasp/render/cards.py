"""A tree as rows, one for each thing to draw. Text and every kind of picture are made from these."""

from __future__ import annotations

from collections.abc import Collection
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from delpasp.engine.dispute import ROOT
from delpasp.explain.excerpts import Bounds
from delpasp.explain.names import ArgumentNames
from delpasp.explain.sentences import why_excluded
from delpasp.explain.wording import counted
from delpasp.language.clauses import Argument

if TYPE_CHECKING:
    import networkx


class Card(NamedTuple):
    """A node, an excluded defeater (which has no mark), or a note of what was cut (which has no argument either)."""

    parent: int | None
    """The position of the parent's card, which comes earlier."""
    depth: int
    caption: str
    argument: Argument | None = None
    name: str = ""
    kind: str = ""
    mark: str = ""
    node: int | None = None
    is_highlighted: bool = False
    badge: str = ""
    """A word or two on what has changed, for a session's page."""

    @property
    def claim(self) -> str:
        return str(self.argument.claim) if self.argument else ""


def cards(
    graph: networkx.DiGraph[int], names: ArgumentNames, limit: int | None = None, highlight: Collection[int] = ()
) -> list[Card]:
    """The cards in depth-first order. A tree of more than `limit` nodes is cut, but keeps what is highlighted."""
    kept = graph if limit is None or len(graph) <= limit else _abridged(graph, Bounds.of(limit), highlight)
    result: list[Card] = []
    pending = [Card(None, 0, "", node=ROOT)]
    while pending:
        card = pending.pop()
        if card.node is None:
            result.append(card._replace(name=names[card.argument]) if card.argument else card)
            continue
        node, position, depth = graph.nodes[card.node], len(result), card.depth + 1
        argument, is_highlighted = node["argument"], card.node in highlight
        result.append(
            card._replace(argument=argument, name=names[argument], mark=node["mark"], is_highlighted=is_highlighted)
        )
        edges = graph.succ[card.node]
        below = [
            Card(position, depth, _defeat(edge["kind"], edge["point"], argument), kind=edge["kind"], node=child)
            for child, edge in edges.items()
            if child in kept
        ]
        if node.get("cut"):
            below.append(Card(position, depth, "further defeaters not shown"))
        elif len(below) < len(edges):
            below.append(Card(position, depth, f"{counted(len(edges) - len(below), 'further defeater')} not shown"))
        for one in node.get("rejected", ()):
            if one.condition:
                below.append(Card(position, depth, f"excluded: {why_excluded(one, names)}", one.argument, "", one.kind))
        pending += reversed(below)
    return result


def _abridged(graph: networkx.DiGraph[int], bounds: Bounds, highlight: Collection[int]) -> set[int]:
    """The top of the tree. A child marked U is taken first, as it accounts for its parent's mark."""
    nearest = [(ROOT, 0)]
    for node, depth in nearest:
        room = min(bounds.width, bounds.nodes - len(nearest)) if depth < bounds.depth else 0
        children = sorted(graph.succ[node], key=lambda child: graph.nodes[child]["mark"] != "U") if room else []
        nearest += [(child, depth + 1) for child in children[:room]]
    kept = {node for node, _ in nearest}
    for node in highlight:
        while node in graph and node not in kept:
            kept.add(node)
            node = next(graph.predecessors(node))
    return kept


def _defeat(kind: str, point: Argument | None, target: Argument) -> str:
    if point is None:
        return f"{kind} defeater of an assumption"
    return f"{kind} defeater" if point.claim == target.claim else f"{kind} defeater at {point.claim}"


def rule_lines(argument: Argument, most: int) -> list[str]:
    """An argument's rules in at most so many lines."""
    if not argument.rules:
        return ["facts and strict rules alone"]
    shown = len(argument.rules) if len(argument.rules) <= most else most - 1
    rest = [f"and {counted(len(argument.rules) - shown, 'more rule')}"] if shown < len(argument.rules) else []
    return [*map(str, islice(argument.rules, shown)), *rest]


def legend(rows: Collection[Card], most: int = 4) -> list[str]:
    """A line for each argument: its name and its rules."""
    named = {card.name: card.argument for card in rows if card.argument}
    return [f"{name}: {'; '.join(rule_lines(argument, most))}" for name, argument in named.items()]
