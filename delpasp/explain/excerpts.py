"""The part of a dialectical tree that is worth showing, with the marks of the whole tree.

The *proof* of a mark has every child of a node marked U, and one child marked U of a node marked D. Of this tree it
keeps A, B, C and what is below C. The full excerpt adds E, and F to account for E's mark.

    [D] A
    ├─ [U] B
    │  └─ [D] C ...
    └─ [D] E
       └─ [U] F

A node marked D is never shown without a child marked U, so marking the excerpt gives the whole tree's marks.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from delpasp.engine.dispute import Node, Rejected, Survey, marked_tree
from delpasp.language.clauses import Argument

if TYPE_CHECKING:
    import networkx

EFFORT = 300
"""The engine may judge so many nodes, about 0.1 s of work, to mark one that no proof needs. Else it is left out."""
_PROOF_EFFORT = 10
"""For a node of the proof it may judge so many for each node that is asked for, so a higher limit gets further."""


class Bounds(NamedTuple):
    """About how many nodes to show, how many children of each, and how many levels."""

    nodes: int = 100
    width: int = 12
    depth: int = 25

    @classmethod
    def of(cls, nodes: int) -> Bounds:
        return cls(nodes, max(2, nodes // 8), max(2, nodes // 4))


def room_for(argument: Argument) -> int:
    """How many nodes an argument counts as. Long ones are slow to compare and to read."""
    return 1 + len(argument.rules) // 500


def excerpt(
    root: Node, bounds: Bounds, *, full: bool = False, lines: Iterable[Sequence[Argument]] = ()
) -> networkx.DiGraph[int]:
    """A marked tree that holds the proof of the root's mark, or with `full` every extension, within the bounds.

    Each of `lines` that starts with the root comes first, whatever the bounds, as far as it is a line of this program.

    A node also has `cut`, if a child that belongs there may be left out, and `rejected`, a list of the attackers that
    are no children. A proof lists only those too weak for its root. `unlisted` says that there are more.
    """
    growth = _Growth(root, bounds, full)
    for line in lines:
        growth.follow(line)
    growth.prove()
    if full:
        growth.widen()
    return growth.graph()


class _Growth:
    def __init__(self, root: Node, bounds: Bounds, full: bool) -> None:
        self._root, self._bounds, self._full = root, bounds, full
        self._children: dict[Node, list[Node]] = {}
        self._surveys: dict[Node, Survey] = {}
        self._undefeated: set[Node] = set()
        self._setbacks = 0
        """How many nodes were too hard. Others then are likely to be, so each setback quarters the effort."""
        self._room = bounds.nodes
        self._show(root)

    def _show(self, node: Node) -> None:
        """Add a node whose parent is shown, and the denier that accounts for its mark."""
        if node in self._children:
            return
        self._children[node] = []
        if node.parent:
            self._children[node.parent].append(node)
        self._room -= room_for(node.argument)
        if denier := self._denier(node):
            self._undefeated.add(denier)
            self._show(denier)
        else:
            self._undefeated.add(node)

    def _denier(self, node: Node) -> Node | None:
        return None if node in self._undefeated else self._only_reply(node) or node.denier()

    def _only_reply(self, node: Node) -> Node | None:
        """A child of a node marked U is marked D, so its only child needs no search. That saves much on a long line."""
        survey = node.survey(1, samples=1) if node.parent in self._undefeated else None
        return survey.children[0] if survey and survey.has_every_child else None

    def _try(self, node: Node, effort: int) -> None:
        """Show a node, unless its mark is too hard to account for."""
        if node in self._children or self._only_reply(node) or node.settle(effort >> 2 * self._setbacks):
            self._show(node)
        else:
            self._setbacks += 1

    def follow(self, line: Sequence[Argument]) -> None:
        node = self._root
        for argument in line[1:] if line and line[0] == node.argument else ():
            reply = node.reply(argument)
            if isinstance(reply, Rejected):
                return
            self._show(node := reply)

    def _breadth_first(self) -> Iterator[Node]:
        """The nodes that are shown, including those that are added on the way."""
        pending = [self._root]
        for node in pending:
            yield node
            pending += self._children[node]

    def prove(self) -> None:
        """The search may have ruled out many objections at once, and to answer one of them can be far harder."""
        for node in self._breadth_first():
            for child in self._candidates(node) if node in self._undefeated else ():
                self._try(child, max(EFFORT, _PROOF_EFFORT * self._bounds.nodes))

    def widen(self) -> None:
        """Add the nodes that no proof needs. Their marks can take far longer to find than the answer did."""
        for node in self._breadth_first():
            for child in self._candidates(node) if node not in self._surveys else ():
                self._try(child, EFFORT)

    def _candidates(self, node: Node) -> Iterator[Node]:
        """A node's children, for as long as there is room for one more."""
        shown, bounds = self._children[node], self._bounds
        width = min(bounds.width, max(0, self._room)) if node.depth < bounds.depth else 0
        self._surveys[node] = node.survey(max(width, len(shown)), samples=max(3, bounds.width // 4))
        return (child for child in self._surveys[node].children if len(shown) < width and self._room > 0)

    def graph(self) -> networkx.DiGraph[int]:
        graph, nodes = marked_tree(self._root, self._children.__getitem__)
        failed = {node: self._failed_attackers(node) for node in self._children}
        listed = self._shared_out(failed)
        for number, node in enumerate(nodes):
            survey = self._surveys.get(node)
            cut = bool(survey and not (survey.has_every_child and set(survey.children) <= set(self._children[node])))
            has_skipped = bool(survey and not survey.has_every_rejected and (self._full or node is self._root))
            unlisted = has_skipped or len(listed[node]) < len(failed[node])
            graph.nodes[number].update(cut=cut, rejected=listed[node], unlisted=unlisted)
        return graph

    def _failed_attackers(self, node: Node) -> list[Rejected]:
        """Defeaters that the line excludes come before attackers that are too weak."""
        rejected = self._surveys[node].rejected if node in self._surveys else []
        if self._full:
            return sorted(rejected, key=lambda one: one.kind is None)
        return [one for one in rejected if one.kind is None and node is self._root]

    def _shared_out(self, failed: dict[Node, list[Rejected]]) -> dict[Node, list[Rejected]]:
        """Attackers that are no children get the room that the tree left, in even shares if it is too little."""
        room = max(self._room, self._bounds.nodes // 8)
        most = self._bounds.width if self._full else max(1, self._bounds.width // 4)
        if sum(min(most, len(some)) for some in failed.values()) > room:
            most = max(1, min(most, room // sum(map(bool, failed.values()))))
        listed: dict[Node, list[Rejected]] = {node: [] for node in failed}
        for node, some in failed.items():
            for one in some[:most]:
                if room > 0:
                    listed[node].append(one)
                    room -= room_for(one.argument)
        return listed
