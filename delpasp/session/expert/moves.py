"""What the expert may send, as a strategy sees it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol, runtime_checkable

from delpasp.engine.dispute import Dispute, Node, Usable
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Argument
from delpasp.language.terms import Lit
from delpasp.session.messages import Adviser, Topic


@runtime_checkable
class Strategy(Protocol):
    """The expert's choice of a justification or a defeater."""

    def choose(self, options: Iterator[Move]) -> Move:
        """One of the options. There is at least one; they are undefeated, and come lazily, fewest rules first."""


class Occasion(NamedTuple):
    """The question that a choice is made for."""

    topic: Topic
    dispute: Dispute
    usable: Usable
    expert: Program
    expert_with: Callable[[Strategy], Adviser]
    """The same expert with another strategy."""

    def justifications(self, claim: Lit) -> Iterator[Move]:
        return self.sendable(self.dispute.smallest_undefeated_roots(claim, self.usable))

    def sendable(self, nodes: Iterator[Node]) -> Iterator[Move]:
        return (Move(node, self) for node in nodes if self.usable is None or self._needs_nothing_private(node))

    def _needs_nothing_private(self, node: Node) -> bool:
        argument, point = node.argument, node.point
        if self.dispute.derivation(argument, self.usable) is None:
            return False
        return point is None or self.dispute.disagreement(argument.claim, point.claim, self.usable) is not None


class Move:
    """An argument at the end of a line of the expert's own tree."""

    def __init__(self, node: Node, occasion: Occasion) -> None:
        self.node, self.occasion = node, occasion

    @property
    def argument(self) -> Argument:
        return self.node.argument

    @property
    def line(self) -> tuple[Argument, ...]:
        """The arguments from the justification down to this one."""
        return self.node.line

    def replies(self) -> Iterator[Move]:
        """After a move of the expert, every objection that it knows. After an objection, the answers it may send."""
        if self.node.depth % 2:
            return self.occasion.sendable(self.node.smallest_deniers(self.occasion.usable))
        return (Move(child, self.occasion) for child in self.node.children())
