"""How the client changes: it takes in what the expert sends, and then withdraws whatever stands in the way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from delpasp.errors import ExpertError
from delpasp.grounding.cone import Cone
from delpasp.grounding.consistency import behind_clash, clashes_after, generalised, generic_cone, strict_cone
from delpasp.knowledge import editing
from delpasp.knowledge.guards import is_kept, is_private
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import Prefer
from delpasp.session import obstacles
from delpasp.session.messages import (
    Adviser,
    Holdings,
    Message,
    Order,
    Query,
    Question,
    Reply,
    Review,
    Withheld,
    carried,
    read_clause,
    read_ground,
    texts,
)
from delpasp.session.state import Change, State
from delpasp.session.view import Line

R = TypeVar("R", bound=Reply)
S = TypeVar("S", bound=Reply)


class Withholding(Exception):
    """The step cannot be finished without a private clause."""


class Draft:
    """One step under way. Nothing in it counts until the client's policy has seen the whole change."""

    def __init__(self, state: State, expert: Adviser) -> None:
        self.state = state
        self.messages: list[Message] = []
        self.is_client_silent = False
        self._expert = expert
        self._note = f"Learned from an expert, about {state.topic.query}"
        self._added: list[Clause] = []
        self._withdrawn: list[Clause] = []
        self._preferences: list[Prefer] = []

    @property
    def change(self) -> Change:
        return Change(tuple(self._added), tuple(self._withdrawn), tuple(self._preferences))

    def ask(self, question: Question, usual: type[R], other: type[S]) -> R | S:
        if self._would_reveal(question):
            self.is_client_silent = True
            raise Withholding
        reply = self._expert.reply(question)
        self.messages += question, reply
        if isinstance(reply, Withheld):
            raise Withholding
        if not isinstance(reply, (usual, other)):
            raise ExpertError(f"the expert answered a {question.kind} with a {reply.kind}")
        return reply

    def _would_reveal(self, question: Question) -> bool:
        """Whether it holds a clause under the client's own `#private`, other than what this expert has sent."""
        policy = self.state.program.policy
        if not policy.has_secrets or isinstance(question, Query):
            return False
        clauses = map(read_clause, question.clauses if isinstance(question, Review) else carried(question))
        return any(is_private(policy, clause) for clause in set(clauses) - self._sent())

    def _sent(self) -> frozenset[Clause]:
        return self.state.confirmed.union(*(argument.rules for argument in self.state.adopted))

    def adopt_preference(self, attacker: Argument, point: Argument, order: Order) -> None:
        first, second = (point, attacker) if order == "les" else (attacker, point)
        preference = Prefer(first, "=" if order == "unr" else ">", second)
        program = editing.prefer(self.state.program, preference, self._note)
        self._preferences += [preference] * (program is not self.state.program)
        self.state = replace(
            self.state, view=self.state.view.of(program), settled=self.state.settled | {preference.pair}
        )

    def adopt(self, arguments: Sequence[Argument], support: Iterable[Clause], line: Line | None = None) -> None:
        """Take in arguments and strict clauses. `line` ends in the argument that is received, if one is."""
        state, strict = self.state, list(support)
        clauses = dict.fromkeys([*strict, *(rule for argument in arguments for rule in reversed(argument.rules))])
        self._added += [clause for clause in clauses if not state.program.holds(clause)]
        self.state = replace(
            state,
            view=state.view.of(editing.learn(state.program, self._added, self._note)),
            received=(*state.received, line) if line else state.received,
            adopted=tuple(dict.fromkeys([*state.adopted, *arguments])),
            confirmed=state.confirmed.union(strict),
        )
        self._clear_obstacles()

    def _clear_obstacles(self) -> None:
        while (obstacle := next(self._obstacles(), None)) is not None:
            self._clear([clause for clause in map(generalised, obstacle) if clause not in self.state.confirmed])
        state = self.state
        if lost := [argument for argument in state.adopted if not state.view.found[argument]]:
            # An unbound variable ranges only over the terms that are written, so such instances are written out.
            rules = [(rule, None) for argument in lost for rule in argument.rules]
            program = editing.add(state.program, rules, self._note)
            if program is state.program:
                raise ExpertError("the expert sent something that is no argument, or left out its evidence")
            self.state = replace(state, view=state.view.of(program))
            self._clear_obstacles()

    def _obstacles(self) -> Iterator[list[Clause]]:
        """For each failure, the strict clauses that cause it. Those that fail for every term come first."""
        state = self.state
        generic = [generic_cone(state.program)] if state.program.outline.open else []
        for cone in [*generic, strict_cone(state.program)]:
            for literal in clashes_after(cone, self._added):
                yield behind_clash(cone, literal)
        for cone in [*generic, state.view.dispute.cone]:
            yield from self._incoherences(cone)
        for argument in state.adopted:
            if (
                not state.view.found[argument]
                and (found := obstacles.redundancy(state.view.dispute, argument)) is not None
            ):
                yield found

    def _incoherences(self, cone: Cone) -> Iterator[list[Clause]]:
        state = self.state
        sides = [*((argument,) for argument in state.adopted), *(line[::2] for line in state.received if len(line) > 1)]
        return (found for side in sides if (found := obstacles.incoherence(cone, side)) is not None)

    def _clear(self, suspects: list[Clause]) -> None:
        """The expert has no such failure, so it lacks one of these. If there are several, a review tells which."""
        if len(suspects) < 2:
            self._withdraw_one(suspects)
            return
        reply = self.ask(Review(self.state.topic, texts(suspects)), Holdings, Holdings)
        if len(reply.held) != len(suspects):
            raise ExpertError("the expert's review does not match the clauses that it was asked about")
        verdicts = list(zip(suspects, reply.held, strict=True))
        self.state = replace(self.state, confirmed=self.state.confirmed.union(c for c, held in verdicts if held))
        denied = [clause for clause, held in verdicts if held is False]
        if None in reply.held and all(is_kept(self.state.program.policy, clause) for clause in denied):
            raise Withholding
        self._withdraw_one(denied, read_ground(reply.spared, strict=True))

    def _withdraw_one(self, clauses: Sequence[Clause], spared: Sequence[Clause] = ()) -> None:
        """One that is not kept if possible; a defeasible rule before a strict one, and a fact last."""
        program = self.state.program
        if not clauses:
            raise ExpertError("the expert contradicts itself: it holds every clause that stands in the way")
        clause = min(clauses, key=lambda one: (is_kept(program.policy, one), one.strict, one.is_fact))
        remaining = [one for one in spared if clause.covers(one) and program.holds(one)]
        remaining += [
            one
            for one in sorted(self.state.confirmed, key=str)
            if one.is_ground and not clause.is_ground and clause.covers(one)
        ]
        program = editing.learn(editing.withdraw(program, clause, self._note), remaining, self._note)
        if clause in self._withdrawn:
            raise ExpertError("the expert's corrections make no progress")
        self._withdrawn.append(clause)
        self.state = replace(self.state, view=self.state.view.of(program))

    def withdraw_denied(self, clauses: Iterable[Clause]) -> None:
        """Withdraw one of the clauses that a correction denies, but never one that the expert itself has sent."""
        sent = self._sent()
        self._withdraw_one([clause for clause in clauses if clause not in sent])
        self._clear_obstacles()
