"""One step under way. Nothing in it counts until the client's policy has seen the whole change."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from delpasp.errors import ExpertError
from delpasp.knowledge import lessons
from delpasp.knowledge.guards import is_private
from delpasp.knowledge.overlay import updated
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.session.contents import carried, read_clause, texts
from delpasp.session.messages import (
    Adviser,
    Holdings,
    Message,
    MessageError,
    Question,
    Reply,
    Review,
    UnknownFacts,
    Withheld,
    Withholding,
)
from delpasp.session.state import Change, Denier, State

R = TypeVar("R", bound=Reply)
S = TypeVar("S", bound=Reply)


class Ignorance(Exception):
    """The expert does not know some facts that the step rests on."""

    def __init__(self, facts: Sequence[Clause]) -> None:
        self.facts = facts


class Draft:
    def __init__(self, state: State, expert: Adviser) -> None:
        self.state = state
        self.change = Change()
        self.messages: list[Message] = []
        self.deniers: tuple[Denier, ...] = ()
        self.is_client_silent = False
        self._expert = expert

    @property
    def program(self) -> Program:
        return self.state.program

    @property
    def note(self) -> str:
        """The comment that what is learned now is saved under."""
        return lessons.note(self.state.expert_name, self.state.approach.heading or self.state.subject)

    def update(self, **fields: Any) -> None:
        self.state = replace(self.state, **fields)

    def edit(self, program: Program, **change: Iterable[Any]) -> None:
        """Go on with another version of the client. The keywords say how it differs, and are those of `Change`."""
        self.change = self.change._replace(**{key: (*getattr(self.change, key), *new) for key, new in change.items()})
        self.update(view=self.state.view.after(program))

    def confirm(self, clauses: Iterable[Clause]) -> None:
        self.update(confirmed=updated(self.state.confirmed, dict.fromkeys(clauses)))

    def is_confirmed(self, clause: Clause) -> bool:
        """Whether the expert has sent the clause, or a rule that it is an instance of, or said that it holds it."""
        book = self.state.rulebook
        return clause in self.state.confirmed or (book is not None and book.holds(clause))

    def is_private(self, clause: Clause) -> bool:
        """Whether the client's own `#private` forbids it to show the clause to this expert."""
        settings = self.state.original.program.settings
        return settings.has_secrets and is_private(settings, clause) and not self.is_confirmed(clause)

    def ask(self, question: Question, usual: type[R], other: type[S]) -> R | S:
        clauses = carried(question)
        if any(map(self.is_private, clauses)):
            self.is_client_silent = True
            raise Withholding
        reply = self._expert.reply(question)
        self.messages += question, reply
        if isinstance(reply, Withheld):
            raise Withholding
        if question.topic.names_unknown:
            facts = dict.fromkeys(clause for clause in clauses if clause.is_ground_fact)
            if isinstance(reply, UnknownFacts):
                unknown = list(map(read_clause, reply.facts))
                if not unknown or not facts.keys() >= set(unknown) or {*texts(unknown)} & {*question.topic.context}:
                    raise MessageError("it calls a fact unknown that it was not asked about, or has been told")
                raise Ignorance(unknown)
            self.update(mentioned=updated(self.state.mentioned, facts))
        if not isinstance(reply, (usual, other)):
            raise ExpertError(f"the expert answered a {question.kind} with a {reply.kind}")
        return reply

    def review(self, clauses: Sequence[Clause], may_be_unknown: bool = True) -> tuple[list[bool | None], list[Clause]]:
        """Whether the expert holds each clause, and the ground instances that it holds of those that it does not."""
        topic = self.state.topic if may_be_unknown else replace(self.state.topic, names_unknown=False)
        reply = self.ask(Review(topic, tuple(map(str, clauses))), Holdings, Holdings)
        spared = list(map(read_clause, reply.spared))
        if len(reply.held) != len(clauses) or not all(clause.is_ground for clause in spared):
            raise ExpertError("the expert's review does not match the clauses that it was asked about")
        self.confirm(clause for clause, is_held in zip(clauses, reply.held, strict=True) if is_held)
        return list(reply.held), spared
