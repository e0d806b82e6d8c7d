"""Running a session, whole or one transition at a time.

>>> import delpasp
>>> expert = delpasp.parse("wet. slippery -< wet.")
>>> outcome = consult(delpasp.parse("~wet."), expert, "slippery")
>>> str(outcome.status), str(outcome.answer), [step.rule for step in outcome.steps]
('agreed', 'yes', ['t1', 't2'])
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from delpasp.agent import Agent
from delpasp.engine.dispute import Answer
from delpasp.errors import LimitError, ProgramError
from delpasp.language.clauses import Clause
from delpasp.language.reader import read_statements
from delpasp.language.source import Source
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit
from delpasp.limits import MAX_STEPS, within_time
from delpasp.queries import ground_literal
from delpasp.session.expert import Expert
from delpasp.session.messages import Adviser, Clauses, Topic, texts
from delpasp.session.moves import Strategy
from delpasp.session.state import State, Status, Step
from delpasp.session.transcript import Transcript, session_record
from delpasp.session.transitions import Policy, Rules


@dataclass(frozen=True, repr=False)
class Outcome:
    status: Status
    answer: Answer
    """The client's, at the end."""
    steps: tuple[Step, ...]
    client: Agent
    """A new agent: what the client has become, or without agreement what it was."""
    start: State

    @cached_property
    def transcript(self) -> Transcript:
        return Transcript(session_record(self.start.topic, self.steps, self.status.value, self.answer.value))

    @property
    def summary(self) -> dict[str, int]:
        return dict(self.transcript["summary"])

    def to_html(self) -> str:
        """One page that steps through the session, and needs no network."""
        from delpasp.session.page import page

        return page(self.start, self.steps, self.transcript)

    def _repr_html_(self) -> str:
        from delpasp.session.page import embedded

        return embedded(self.to_html())

    def __repr__(self) -> str:
        return str(self.transcript)


class Session:
    """An iterator over the transitions of one session. Neither agent is changed.

    `expert` is an agent, a URL, or anything that replies to questions. `known` describes the client to `informed`.
    """

    def __init__(
        self,
        client: Agent,
        expert: Agent | Adviser | str,
        query: str | Lit,
        *,
        strategy: str | Strategy | None = None,
        known: Agent | str | None = None,
        context: str | Source | Agent = "",
        policy: Policy | None = None,
        timeout: float | None = None,
    ) -> None:
        if not (isinstance(client, Agent) and (isinstance(expert, Agent | str) or hasattr(expert, "reply"))):
            raise ProgramError("a session needs a client agent, and an expert agent or URL; load() makes an agent")
        if not isinstance(strategy, str | Strategy | None) or not (policy is None or callable(policy)):
            raise ProgramError("a strategy is a name or an object with choose(), and a policy is a function")
        name = "informed" if strategy is None and known is not None else strategy
        if not isinstance(name, str | None) and not isinstance(expert, Agent):
            raise ProgramError("a strategy of your own needs a local expert; give a remote one a strategy's name")
        description = known.to_text(tables=True) if isinstance(known, Agent) else known
        topic = Topic(
            spell(ground_literal(query)), _clauses(context), name if isinstance(name, str) else None, description
        )
        self.start = self.state = State.initial(client, topic)
        self.steps: list[Step] = []
        self._expert = Expert(expert, None if isinstance(name, str) else name) if isinstance(expert, Agent) else expert
        self._steps = within_time(self._run(policy), timeout)

    def _run(self, policy: Policy | None) -> Iterator[Step]:
        with connect(self._expert) as expert:
            rules = Rules(expert, policy)
            while self.state.status is None:
                if len(self.steps) >= MAX_STEPS:
                    raise LimitError(f"the session has taken {MAX_STEPS:,} steps, which is the limit")
                step = rules.step(self.state)
                if step.state.view is not self.state.view:
                    self.state.view.release()
                self.state = step.state
                self.steps.append(step)
                if step.state.status:
                    self._outcome = self._conclude(step.state.status)
                yield step

    def _conclude(self, status: Status) -> Outcome:
        self.state.view.release()
        query = self.start.topic.query
        if status is Status.AGREED:
            client, answer = (
                self.state.client,
                Answer.YES if str(self.state.received[0][0].claim) == query else Answer.NO,
            )
        else:
            client = self.start.client
            answer = client.query(query).answer
        return Outcome(status, answer, tuple(self.steps), client, self.start)

    def __iter__(self) -> Session:
        return self

    def __next__(self) -> Step:
        return next(self._steps)

    @property
    def outcome(self) -> Outcome:
        """How the session ends. Any steps that remain are taken first."""
        for _ in self:
            pass
        if self.state.status is None:
            raise ProgramError("this session was ended by an error; start another")
        return self._outcome

    def _repr_html_(self) -> str:
        return self.outcome._repr_html_()


def connect(expert: Adviser | str) -> AbstractContextManager[Adviser]:
    if not isinstance(expert, str):
        return nullcontext(expert)
    from delpasp.http.client import RemoteExpert

    return RemoteExpert(expert)


def _clauses(context: str | Source | Agent) -> Clauses:
    if isinstance(context, Agent):
        context = context.to_text(tables=True)
    clauses = []
    for statement, span in read_statements(context if isinstance(context, Source) else Source(context, "<context>")):
        if not isinstance(statement, Clause):
            raise ProgramError("a context holds only facts and rules; remove this", span.place)
        clauses.append(statement)
    return texts(clauses)


def consult(client: Agent, expert: Agent | Adviser | str, query: str | Lit, **options: Any) -> Outcome:
    """Run a whole session. It takes the options of `Session`."""
    return Session(client, expert, query, **options).outcome
