"""Walking a dialectical tree without building it. A node stands for one line, from the root down to itself.

>>> import delpasp
>>> from delpasp.engine.dispute import Dispute
>>> dispute = Dispute(delpasp.parse("a. b. p -< a. ~p -< a, b.").program)
>>> root = dispute.follow(dispute.arguments_for(("p",)))
>>> root.mark, [(child.argument, child.kind) for child in root.children()]
('D', [(~p {~p -< a, b}, 'proper')])
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse
from typing import NamedTuple

from delpasp.dialectics.arguments import Arg
from delpasp.dialectics.defeat import Defeat
from delpasp.dialectics.lines import Condition, Exclusion, Line, opening
from delpasp.grounding.proofs import Usable, proof
from delpasp.language.clauses import Argument, Clause
from delpasp.limits import check_time
from delpasp.search.arena import Arena
from delpasp.search.pools import PoolScan, Region

_PATIENCE = 200
"""A survey gives up after so many failed attackers from claims whose arguments are too many to list."""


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


class Survey(NamedTuple):
    """A bounded look at the attackers of a node."""

    children: list[Node]
    rejected: list[Rejected]
    has_every_child: bool
    has_every_rejected: bool


class Node:
    """An argument at the end of a line. It works out what it is asked, and remembers its denier."""

    __slots__ = ("_cursor", "_denier", "_is_judged", "_move", "_replies", "depth", "parent")

    def __init__(self, cursor: Cursor, move: Defeat, parent: Node | None) -> None:
        self._cursor, self._move, self.parent = cursor, move, parent
        self.depth: int = parent.depth + 1 if parent else 0
        self._replies: dict[Arg, Node] = {}
        self._denier: Node | None = None
        self._is_judged = False

    @property
    def argument(self) -> Argument:
        return self._cursor.arena.shown[self._move.attacker]

    @property
    def kind(self) -> str:
        """How it defeats its parent: proper or blocking. The root counts as proper."""
        return self._move.kind

    @property
    def point(self) -> Argument | None:
        """The sub-argument of its parent at which that is decided. None for the root, and against an assumption."""
        return self._move.point and self._cursor.arena.shown[self._move.point]

    @property
    def path(self) -> list[Node]:
        """The nodes from this one up to the root."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes

    @property
    def line(self) -> tuple[Argument, ...]:
        """The arguments from the root down to this one."""
        return tuple(node.argument for node in reversed(self.path))

    @property
    def mark(self) -> str:
        return "D" if self.denier() else "U"

    def denier(self) -> Node | None:
        """One child marked U, if there is any."""
        if not self._is_judged:
            move = self._cursor.arena.warrant.denier(self._cursor.line_to(self))
            self._denier, self._is_judged = move and self._cursor.node(self, move, is_undefeated=True), True
        return self._denier

    def settle(self, effort: int) -> bool:
        """Whether `mark` is known, or is found by judging at most so many nodes. The clock plays no part in that."""
        return self._is_judged or self._cursor.arena.warrant.settles(self._cursor.line_to(self), effort)

    def children(self) -> Iterator[Node]:
        """Every extension of the line, each found when it is asked for."""
        return self.children_among(self._cursor.arena.defeats_of)

    def children_among(self, defeats: Callable[[Arg], Iterable[Defeat]]) -> Iterator[Node]:
        """The same, where the defeats of each argument are known already."""
        return self._cursor.nodes(self, lambda line: filterfalse(line.excludes, defeats(line.last)))

    def deniers(self) -> Iterator[Node]:
        """The children that are marked U."""
        return self._cursor.nodes(self, self._cursor.arena.deniers, are_undefeated=True)

    def smallest_deniers(self, usable: Usable = None) -> Iterator[Node]:
        """The same with the fewest rules first, less those whose rules or direct evidence need an unusable clause."""
        return self._cursor.smallest_undefeated(self, self._cursor.arena.defeats.attacks[self._move.attacker], usable)

    def reply(self, argument: Argument) -> Node | Rejected:
        """The child that has this argument, or else why there is none."""
        arena = self._cursor.arena
        attacker = arena.found[argument]
        if attacker is None:
            return Rejected(argument, None)
        return self._replies.get(attacker) or self._cursor.attempt(self, attacker)[0]

    def survey(self, children: int, samples: int) -> Survey:
        """Stop after one more child than is wanted. Of countless attackers that fail alike, some samples are kept."""
        arena, patience, has_every_rejected = self._cursor.arena, _PATIENCE + samples, True
        found: list[Node] = []
        rejected: list[Rejected] = []
        for claim in arena.defeats.attacks[self._move.attacker]:
            scan, failures = PoolScan(arena.pools.of[claim]), 0
            for attacker in scan.candidates():
                outcome, exclusion = self._cursor.attempt(self, attacker)
                if isinstance(outcome, Node):
                    found.append(outcome)
                else:
                    rejected.append(outcome)
                    if not scan.pool.is_complete:
                        patience, failures = patience - 1, failures + 1
                        if failures > samples and (region := self._failing_alike(scan, attacker, exclusion)):
                            scan.rule_out(region)
                            has_every_rejected = False
                if len(found) > children or not patience:
                    return Survey(found, rejected, False, has_every_rejected)
        return Survey(found, rejected, True, has_every_rejected)

    def _failing_alike(self, scan: PoolScan, attacker: Arg, exclusion: Exclusion | None) -> Region | None:
        if exclusion is None or exclusion.condition is Condition.BLOCKING:
            return self._cursor.arena.warrant.learner.too_weak(scan.pool, attacker, self._cursor.line_to(self))
        return Region(exclusion.rules & attacker.rules) if exclusion.condition is Condition.DISCORDANT else None


