"""Many queries to one program. One that fails is marked, and the rest go on."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import TYPE_CHECKING, NamedTuple

from delpasp.agent import Agent
from delpasp.batch.lines import Printout, Style
from delpasp.errors import DelpError, Notice
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, is_ground
from delpasp.limits import check_time, time_limit

if TYPE_CHECKING:
    from delpasp.batch.sharing import Workers

Queries = Iterable[Lit | None]
"""Literals, which may have variables. None stands for every atom."""

Unanswered = tuple[Lit, Lit | None]
"""A ground literal, and the query that listed it, if one did. For every atom, that query is `()`.

A plain tuple is several times as quick to make and to send as a named one."""

_LARGEST_PIECE = 1000
"""Sending a worker so many queries takes a small part of the time that answering them does."""
_PIECES = 16
"""If there are queries enough, each worker gets at least so many pieces, so that all finish at about one time."""


class Batch(NamedTuple):
    """The seconds that each query may take, and how its result is written."""

    timeout: float | None
    style: Style

    def listed(self, agent: Agent, queries: Queries) -> Iterator[Unanswered | Printout]:
        """Ground queries as they are, and the instances of the others."""
        for query in queries:
            if query is not None and is_ground(query):
                yield query, None
                continue
            try:
                with time_limit(self.timeout):
                    candidates = agent.candidates(query)
            except DelpError as error:
                check_time()
                yield self.style.failure(query, None, error)
            else:
                if query and not candidates and not agent.program.mentions(query):
                    yield Printout(problem=Notice(f"{spell(query)} has no instances, as its predicate is unknown"))
                yield from ((literal, query or ()) for literal in candidates)

    def answered(self, agent: Agent, listed: Iterable[Unanswered | Printout]) -> Iterator[Printout]:
        """An instance that was listed is printed only if it has an argument for or against it."""
        for one in listed:
            if isinstance(one, Printout):
                yield one
                continue
            literal, pattern = one
            start = time.perf_counter()
            try:
                with time_limit(self.timeout):
                    answer, is_argued = agent.finding(literal)
            except DelpError as error:
                check_time()
                yield self.style.failure(literal, pattern, error, time.perf_counter() - start)
            else:
                if is_argued or pattern is None:
                    yield self.style.answer(literal, pattern, answer, time.perf_counter() - start)
                else:
                    yield Printout(queries=1)

    def shared(self, workers: Workers, listed: Sequence[Unanswered | Printout]) -> Iterator[Printout]:
        """The same, by workers that each have the agent."""
        size = min(max(1, len(listed) // (_PIECES * max(1, workers.size))), _LARGEST_PIECE)
        pieces = (listed[start : start + size] for start in range(0, len(listed), size))
        return chain.from_iterable(workers.map(self._answer_piece, pieces))

    def _answer_piece(self, agent: Agent, piece: Sequence[Unanswered | Printout]) -> list[Printout]:
        return joined(self.answered(agent, piece))


def joined(printouts: Iterable[Printout]) -> list[Printout]:
    """The same text in as few printouts as will keep each problem in its place."""
    runs = [(problem, list(run)) for problem, run in groupby(printouts, lambda one: one.problem)]
    return [Printout("".join(one.text for one in run), sum(one.queries for one in run), why) for why, run in runs]
