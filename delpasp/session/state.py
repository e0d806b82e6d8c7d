"""The state of a session, and one step from a state to the next. Nothing here ever changes."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from delpasp.agent import Agent
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import Prefer
from delpasp.session.messages import Message, Topic
from delpasp.session.view import Line, View

if TYPE_CHECKING:
    from delpasp.explain.explanation import Tree
    from delpasp.knowledge.program import Program


class Status(StrEnum):
    AGREED = "agreed"
    NO_OPINION = "no-opinion"
    REJECTED = "rejected"
    WITHHELD = "withheld"


class Denier(NamedTuple):
    """An argument marked U below the last argument of a line."""

    line: Line
    argument: Argument


class Pair(NamedTuple):
    """A preference question that a denier raises: about its own attack, or about the move before it."""

    denier: Denier
    attacker: Argument
    point: Argument


@dataclass(frozen=True)
class State:
    """(C, I, F, P, D) are `client`, `messages`, `received`, `preference_questions` and `denier_questions`."""

    topic: Topic
    view: View = field(repr=False)
    messages: tuple[Message, ...] = ()
    received: tuple[Line, ...] = ()
    """Each argument from the expert, at the end of its line from the justification."""
    preference_questions: tuple[Pair, ...] = ()
    denier_questions: tuple[Denier, ...] = ()
    adopted: tuple[Argument, ...] = ()
    """The received arguments and the points that came with them, which must all remain arguments."""
    confirmed: frozenset[Clause] = frozenset()
    """The strict clauses that the expert has sent or said that it holds."""
    settled: frozenset[frozenset[Argument]] = frozenset()
    status: Status | None = None
    """None until the session ends."""

    @classmethod
    def initial(cls, client: Agent, topic: Topic) -> State:
        return cls(topic, View(client.copy(), topic.query))

    @property
    def client(self) -> Agent:
        return self.view.agent.copy()

    @property
    def tree(self) -> Tree | None:
        """The client's full tree of the justification, once it has one."""
        return self.client.tree(self.received[0][0]) if self.received else None

    @property
    def program(self) -> Program:
        return self.view.agent.program


class Change(NamedTuple):
    """What one step does to the client."""

    added: tuple[Clause, ...] = ()
    withdrawn: tuple[Clause, ...] = ()
    preferences: tuple[Prefer, ...] = ()


@dataclass(frozen=True, repr=False)
class Step:
    rule: str
    """`t1` to `t9`."""
    state: State
    """The state after the step."""
    messages: tuple[Message, ...] = ()
    change: Change = field(default_factory=Change)
    """For t9, the change that was refused."""
    deniers: tuple[Denier, ...] = ()
    """The deniers that the step found, or dealt with."""
    client_withholds: bool = False
    """The session ended here because the next question would have held a private clause of the client."""

    def __repr__(self) -> str:
        from delpasp.session.dialogue import narrate
        from delpasp.session.transcript import step_record

        return narrate(step_record(self))
