"""A block whose facts stay in the program's text for as long as queries need only a few of them."""

from __future__ import annotations

from collections.abc import Collection

from delpasp.knowledge.facts import Block, Goal, Mode
from delpasp.language.bulk.facts import FEW_RUNS, PlainFacts
from delpasp.language.bulk.statements import PlainStatements
from delpasp.language.terms import Lit


def plain_block(plain: PlainStatements, name: str) -> Block:
    """The plain facts with this signed name."""
    return Block(plain.read_facts(name)) if len(plain.facts[name]) < FEW_RUNS else _Unread(PlainFacts(plain, name))


def read_whole(block: Block) -> None:
    if type(block.rows) is PlainFacts:
        block.rows = block.rows.read()


class _Unread(Block):
    __slots__ = ()

    @property
    def size(self) -> int:
        return self.rows.most if type(self.rows) is PlainFacts else len(self.rows)

    def select(self, goal: Goal, mode: Mode | None = None) -> Collection[Lit]:
        if type(self.rows) is PlainFacts:
            if (found := self.rows.search(goal)) is not None:
                return found
            read_whole(self)
        return Block.select(self, goal, mode)

    def branching(self, mode: Mode) -> tuple[int, int]:
        read_whole(self)
        return super().branching(mode)
