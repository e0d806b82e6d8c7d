"""The part of a dialectical tree that is worth showing. It grows breadth first, and has the whole tree's marks."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from delpasp.asp.problems import Region
from delpasp.dialectics.arguments import Arg, Search
from delpasp.dialectics.defeat import Defeat
from delpasp.dialectics.lines import Condition, Exclusion, opening
from delpasp.engine.dispute import Dispute
from delpasp.engine.trees import ROOT, add_child, kind_of, plant
from delpasp.language.clauses import Argument
from delpasp.limits import check_time
from delpasp.search.regions import Learner

if TYPE_CHECKING:
    import networkx

_PATIENCE = 200
"""How many attackers of one node may fail, from claims with too many arguments to list, before the rest are cut."""


class Bounds(NamedTuple):
    """About how many nodes to show, how many children of each, and how many levels."""

    nodes: int = 100
    width: int = 12
    depth: int = 25

    @classmethod
    def of(cls, nodes: int) -> Bounds:
        return cls(nodes, max(2, nodes // 8), max(2, nodes // 4))


class Rejected(NamedTuple):
    """An attacker of a node that is no child of it."""

    argument: Argument
    point: Argument | None
    kind: str | None = None
    """proper or blocking, or None if it is no defeater."""
    condition: Condition | None = None
    """What keeps a defeater from extending the line."""
    earlier: tuple[Argument, ...] = ()
    """The arguments of the line that hold its rules, or that it is not coherent with."""


def room_for(argument: Arg | Argument) -> int:
    """How many nodes an argument counts as. Long ones are slow to compare and to read."""
    return 1 + len(argument.rules) // 500


def bounded_tree(
    dispute: Dispute,
    root: Arg,
    *,
    full: bool = False,
    bounds: Bounds | None = None,
    lines: Iterable[Sequence[Arg | Argument]] = (),
    mark: str | None = None,
) -> networkx.DiGraph[int]:
    """A marked tree like those of `trees.grow`: the proof of the root's mark, or with `full` every extension.

    A proof has every child of a node marked U, and one child marked U of a node marked D. Each of `lines` starts with
    the root, and is included, whatever the bounds, as far as it is a line of this program. Giving the
    root's `mark`, where it is known, saves a proof one search.

    A node also has `cut`, if the bounds may have kept out a child that belongs there, and `rejected`, a list of the
    attackers that are no children. A proof lists only those too weak for its root. `unlisted` says there are more.
    """
    growth = _Growth(dispute, root, full, bounds or Bounds(), None if full else mark)
    for line in lines:
        growth.require(line)
    growth.spread()
    growth.mark()
    growth.list_rejected()
    return growth.graph()


def is_unchallenged(dispute: Dispute, root: Arg) -> bool:
    """Whether a bounded look shows that an argument has no defeater."""
    return _Growth(dispute, root, False, Bounds(), None).survey(0).has_every_extension


class _Failure(NamedTuple):
    attacker: Arg
    defeat: Defeat | None
    exclusion: Exclusion | None


@dataclass(eq=False)
class _Node:
    move: Defeat
    parent: _Node | None = None
    depth: int = 0
    mark: str | None = None
    children: dict[Arg, _Node] = field(default_factory=dict)
    failures: list[_Failure] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    cut: bool = False
    unlisted: bool = False


@dataclass
class _Survey:
    """The attackers of a line's last argument."""

    extensions: list[Defeat] = field(default_factory=list)
    failures: list[_Failure] = field(default_factory=list)
    has_every_extension: bool = False
    has_skipped: bool = False


