"""Running a session, whole or one transition at a time.

>>> import delpasp
>>> expert = delpasp.parse("wet. slippery -< wet.")
>>> outcome = consult(delpasp.parse("~wet."), expert, "slippery")
>>> str(outcome.status), str(outcome.answer), [step.rule for step in outcome.steps]
('agreed', 'yes', ['t1', 't2'])
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from delpasp.agent import Agent
from delpasp.engine.dispute import Answer
from delpasp.errors import ProgramError, expect
from delpasp.knowledge.guards import check_personal
from delpasp.knowledge.program import Placed, Program, signature
from delpasp.knowledge.secrets import Signature
from delpasp.language.clauses import Clause
from delpasp.language.directives import CriterionDirective, Guard, Priority, Statement, write
from delpasp.language.reader import read_statements
from delpasp.language.source import Source
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, is_ground
from delpasp.limits import within_time
from delpasp.queries import as_literal
from delpasp.session import driver
from delpasp.session.cases import Cases
from delpasp.session.client.learning import differences
from delpasp.session.contents import read_signature, texts
from delpasp.session.expert import Expert
from delpasp.session.expert.moves import Strategy
from delpasp.session.messages import Adviser, Clauses, MessageError, Topic
from delpasp.session.rulebook import Rulebook
from delpasp.session.state import LEARNING, UNKNOWN_FACTS, Approach, Change, State, Status
from delpasp.session.steps import Step, lasting_change
from delpasp.session.transcript import Transcript, session_record

Subject = str | Lit | Iterable[str | Lit]


@dataclass(frozen=True, repr=False)
class Outcome:
    status: Status
    answer: Answer | None
    """The client's, at the end. None if the session was about many literals."""
    steps: tuple[Step, ...]
    client: Agent
    """A new agent: what the client has become, or without agreement what it was."""
    start: State
    has_agreement: bool
    """Whether there is a client to save. Of many cases, some may be agreed though another fails."""
    cases: Mapping[str, Status]
    """The outcome for each literal that was not skipped."""
    skipped: int
    differences: list[str] | None
    """What can still make the two differ on other cases, or None if no rules were learned."""

    @cached_property
    def change(self) -> Change:
        """All that the client has gained and lost."""
        return lasting_change(self.steps)

    @property
    def overturned(self) -> list[str]:
        """The literals of the agreements with other experts that hold no longer."""
        return list(dict.fromkeys(spell(agreed.literal) for agreed in self.change.overturned))

    @property
    def unknown_facts(self) -> list[str]:
        """The client's facts that the expert did not know, and was told."""
        ends = (step.state for step in self.steps if step.state.status)
        return list(dict.fromkeys(fact for state in ends for fact in state.unknown_facts))

    @cached_property
    def transcript(self) -> Transcript:
        ending: dict[str, Any] = {"outcome": self.status.value, "answer": self.answer and self.answer.value}
        if self.answer is None:
            ending |= {"cases": {query: status.value for query, status in self.cases.items()}, "skipped": self.skipped}
        ending |= {name: getattr(self, name) for name in ("unknown_facts", "overturned", "differences")}
        return Transcript(session_record(self.start, self.steps, ending))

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

    `expert` is an agent, a URL, or anything that replies to questions. `query` is a literal, which may have variables,
    or a list of them. `known` describes the client to `informed`.
    """

    def __init__(
        self,
        client: Agent,
        expert: Agent | Adviser | str,
        query: Subject,
        *,
        strategy: str | Strategy | None = None,
        known: Agent | str | None = None,
        context: str | Source | Agent = "",
        policy: driver.Policy | None = None,
        unknown_facts: str = "stop",
        personal: str | Iterable[str] = (),
        learn: str = "instances",
        expert_name: str | None = None,
        timeout: float | None = None,
    ) -> None:
        if not (isinstance(client, Agent) and (isinstance(expert, Agent | str) or hasattr(expert, "reply"))):
            raise ProgramError("a session needs a client agent, and an expert agent or URL; load() makes an agent")
        if not isinstance(strategy, str | Strategy | None) or not (policy is None or callable(policy)):
            raise ProgramError("a strategy is a name or an object with choose(), and a policy is a function")
        name = "informed" if strategy is None and known is not None else strategy
        if not isinstance(name, str | None) and not isinstance(expert, Agent):
            raise ProgramError("a strategy of your own needs a local expert; give a remote one a strategy's name")
        expect(known, Agent | str | None, "an agent or a program's text for known=")
        expect(expert_name, str | None, "a name for expert_name=")
        if expert_name is not None and not expert_name.strip():
            raise ProgramError("the expert's name is empty")
        self._expert = Expert(expert, None if isinstance(name, str) else name) if isinstance(expert, Agent) else expert
        approach = Approach(
            _choice("unknown_facts", unknown_facts, UNKNOWN_FACTS),
            _choice("learn", learn, LEARNING),
            tuple(dict.fromkeys([*client.program.settings.declared("personal"), *_personal(personal)])),
            expert_name,
            _name_of(self._expert),
        )
        check_personal(client.program, approach.personal)
        literals, is_single = _literals(query)
        topic = Topic(
            spell(literals[0]),
            _clauses(context),
            name if isinstance(name, str) else None,
            "".join(f"{write(one)}\n" for one in _statements(known.program)) if isinstance(known, Agent) else known,
            names_unknown=unknown_facts != "overrule",
        )
        self._inputs = [
            file for one in (expert, known, context) if isinstance(one, Agent) for file in one.program.files
        ]
        self.start = self.state = State.initial(client, topic, approach)
        self.steps: list[Step] = []
        self._cases = None if is_single else Cases(self.start, literals)
        self._outcome: Outcome | None = None
        self._steps = within_time(self._run(policy), timeout)

    def _run(self, policy: driver.Policy | None) -> Iterator[Step]:
        with connect(self._expert) as expert:
            for step in self._cases.run(expert, policy) if self._cases else driver.run(self.start, expert, policy):
                self.state = step.state
                self.steps.append(step)
                if step.state.status and not self._cases:
                    self._outcome = self._conclude(step.state.status)
                yield step
        if cases := self._cases:
            self._outcome = Outcome(
                cases.status,
                None,
                tuple(self.steps),
                self._sparing_inputs(cases.client) if cases.has_agreement else self.start.client,
                self.start,
                cases.has_agreement,
                cases.outcomes,
                cases.skipped,
                _differences(cases.client, cases.rulebooks),
            )

    def _conclude(self, status: Status) -> Outcome:
        state, query, is_agreed = self.state, self.start.view.query, status is Status.AGREED
        if is_agreed:
            client = self._sparing_inputs(state.client)
            answer = Answer.YES if state.claims[state.subject] == query else Answer.NO
        else:
            client = self.start.client
            answer = client.finding(query).answer
        left = _differences(client, {signature(query): state.rulebook} if is_agreed and state.rulebook else {})
        return Outcome(
            status, answer, tuple(self.steps), client, self.start, is_agreed, {spell(query): status}, 0, left
        )

    def _sparing_inputs(self, client: Agent) -> Agent:
        """A copy that is not to be saved over any file that the session has read."""
        return client.with_program(client.program.with_files(self._inputs))

    def __iter__(self) -> Session:
        return self

    def __next__(self) -> Step:
        return next(self._steps)

    @property
    def outcome(self) -> Outcome:
        """How the session ends. Any steps that remain are taken first."""
        for _ in self:
            pass
        if self._outcome is None:
            raise ProgramError("this session was ended by an error; start another")
        return self._outcome

    def _repr_html_(self) -> str:
        return self.outcome._repr_html_()


def consult(client: Agent, expert: Agent | Adviser | str, query: Subject, **options: Any) -> Outcome:
    """Run a whole session. It takes the options of `Session`."""
    return Session(client, expert, query, **options).outcome


def connect(expert: Adviser | str) -> AbstractContextManager[Adviser]:
    if not isinstance(expert, str):
        return nullcontext(expert)
    from delpasp.http.client import RemoteExpert

    return RemoteExpert(expert)


def _name_of(expert: Adviser | str) -> str:
    if not isinstance(expert, str):
        return getattr(expert, "name", "expert")
    from urllib.parse import urlsplit

    try:
        return urlsplit(expert).hostname or "expert"
    except ValueError:  # Connecting will say what is wrong with it.
        return "expert"


def _differences(client: Agent, books: Mapping[Signature, Rulebook]) -> list[str] | None:
    found = (one for predicate, book in books.items() for one in differences(client, predicate, book))
    return list(dict.fromkeys(found)) if books else None


def _choice(option: str, value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise ProgramError(f"{option}= cannot be {value!r:.60}; choose from {', '.join(choices)}")
    return value


def _personal(predicates: str | Iterable[str]) -> Iterator[Signature]:
    expect(predicates, Iterable, 'predicates such as "allergic/1" for personal=')
    for some in [predicates] if isinstance(predicates, str) else predicates:
        expect(some, str, 'a predicate such as "allergic/1"')
        try:
            yield from map(read_signature, some.replace(",", " ").split())
        except MessageError as error:
            raise ProgramError(error.message) from None


def _literals(query: Subject) -> tuple[list[Lit], bool]:
    """The literals, and whether they were given as a single ground one."""
    if isinstance(query, str | tuple) or not isinstance(query, Iterable):
        literal = as_literal(query)
        return [literal], is_ground(literal)
    if literals := list(dict.fromkeys(map(as_literal, query))):
        return literals, False
    raise ProgramError("there is no literal to consult about")


def _statements(program: Program) -> Iterator[Statement]:
    """What bears on its answers, with included files and tables written out, since a message names no file."""
    for predicate in program.predicates():
        yield from (Clause(fact) for fact in predicate.stored_facts() if predicate.has(fact))
        yield from predicate.rules()
        yield from (one for one in predicate.exemptions if not one.clause.is_ground_fact)
    yield from program.preferences
    yield from (one for kind in (Priority, CriterionDirective, Guard) for one in program.settings.of_kind(kind))


def _clauses(context: str | Source | Agent) -> Clauses:
    expect(context, str | Source | Agent, "facts and rules as text, or an agent, for context=")
    if isinstance(context, Agent):
        statements: Sequence[Placed] = [(statement, None) for statement in _statements(context.program)]
    else:
        statements = read_statements(context if isinstance(context, Source) else Source(context, "<context>"))
    clauses = []
    for statement, span in statements:
        if not isinstance(statement, Clause):
            raise ProgramError(f"a context holds only facts and rules; remove `{statement}`", span and span.place)
        clauses.append(statement)
    return texts(clauses)