class Cursor:
    """All the nodes of a dispute share one line, which is moved to whichever of them is asked a question."""

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self._line = Line(arena.cone)
        self._path: list[Node] = []
        self._roots: dict[Arg, Node] = {}

    def line_to(self, node: Node | None) -> Line:
        check_time()
        descent, path = [], self._path
        while node and not (node.depth < len(path) and path[node.depth] is node):
            descent.append(node)
            node = node.parent
        while len(path) > (node.depth + 1 if node else 0):
            path.pop()
            self._line.pop()
        for node in reversed(descent):
            path.append(node)
            self._line.push(node._move)
        return self._line

    def node(self, parent: Node | None, move: Defeat, is_undefeated: bool = False) -> Node:
        """The one node for a move below a parent."""
        siblings = parent._replies if parent else self._roots
        if move.attacker not in siblings:
            siblings[move.attacker] = Node(self, move, parent)
        siblings[move.attacker]._is_judged |= is_undefeated
        return siblings[move.attacker]

    def root(self, argument: Arg) -> Node:
        return self.node(None, opening(argument))

    def nodes(
        self, parent: Node | None, find: Callable[[Line], Iterator[Defeat]], are_undefeated: bool = False
    ) -> Iterator[Node]:
        """The line is put back before each step, since other nodes may have been asked in between."""
        for move in find(self.line_to(parent)):
            yield self.node(parent, move, are_undefeated)
            self.line_to(parent)

    def smallest_undefeated(self, parent: Node | None, claims: Iterable[int], usable: Usable) -> Iterator[Node]:
        def undefeated(claim: int) -> Iterator[Node]:
            scan = PoolScan(self.arena.pools.of[claim])
            if usable:
                barred = (rule for rule in sorted(scan.pool.defeasible) if not self._is_usable(rule, usable))
                scan.regions += [Region(frozenset([rule])) for rule in barred]
            return self.nodes(parent, lambda line: self.arena.warrant.undefeated(line, scan, by_size=True), True)

        return heapq.merge(*map(undefeated, claims), key=lambda node: len(node._move.attacker.rules))

    def _is_usable(self, rule: int, usable: Callable[[Clause], bool]) -> bool:
        cone = self.arena.cone
        evidence = [part for part in cone.body[rule] if cone.is_strict_truth[part]]
        return usable(cone.clause(rule)) and proof(cone, evidence, usable=usable) is not None

    def attempt(self, parent: Node, attacker: Arg) -> tuple[Node | Rejected, Exclusion | None]:
        """Try to extend a node's line with an argument."""
        line, defeats, shown = self.line_to(parent), self.arena.defeats, self.arena.shown
        move = defeats.defeat(attacker, line.last)
        if move is None:
            point = next(defeats.points(attacker.claim, line.last), None)
            return Rejected(shown[attacker], point and shown[point]), None
        exclusion = line.excludes(move)
        if exclusion is None:
            return self.node(parent, move), None
        earlier = tuple(shown[one] for one in line.to_blame(attacker, exclusion))
        return Rejected(
            shown[attacker], move.point and shown[move.point], move.kind, exclusion.condition, earlier
        ), exclusion
