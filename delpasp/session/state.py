"""The state of a session, and one step from a state to the next. Nothing here ever changes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from delpasp.agent import Agent
from delpasp.knowledge.program import Program
from delpasp.knowledge.secrets import Signature
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import Agreed, Prefer, Statement
from delpasp.language.terms import Lit
from delpasp.session.contents import read_pattern
from delpasp.session.introspection import ArgumentLine, Introspection
from delpasp.session.messages import Message, Topic
from delpasp.session.rulebook import Rulebook

if TYPE_CHECKING:
    from delpasp.render.tree import Tree

UNKNOWN_FACTS = ("stop", "tell", "overrule")
LEARNING = ("instances", "rules", "mirror")


class Status(StrEnum):
    AGREED = "agreed"
    NO_OPINION = "no-opinion"
    REJECTED = "rejected"
    WITHHELD = "withheld"
    NEEDS_CONTEXT = "needs-context"


class Approach(NamedTuple):
    """What the client's owner has chosen. The defaults here are the paper's protocol."""

    unknown_facts: str = "overrule"
    learn: str = "instances"
    personal: tuple[Signature, ...] = ()
    expert_name: str | None = None
    """It holds whatever the expert calls itself."""
    nameless_expert: str = "expert"
    """The name for an expert that gives none."""
    heading: str | None = None
    """What all of many cases are saved as being about, so that they share one comment."""


class Denier(NamedTuple):
    """An argument marked U below the last argument of a line."""

    line: ArgumentLine
    argument: Argument

    @property
    def whole_line(self) -> ArgumentLine:
        return (*self.line, self.argument)


class Pair(NamedTuple):
    """A preference question that a denier raises: about its own attack, or about the move before it."""

    denier: Denier
    attacker: Argument
    point: Argument


class Withdrawal(NamedTuple):
    """Something that the client gave up, with what it takes to restore it."""

    statement: Statement
    cut: tuple[Statement, ...]
    written: tuple[Statement, ...] = ()
    obstacle: tuple[Clause, ...] | None = None
    """While the client holds all of these, the statement is surely in the way."""


class Change(NamedTuple):
    """What one step does to the client."""

    added: tuple[Clause, ...] = ()
    withdrawn: tuple[Statement, ...] = ()
    """Clauses, and directives of the client's own."""
    preferences: tuple[Prefer, ...] = ()
    directives: tuple[Statement, ...] = ()
    """The priorities, phrases and exceptions that come with learned rules."""
    restored: tuple[Statement, ...] = ()
    """What an earlier step withdrew, and is no longer in the way."""
    needless: tuple[Prefer, ...] = ()
    """The preferences of earlier steps that have come to change nothing, and are not kept."""
    overturned: tuple[Agreed, ...] = ()
    """Agreements with other experts that hold no longer."""


class Exchange(NamedTuple):
    """The first so many messages of a list that many states share, and that only grows."""

    shared: list[Message]
    length: int = 0

    def extended(self, messages: list[Message]) -> Exchange:
        shared = self.shared if len(self.shared) == self.length else self.shared[: self.length]
        shared += messages
        return Exchange(shared, len(shared))


@dataclass(frozen=True, repr=False)
class State:
    """(C, I, F, P, D) are `client`, `messages`, `received`, `preference_questions` and `denier_questions`."""

    topic: Topic
    view: Introspection
    approach: Approach
    original: Agent
    """The client as it was at the start."""
    subject: str
    """The query that the session is about. The topic has another while an earlier agreement is asked about again."""
    exchange: Exchange
    lines: tuple[ArgumentLine, ...] = ()
    """The present justification and each argument received for it, at the end of its line."""
    answered: Mapping[ArgumentLine, None] = field(default_factory=dict)
    """The lines that end in a denier which one of those defeats."""
    preference_questions: tuple[Pair, ...] = ()
    denier_questions: tuple[Denier, ...] = ()
    status: Status | None = None
    """None until the session ends."""

    # What the expert has said.
    declared_name: str | None = None
    claims: Mapping[str, Lit | None] = field(default_factory=dict)
    """The literal that it warrants for each query that it was asked, or None if it has no opinion."""
    adopted: Mapping[Argument, None] = field(default_factory=dict)
    """The received arguments and the points that came with them, which must all remain arguments."""
    exposed: Mapping[Lit, bool] = field(default_factory=dict)
    """The literals that would spoil one of those as facts, and whether the expert has argued for or against each."""
    confirmed: Mapping[Clause, None] = field(default_factory=dict)
    """The clauses that it has sent, or said that it holds."""
    settled: Mapping[frozenset[Argument], Prefer] = field(default_factory=dict)
    rulebook: Rulebook | None = None

    # What the client has told it, and given up.
    has_told_personal: bool = False
    mentioned: Mapping[Clause, None] = field(default_factory=dict)
    """The facts that the expert has seen, and has not called unknown."""
    unknown_facts: tuple[str, ...] = ()
    """Those that it has. They are in the context now."""
    first_claims: Mapping[str, Lit | None] = field(default_factory=dict)
    """Its `claims` before it was told them."""
    withdrawals: tuple[Withdrawal, ...] = ()

    @classmethod
    def initial(cls, client: Agent, topic: Topic, approach: Approach) -> State:
        client = client.copy()
        return cls(topic, Introspection(client, read_pattern(topic.query)), approach, client, topic.query, Exchange([]))

    @property
    def client(self) -> Agent:
        return self.view.agent.copy()

    @property
    def program(self) -> Program:
        return self.view.agent.program

    @property
    def messages(self) -> tuple[Message, ...]:
        """The justification, and every message since."""
        return tuple(self.exchange.shared[: self.exchange.length])

    @property
    def received(self) -> tuple[ArgumentLine, ...]:
        """The lines that the client has yet to look at, which is none once the two agree."""
        return () if self.status is Status.AGREED else self.lines

    @property
    def justification(self) -> Argument | None:
        return self.lines[0][0] if self.lines else None

    @property
    def tree(self) -> Tree | None:
        """The client's full tree of the justification, once it has one."""
        return self.client.tree(self.lines[0][0]) if self.lines else None

    @property
    def expert_name(self) -> str:
        return self.approach.expert_name or self.declared_name or self.approach.nameless_expert

    def distrusts(self, change: Change) -> bool:
        """Whether the change overturns an agreement with an expert that the client trusts more than this one."""
        return any(self.program.settings.trust.is_above(one.expert, self.expert_name) for one in change.overturned)

    def __repr__(self) -> str:
        sizes = map(len, (self.received, self.preference_questions, self.denier_questions))
        return "<State about {}: I {}, F {}, P {}, D {}>".format(self.topic.query, self.exchange.length, *sizes)
