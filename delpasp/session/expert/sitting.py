"""What the expert reasons with for one topic, and what it may show. All of its privacy is decided here.

For most queries the secret predicates are simply left out of the program, so no reply can depend on a private fact. For
a query under `#disclose` they stay in, and each clause and term is checked before it is sent.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property

from delpasp.agent import Agent
from delpasp.engine.answers import Finding
from delpasp.engine.dispute import Dispute, Usable
from delpasp.grounding.aggregation import misfits
from delpasp.knowledge import editing
from delpasp.knowledge.outline import written_literals
from delpasp.knowledge.program import Program, signature, terms_in
from delpasp.knowledge.secrets import reasoned_with, secrets_of
from delpasp.language.clauses import Argument, Clause
from delpasp.language.operators import AGGREGATES
from delpasp.language.terms import Lit, Term, is_ground
from delpasp.session.contents import read_clause, read_pattern
from delpasp.session.messages import QuestionError, Topic, Withholding
from delpasp.session.reach import ranging_rules

_COSTLY = 100
"""Reasoning that took fewer ground rules is not worth keeping for the next question."""


class Sitting:
    """Making one raises Withholding if the topic itself names a secret."""

    def __init__(self, agent: Agent, topic: Topic) -> None:
        self.whole = agent.program
        self.secrets = secrets = secrets_of(self.whole)
        self.query = read_pattern(topic.query)
        self.context = list(map(read_clause, topic.context))
        self.is_disclosed = secrets.is_secret(self.query)
        if self.is_disclosed and signature(self.query) not in secrets.disclosed:
            raise Withholding
        if any(secrets.names_secret(one) or (self.is_disclosed and not one.is_ground_fact) for one in self.context):
            raise Withholding
        self.own = reasoned_with(self.whole, self.query)
        """The program before the context is added."""
        self.program = self.with_context(self.own)
        self.agent = agent.with_program(self.program)
        self.usable: Usable = self.may_show if self.is_disclosed else None
        """Whether a clause may be sent, or None if all may."""
        self._refuse_unfit_context()

    @cached_property
    def dispute(self) -> Dispute:
        return Dispute(self.program, self.agent.criteria, self.query[1:])

    @property
    def remembers(self) -> bool:
        """Whether it has reasoning from an earlier question."""
        return "dispute" in vars(self)

    def forget(self) -> None:
        vars(self).pop("dispute", None)

    def end_question(self) -> None:
        if self.remembers and self.dispute.size < _COSTLY:
            self.forget()

    def with_context(self, program: Program) -> Program:
        return editing.add(program, [(clause, None) for clause in self.context])

    def _refuse_unfit_context(self) -> None:
        if not self.context:
            return
        for misfit in misfits(self.program):
            blamed = "".join(f"\n  {clause}." for clause in self.context if clause in (misfit.rule, misfit.cause))
            raise QuestionError(f"with the context, an aggregate rests on what is not settled by facts{blamed}")
        for used in Dispute.for_any_query(self.program).contradictions(self.context):
            if any(map(self.secrets.names_secret, used)):
                raise Withholding
            blamed = "".join(f"\n  {clause}." for clause in self.context if any(map(clause.covers, used)))
            raise QuestionError(
                f"the context contradicts the expert's facts and strict rules; leave out one of{blamed}"
            )

    def holds(self, clause: Clause) -> bool:
        is_result = clause.head[0] in AGGREGATES and clause.is_ground_fact
        return self.dispute.is_strict(clause.head) if is_result else self.program.holds(clause)

    def builds(self, argument: Argument) -> bool:
        """An argument that needs a private clause counts as none, or asking about it would test for that clause."""
        return self.dispute.is_argument(argument) and not self.needs_private(argument)

    def needs_private(self, argument: Argument) -> bool:
        return self.is_disclosed and self.dispute.derivation(argument, self.usable) is None

    @cached_property
    def instances(self) -> list[tuple[Lit, Finding | None]]:
        """Those of the query that may be named, some with their answers. Each page of a long list needs them all."""
        return [
            (one, found) for one, found in self.agent.listing(self.query) if is_ground(one) and self.are_open([one])
        ]

    def may_name(self, literal: Lit) -> bool:
        """Whether a question may have the literal at all."""
        return signature(literal) not in self._hidden

    @cached_property
    def _hidden(self) -> Collection[tuple[str, int]]:
        return self.secrets.hidden_from(self.query)

    def may_show(self, clause: Clause) -> bool:
        """The same whether or not the expert holds it."""
        if not self.is_disclosed:
            return True
        return self.secrets.may_show(clause) and (not self._ranges or self.are_open(written_literals(clause)))

    @cached_property
    def _ranges(self) -> bool:
        """Only an unbound variable can bring a private term into a derivation that has no private clause."""
        return bool(self.program.outline.open or ranging_rules(self.program))

    def are_open(self, literals: Iterable[Lit]) -> bool:
        """Whether all of their terms are known without any private clause."""
        if not self.is_disclosed:
            return True
        unwritten = (term for term in terms_in(literals) if term not in self.secrets.showable.terms)
        return all(term in self._brought_terms or term in self.open_terms for term in unwritten)

    @cached_property
    def _brought_terms(self) -> Collection[Term]:
        return terms_in([self.query, *(clause.head for clause in self.context)])

    @cached_property
    def open_terms(self) -> Collection[Term]:
        if not self.is_disclosed:
            return self.dispute.universe()
        return Dispute(self.with_context(self.secrets.showable), None, self.query[1:]).universe()
