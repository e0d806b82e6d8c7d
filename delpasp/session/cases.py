"""Sessions about many literals. Each case stands alone: one that ends without agreement leaves the client as it was."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace

from delpasp.engine.dispute import Answer
from delpasp.knowledge.program import signature
from delpasp.knowledge.secrets import Signature, secrets_of
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, Var, atom, is_ground, match
from delpasp.session import driver
from delpasp.session.client.draft import Draft
from delpasp.session.client.telling import with_personal_facts
from delpasp.session.contents import read_claim
from delpasp.session.messages import ANSWERS_AT_ONCE, Adviser, Answers, AnswersQuestion, MessageError, Topic
from delpasp.session.rulebook import Rulebook
from delpasp.session.state import State, Status
from delpasp.session.steps import Step


class Cases:
    """The client's way through the instances of some literals, which may have variables."""

    def __init__(self, start: State, literals: Sequence[Lit]) -> None:
        heading = spell(literals[0]) + f" and {len(literals) - 1:,} more" * (len(literals) > 1)
        self._start, self._literals = replace(start, approach=start.approach._replace(heading=heading)), literals
        self.client = start.original
        self._outcomes: dict[Lit, Status] = {}
        """For each case that was not skipped."""
        self.rulebooks: dict[Signature, Rulebook] = {}
        self.has_agreement = False
        self._claims: dict[Lit, Lit | None] = {}
        """Each instance, and the literal that the expert warrants for it."""

    @property
    def outcomes(self) -> dict[str, Status]:
        return {spell(literal): status for literal, status in self._outcomes.items()}

    @property
    def skipped(self) -> int:
        return len(self._claims) - sum(literal in self._claims for literal in self._outcomes)

    @property
    def status(self) -> Status:
        """That of the first case that failed, if one did. The expert's having no opinion is no failure."""
        failures = (one for one in self._outcomes.values() if one not in (Status.AGREED, Status.NO_OPINION))
        return next(failures, Status.AGREED if self.has_agreement else Status.NO_OPINION)

    def run(self, expert: Adviser, policy: driver.Policy | None) -> Iterator[Step]:
        by_predicate: dict[Signature, list[Lit]] = {}
        for literal in self._literals:
            by_predicate.setdefault(signature(literal), []).append(literal)
        for predicate, literals in by_predicate.items():
            general = (predicate[0], *(Var(f"_#{n}") for n in range(predicate[1])))
            patterns = [literal for literal in literals if not is_ground(literal)]
            about = patterns[0] if len(literals) == 1 and patterns else general
            if self._start.approach.learn != "instances" and predicate[1]:
                last = yield from self._consult(about, expert, policy)
                if last.status is not Status.AGREED:
                    continue
                del self._outcomes[about]
            step = driver.take(Draft(self._state(about), expert), "t14", lambda draft: self._poll(draft, literals))  # noqa: B023
            if step.state.status:
                self._outcomes[about] = step.state.status
            yield step
        # A later case can turn one that was skipped, so they are gone through until none is left to consult about.
        while (yield from self._consult_where_they_differ(expert, policy)):
            pass

    def _state(self, literal: Lit) -> State:
        state = State.initial(self.client, replace(self._start.topic, query=spell(literal)), self._start.approach)
        book = self.rulebooks.get(signature(literal))
        return replace(state, rulebook=book, declared_name=book and book.message.expert)

    def _consult(self, literal: Lit, expert: Adviser, policy: driver.Policy | None) -> Generator[Step, None, State]:
        state = self._state(literal)
        for step in driver.run(state, expert, policy):
            state = step.state
            yield step
        assert state.status
        self._outcomes[literal] = state.status
        if state.status is Status.AGREED:
            self.client = state.view.agent
            self.has_agreement |= bool(state.claims or (state.rulebook and state.rulebook.message.rules))
            if state.rulebook:
                self.rulebooks[signature(literal)] = state.rulebook
        return state

    def _consult_where_they_differ(self, expert: Adviser, policy: driver.Policy | None) -> Generator[Step, None, bool]:
        has_changed, before = False, self.client
        for (literal, claim), finding in zip(self._claims.items(), before.findings(list(self._claims)), strict=True):
            if literal in self._outcomes:
                continue
            # An answer from before the last change is enough to pass over a case, since another round will follow.
            if finding is None or (self.client is not before and finding.answer is not _answer_to(literal, claim)):
                finding = self.client.finding(literal)
            answer = finding.answer
            if claim is None:
                if answer in (Answer.YES, Answer.NO):
                    self._outcomes[literal] = Status.NO_OPINION
            elif answer is _answer_to(literal, claim):
                self.has_agreement = True
            else:
                has_changed |= (yield from self._consult(literal, expert, policy)).status is Status.AGREED
        return has_changed

    def _poll(self, draft: Draft, literals: Sequence[Lit]) -> str:
        """t14: the expert says what it warrants, of the instances that either side can name."""
        topic, client = draft.state.topic, self.client
        claims: dict[Lit, Lit] = {}
        if client.program.settings.has_secrets:  # Naming an instance could give away a private fact.
            client = client.with_program(secrets_of(client.program).showable)
        named = dict.fromkeys(literal for literal in literals if is_ground(literal))
        for pattern in (literal for literal in literals if not is_ground(literal)):
            listed = _listed(draft, replace(topic, query=spell(pattern)), pattern)
            claims |= {atom(claim): claim for claim in listed}
            instances = (atom(claim) if pattern[0][0] != "~" else (pattern[0], *claim[1:]) for claim in listed)
            named |= dict.fromkeys([*(one for one, _ in client.listing(pattern) if is_ground(one)), *instances])
        if draft.state.approach.personal:  # Each instance has a context of its own.
            claims = {}
            for literal in named:
                claims |= _asked(draft, with_personal_facts(draft, replace(topic, query=spell(literal))), [literal])
        else:
            unlisted = [literal for literal in named if atom(literal) not in claims]
            for start in range(0, len(unlisted), ANSWERS_AT_ONCE):
                claims |= _asked(draft, topic, unlisted[start : start + ANSWERS_AT_ONCE])
        self._claims |= {tuple(literal): claims.get(atom(literal)) for literal in named}
        return "t14"


def _answer_to(literal: Lit, claim: Lit | None) -> Answer:
    return Answer.UNDECIDED if claim is None else Answer.YES if claim == literal else Answer.NO


def _listed(draft: Draft, topic: Topic, pattern: Lit) -> list[Lit]:
    claims: list[Lit] = []
    start: int | None = 0
    while start is not None:
        reply = draft.ask(AnswersQuestion(topic, start=start), Answers, Answers)
        page = list(map(read_claim, reply.warranted))
        if not all(match(atom(pattern), atom(claim), {}) for claim in page) or (reply.rest or start + 1) <= start:
            raise MessageError("its answers are not those of the query")
        claims += page
        start = reply.rest or None
    return claims


def _asked(draft: Draft, topic: Topic, literals: Sequence[Lit]) -> dict[Lit, Lit]:
    reply = draft.ask(AnswersQuestion(topic, tuple(map(spell, literals))), Answers, Answers)
    return {atom(claim): claim for claim in map(read_claim, reply.warranted)}
