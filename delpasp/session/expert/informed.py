"""The strategy that rehearses the whole session against a description of the client."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from delpasp.agent import Agent
from delpasp.errors import ExpertError, ProgramError
from delpasp.language.clauses import Argument
from delpasp.session import driver
from delpasp.session.expert.moves import Move, Occasion
from delpasp.session.introspection import ArgumentLine
from delpasp.session.state import Approach, State

Plan = dict[ArgumentLine, Argument]
"""What to send after each line. The justification follows the empty one."""

MAX_OPTIONS = 200
MAX_REHEARSED = 20_000
"""Beyond so many options at one choice, or so many transitions in all, the smallest argument is sent instead."""


class Informed:
    """The choices that send the fewest arguments to a client that knows what `known` does."""

    def __init__(self, known: Agent) -> None:
        self._known = known.copy()
        self._last: tuple[object, Plan] = None, {}

    def choose(self, options: Iterator[Move]) -> Move:
        first = next(options)
        occasion = first.occasion
        key, plan = self._last
        if key != (occasion.expert, occasion.topic):
            plan = self._rehearse(occasion)
            self._last = (occasion.expert, occasion.topic), plan
        wanted = plan.get(first.line[:-1])
        found = (option for option in chain([first], islice(options, MAX_OPTIONS)) if option.argument == wanted)
        return next(found, first) if wanted else first

    def _rehearse(self, occasion: Occasion) -> Plan:
        """Breadth first over the expert's choices, so that the first agreement has the fewest arguments."""
        topic = replace(occasion.topic, strategy=None, known=None, names_unknown=False)
        start = State.initial(self._known, topic, Approach())
        rehearsals: deque[Iterator[tuple[State, Plan]]] = deque([iter([(start, {})])])
        budget = iter(range(MAX_REHEARSED))
        while rehearsals:
            for state, plan in rehearsals.popleft():
                expert = occasion.expert_with(_Scripted(plan))
                try:
                    while state.status is None:
                        if driver.is_convinced(state):
                            return plan
                        if next(budget, None) is None:
                            return {}
                        state = driver.step(state, expert).state
                except _Unplanned as choice:
                    rehearsals.append(choice.branches(state, plan))
                except (ProgramError, ExpertError):  # The description fails in a way that the client need not.
                    continue
        return {}


class _Unplanned(Exception):
    """The rehearsal has come to a choice that its plan does not make."""

    def __init__(self, options: Iterator[Move]) -> None:
        self._options = options

    def branches(self, state: State, plan: Plan) -> Iterator[tuple[State, Plan]]:
        return ((state, plan | {option.line[:-1]: option.argument}) for option in self._options)


class _Scripted:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def choose(self, options: Iterator[Move]) -> Move:
        first = next(options)
        wanted = self._plan.get(first.line[:-1])
        if wanted is None:
            raise _Unplanned(chain([first], islice(options, MAX_OPTIONS)))
        return next((option for option in chain([first], options) if option.argument == wanted), first)