class _Growth:
    def __init__(self, dispute: Dispute, root: Arg, full: bool, bounds: Bounds, mark: str | None) -> None:
        self._dispute, self._full, self._bounds = dispute, full, bounds
        self._learner = Learner(dispute.arguments, dispute.comparison, dispute.defeats)
        self._root = _Node(opening(root), mark=mark)
        self._nodes = [self._root]
        self._room = bounds.nodes - 1
        self._line, self._path = dispute.line(root), [self._root]

    def _visit(self, node: _Node) -> None:
        """Make the line end at this node."""
        check_time()
        descent = []
        while node.parent and (node.depth >= len(self._path) or self._path[node.depth] is not node):
            descent.append(node)
            node = node.parent
        while self._path[-1] is not node:
            self._path.pop()
            self._line.pop()
        for step in reversed(descent):
            self._path.append(step)
            self._line.push(step.move)

    def _child(self, parent: _Node, move: Defeat) -> _Node:
        if move.attacker not in parent.children:
            parent.children[move.attacker] = _Node(move, parent, parent.depth + 1)
            self._nodes.append(parent.children[move.attacker])
            self._room -= room_for(move.attacker)
        return parent.children[move.attacker]

    def require(self, line: Sequence[Arg | Argument]) -> None:
        arguments = (self._dispute.find(one) if isinstance(one, Argument) else one for one in line)
        node = self._root
        if next(arguments, None) != node.move.attacker:
            return
        for argument in arguments:
            self._visit(node)
            move = argument and self._dispute.defeats.defeat(argument, self._line.last)
            if move is None or self._line.excludes(move):
                return
            node = self._child(node, move)

    def spread(self) -> None:
        """In a proof a defeated node goes first, and gets its answer even when the room is used up."""
        pending = deque([self._root])
        while pending:
            node = pending.popleft()
            self._visit(node)
            if self._full or not self._answer(node):
                self._branch(node)
            if node.mark == "U":
                pending.extendleft(reversed(node.children.values()))
            else:
                pending.extend(node.children.values())

    def _answer(self, node: _Node) -> bool:
        """Mark the node, and if it is defeated give it one undefeated child."""
        if node.mark == "U":
            return False
        survey = self.survey(1) if node.mark else None
        if survey and survey.has_every_extension:  # An only child needs no search, which saves much on a long line.
            denier: Defeat | None = survey.extensions[0]
        else:
            denier = self._dispute.warrant.denier(self._line)
        node.mark = "D" if denier else "U"
        if denier:
            self._child(node, denier).mark = "U"
        return bool(denier)

    def _branch(self, node: _Node) -> None:
        """Give the node as many of its children as there is room for."""
        cost = 1 if self._full else 2
        room = min(self._bounds.width, max(0, self._room // cost)) if node.depth < self._bounds.depth else 0
        survey = self.survey(room + len(node.children))
        for move in survey.extensions:
            if len(node.children) < room and self._room > 0:
                self._child(node, move)
        node.cut = not survey.has_every_extension or any(m.attacker not in node.children for m in survey.extensions)
        if node.mark == "U":
            for child in node.children.values():
                child.mark = "D"
        if self._full or node is self._root:
            failures = [one for one in survey.failures if self._full or one.defeat is None]
            node.failures = sorted(failures, key=lambda one: one.defeat is None)
            node.unlisted = survey.has_skipped

    def list_rejected(self) -> None:
        """Attackers that are no children get the room that the tree left, shared out evenly if it is too little."""
        nodes = [node for node in self._nodes if node.failures]
        room = max(self._room, self._bounds.nodes // 8)
        most = self._bounds.width if self._full else max(1, self._bounds.width // 4)
        if sum(min(most, len(node.failures)) for node in nodes) > room:
            most = max(1, min(most, room // len(nodes)))
        for node in nodes:
            for failure in node.failures[:most]:
                if room > 0:
                    self._visit(node)
                    node.rejected.append(self._rejected(*failure))
                    room -= room_for(failure.attacker)
            node.unlisted |= len(node.rejected) < len(node.failures)

    def survey(self, wanted: int) -> _Survey:
        """Stop after one more extension than is wanted. Of countless attackers that fail, a few stand for the rest."""
        dispute, line, survey, patience = self._dispute, self._line, _Survey(), _PATIENCE + self._bounds.width
        for claim in dispute.defeats.attacks[line.last]:
            pool = dispute.arguments.pools[claim]
            search, samples = Search(pool), max(3, self._bounds.width // 4)
            for attacker in search.candidates():
                defeat = dispute.defeats.defeat(attacker, line.last)
                exclusion = defeat and line.excludes(defeat)
                if defeat and not exclusion:
                    survey.extensions.append(defeat)
                    if len(survey.extensions) > wanted:
                        return survey
                    continue
                survey.failures.append(_Failure(attacker, defeat, exclusion))
                if not pool.is_complete:
                    patience, samples = patience - 1, samples - 1
                    if samples < 0 and (region := self._alike(search, attacker, exclusion)):
                        search.rule_out(region)
                        survey.has_skipped = True
                    if not patience:
                        return survey
        survey.has_every_extension = True
        return survey

    def _alike(self, search: Search, attacker: Arg, exclusion: Exclusion | None) -> Region | None:
        """Attackers that fail as this one does."""
        if exclusion is None or exclusion.condition is Condition.BLOCKING:
            return self._learner.too_weak(search.pool, attacker, self._line)
        return Region(exclusion.rules & attacker.rules) if exclusion.condition is Condition.DISCORDANT else None

    def _rejected(self, attacker: Arg, defeat: Defeat | None, exclusion: Exclusion | None) -> Rejected:
        shown, line = self._dispute.shown, self._line
        if defeat is None or exclusion is None:
            return Rejected(shown[attacker], shown[next(self._dispute.defeats.points(attacker.claim, line.last))])
        arguments = [move.attacker for move in line.moves]
        if exclusion.condition is Condition.REPEATS:
            earlier = [one for one in arguments if attacker.rules <= one.rules][:1]
        else:
            earlier = [one for one in arguments[len(line) % 2 :: 2] if one.rules & (exclusion.rules - attacker.rules)]
        point = defeat.point and shown[defeat.point]
        return Rejected(shown[attacker], point, kind_of(defeat), exclusion.condition, tuple(shown[e] for e in earlier))

    def mark(self) -> None:
        """Mark from the leaves up, asking the warrant search about what was cut."""
        for node in self._nodes[::-1]:
            if node.mark:
                continue
            node.mark = "D" if any(child.mark == "U" for child in node.children.values()) else "U"
            if node.cut and node.mark == "U":
                self._visit(node)
                if denier := self._dispute.warrant.denier(self._line):
                    node.mark = "D"
                    if node.children:  # They are all defeated, and would seem to tell against the mark.
                        child = self._child(node, denier)
                        self._visit(child)
                        child.mark, child.cut = "U", not self.survey(0).has_every_extension

    def graph(self) -> networkx.DiGraph[int]:
        graph = plant(self._dispute, self._root.move.attacker)
        pending = [(self._root, ROOT)]
        while pending:
            node, parent = pending.pop()
            number = add_child(self._dispute, graph, parent, node.move) if node.parent else ROOT
            graph.nodes[number].update(mark=node.mark, cut=node.cut, rejected=node.rejected, unlisted=node.unlisted)
            pending += [(child, number) for child in reversed(node.children.values())]
        return graph
