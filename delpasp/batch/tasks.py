"""The pieces of a batch, as a worker receives and performs them."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from delpasp import stats
from delpasp.agent import Agent
from delpasp.batch.batch import Question, Recipe, Reply, program_replies, replies
from delpasp.errors import DelpError
from delpasp.language.source import Source
from delpasp.language.terms import Lit
from delpasp.limits import time_limit

_turn = threading.Lock()
"""A process performs one task at a time. Its threads would only slow each other down, and spoil the time limits."""


class Shipment:
    """What all the tasks of a batch need, which reaches each worker once. A forked worker inherits the agent too."""

    def __init__(self, recipe: Recipe, agent: Agent | None = None) -> None:
        self.recipe = recipe
        self._agent = agent

    def __reduce__(self) -> tuple[type[Shipment], tuple[Recipe]]:
        return Shipment, (self.recipe,)

    def agent(self) -> Agent:
        self._agent = self._agent or self.recipe.agent()
        return self._agent


@dataclass(frozen=True)
class Questions:
    """Some of the questions to the batch's one program."""

    asked: Sequence[Question | Reply]
    timeout: float | None

    def replies(self, shipment: Shipment) -> Iterator[Reply]:
        return replies(shipment.agent(), self.asked, self.timeout)


@dataclass(frozen=True)
class WholeProgram:
    """One of the batch's programs, with all its queries."""

    source: Source | DelpError
    queries: Sequence[Lit | None]
    timeout: float | None

    def replies(self, shipment: Shipment) -> Iterator[Reply]:
        return program_replies(shipment.recipe, self.source, self.queries, self.timeout)


Task = Questions | WholeProgram


@dataclass(frozen=True)
class Done:
    """The replies, as plain tuples, up to the error that ended the task if one did."""

    replies: list[tuple[Any, ...]]
    error: DelpError | None
    counts: Counter[str]
    clingo_seconds: float


def perform(task: Task, seconds: float | None, shipment: Shipment) -> Done:
    with _turn:
        before, clingo_before = stats.counts.copy(), stats.seconds["clingo"]
        found: list[tuple[Any, ...]] = []
        failure = None
        try:
            with time_limit(seconds):
                found.extend(map(tuple, task.replies(shipment)))
        except DelpError as error:
            failure = error
        return Done(found, failure, stats.counts - before, stats.seconds["clingo"] - clingo_before)
