"""Many queries to one program. One that fails is marked, and the rest go on."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby, islice
from typing import TYPE_CHECKING

from delpasp.agent import Agent
from delpasp.batch.lines import Printout, Style
from delpasp.engine.answers import Finding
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


class Batch:
    """The seconds that each query may take, and how its result is written."""

    def __init__(self, timeout: float | None, style: Style) -> None:
        self.timeout, self.style = timeout, style

    def listed(self, agent: Agent, queries: Queries) -> list[Unanswered | Printout]:
        """Ground queries, and the instances of the others. Those that the whole-table path settles are already text."""
        runs = [(is_single, list(run)) for is_single, run in groupby(queries, lambda one: one and is_ground(one))]
        singles = [one for is_single, run in runs if is_single for one in run if one]
        start = time.perf_counter()
        found = zip(singles, agent.findings(singles, self.timeout), strict=True)
        seconds = (time.perf_counter() - start) / max(1, len(singles))
        listed: list[Unanswered | Printout] = []
        for is_single, run in runs:
            if is_single:
                listed += self._settled(islice(found, len(run)), None, seconds)
            else:
                listed += (one for pattern in run for one in self._instances(agent, pattern))
        return listed

    def _instances(self, agent: Agent, pattern: Lit | None) -> Iterable[Unanswered | Printout]:
        start = time.perf_counter()
        try:
            found = agent.listing(pattern, self.timeout)
        except DelpError as error:
            check_time()
            return [self.style.failure(pattern, None, error)]
        if pattern and not found and not agent.program.mentions(pattern):
            return [Printout(problem=Notice(f"{spell(pattern)} has no instances, as its predicate is unknown"))]
        return self._settled(found, pattern or (), (time.perf_counter() - start) / max(1, len(found)))

    def _settled(
        self, found: Iterable[tuple[Lit, Finding | None]], pattern: Lit | None, seconds: float
    ) -> Iterator[Unanswered | Printout]:
        """`seconds` is each query's share of the time that finding them all took."""
        write = self.style.writer(pattern)
        for is_open, run in groupby(found, lambda pair: pair[1] is None):
            if is_open:
                yield from ((literal, pattern) for literal, _ in run)
            while some := list(islice(run, _LARGEST_PIECE)):
                check_time()
                shown = [(one, got.answer) for one, got in some if got and (got.is_argued or pattern is None)]
                text = "".join([write(literal, answer, seconds) for literal, answer in shown])
                yield Printout(text, len(some), None, shown[-1][0] if shown else None)

    def answered(self, agent: Agent, listed: Iterable[Unanswered | Printout]) -> Iterator[Printout]:
        """The rest are answered one at a time. An instance is shown only if it has an argument for or against it."""
        writer = lru_cache(maxsize=1)(self.style.writer)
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
                    yield Printout(writer(pattern)(literal, answer, time.perf_counter() - start), 1, None, literal)
                else:
                    yield Printout(queries=1)

    def shared(self, workers: Workers, listed: Sequence[Unanswered | Printout]) -> Iterator[Printout]:
        """The same, by workers that each have the agent."""
        size = min(max(1, len(listed) // (_PIECES * max(1, workers.size))), _LARGEST_PIECE)
        pieces = (listed[start : start + size] for start in range(0, len(listed), size))
        return chain.from_iterable(workers.map(self._answer_piece, pieces))

    def _answer_piece(self, agent: Agent, piece: Sequence[Unanswered | Printout]) -> list[Printout]:
        return joined(self.answered(agent, piece))


def well_typed(agent: Agent, queries: Queries) -> Queries:
    """The queries, up to one such as `more(1044)` whose column holds text."""
    for query in queries:
        if query:
            agent.check_keys(query)
        yield query


def joined(printouts: Iterable[Printout]) -> list[Printout]:
    """The same text in as few printouts as will keep each problem in its place."""
    runs = [(problem, list(run)) for problem, run in groupby(printouts, lambda one: one.problem)]
    return [Printout("".join(one.text for one in run), sum(one.queries for one in run), why) for why, run in runs]
