"""A block whose facts stay in the program's text for as long as queries need only a few of them."""

from __future__ import annotations

from collections.abc import Collection

from delpasp.knowledge.facts import Block, Goal, Mode
from delpasp.language.bulk.facts import PlainFacts
from delpasp.language.bulk.statements import PlainStatements
from delpasp.language.terms import Lit


class TextBlock(Block):
    """The plain facts with one signed name."""

    __slots__ = ()

    def __init__(self, plain: PlainStatements, name: str) -> None:
        super().__init__(PlainFacts(plain, name))

    def read(self) -> None:
        if type(self.rows) is PlainFacts:
            self.rows = self.rows.read()

    @property
    def size(self) -> int:
        return self.rows.most if type(self.rows) is PlainFacts else len(self.rows)

    def select(self, goal: Goal, mode: Mode | None = None) -> Collection[Lit]:
        if type(self.rows) is PlainFacts:
            if (found := self.rows.search(goal)) is not None:
                return found
            self.read()
        return Block.select(self, goal, mode)

    def branching(self, mode: Mode) -> tuple[int, int]:
        self.read()
        return super().branching(mode)
