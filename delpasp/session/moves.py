"""What the expert may send, as a strategy sees it."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from delpasp.asp.problems import Region
from delpasp.dialectics.arguments import Search
from delpasp.dialectics.defeat import Defeat
from delpasp.engine.dispute import Dispute
from delpasp.grounding.cone import Memo
from delpasp.grounding.proofs import Usable, proof
from delpasp.knowledge.guards import is_private
from delpasp.language.clauses import Argument, Clause
from delpasp.session import obstacles
from delpasp.session.messages import Topic

if TYPE_CHECKING:
    from delpasp.session.expert import Expert


class Move:
    """An argument at the end of a line of the expert's own tree."""

    def __init__(self, board: Board, defeat: Defeat, before: Move | None) -> None:
        self.board, self.defeat, self.before = board, defeat, before
        self.depth: int = 1 if before is None else before.depth + 1

    @property
    def argument(self) -> Argument:
        return self.board.dispute.shown[self.defeat.attacker]

    @property
    def line(self) -> tuple[Argument, ...]:
        """The arguments from the justification down to this one."""
        line = []
        move: Move | None = self
        while move:
            line.append(move.argument)
            move = move.before
        return tuple(reversed(line))

    def replies(self) -> Iterator[Move]:
        """After a move of the expert, every objection that it knows. After an objection, the answers it may send."""
        board = self.board
        if self.depth % 2:
            board.go_to(self)
            return board.moves(self, board.dispute.extensions(board.line))
        return board.options(self, board.dispute.defeats.attacks[self.defeat.attacker])


@runtime_checkable
class Strategy(Protocol):
    """The expert's choice of a justification or a defeater."""

    def choose(self, options: Iterator[Move]) -> Move:
        """One of the options. There is at least one; they are undefeated, and come lazily, fewest rules first."""


class Board:
    """The expert's reasoning for one question. All moves share one line, which is set to whichever is asked."""

    def __init__(self, expert: Expert, topic: Topic, dispute: Dispute) -> None:
        self.expert, self.topic, self.dispute = expert, topic, dispute
        self.line = dispute.line()
        self._path: list[Move] = []
        policy = dispute.program.policy
        self.public: Usable = (lambda clause: not is_private(policy, clause)) if policy.has_secrets else None
        """Whether a clause may be sent, or None if all may."""

    def is_public(self, clause: Clause) -> bool:
        return self.public is None or self.public(clause)

    def go_to(self, move: Move | None) -> None:
        missing = []
        while move and not (move.depth <= len(self._path) and self._path[move.depth - 1] is move):
            missing.append(move)
            move = move.before
        while len(self._path) > (move.depth if move else 0):
            self._path.pop()
            self.line.pop()
        for move in reversed(missing):
            self._path.append(move)
            self.line.push(move.defeat)

    def moves(self, before: Move | None, defeats: Iterator[Defeat]) -> Iterator[Move]:
        while True:
            self.go_to(before)
            defeat = next(defeats, None)
            if defeat is None:
                return
            yield Move(self, defeat, before)

    def options(self, before: Move | None, claims: Iterable[int]) -> Iterator[Move]:
        """The undefeated arguments that need no private clause, with the fewest rules first."""
        found = [self.moves(before, self._undefeated(claim)) for claim in claims]
        return filter(self._may_be_sent, heapq.merge(*found, key=lambda move: len(move.defeat.attacker.rules)))

    def _undefeated(self, claim: int) -> Iterator[Defeat]:
        search = Search(self.dispute.arguments.pools[claim])
        if self.public:
            secret = (rule for rule in sorted(search.pool.defeasible) if not self._is_open[rule])
            search.regions += [Region(frozenset([rule])) for rule in secret]
        return self.dispute.warrant.undefeated(self.line, search, by_size=True)

    @cached_property
    def _is_open(self) -> Memo[int, bool]:
        """Whether a defeasible rule and its evidence can be sent."""
        cone = self.dispute.cone

        def is_open(rule: int) -> bool:
            evidence = [part for part in cone.body[rule] if cone.given[part]]
            return self.is_public(cone.clause(rule)) and proof(cone, evidence, usable=self.public) is not None

        return Memo(is_open)

    def _may_be_sent(self, move: Move) -> bool:
        if self.public is None:
            return True
        cone, (attacker, _, point) = self.dispute.cone, move.defeat
        if obstacles.support(cone, attacker, self.public) is None:
            return False
        if point is None:
            return True
        claims = cone.literals[attacker.claim], cone.literals[point.claim]
        return obstacles.disagreement(cone, *claims, self.public) is not None
