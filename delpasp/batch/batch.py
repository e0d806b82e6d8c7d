"""Many queries, or many programs: the same tasks in this process, in several, or on a cluster, in a stable order."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from delpasp.agent import Agent
from delpasp.errors import DelpError, LimitError, Notice
from delpasp.language.source import Source
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, is_ground
from delpasp.limits import check_time, time_limit
from delpasp.loading import build

if TYPE_CHECKING:
    from delpasp.tables.reading import Loaded


class Recipe(NamedTuple):
    """All that it takes to build an agent on another machine."""

    source: Source
    criterion: Sequence[str] | None
    tables: Sequence[Loaded]

    def agent(self) -> Agent:
        return build(self.source, self.criterion, self.tables)


Question = tuple[Lit, bool]
"""A literal, and whether it came from listing instances, so that it is reported only if it has an argument for or
against it. A plain tuple is several times as quick to make and to send as a named one."""


class Reply(NamedTuple):
    """An answer or an error for one query. With no query, it is an error or a warning about the whole program."""

    query: str | None
    answer: str | None
    seconds: float = 0.0
    problem: DelpError | Notice | None = None


def questions(agent: Agent, queries: Iterable[Lit | None], timeout: float | None) -> Iterator[Question | Reply]:
    """Ground queries as they are, and the instances of the others. None stands for every atom."""
    for query in queries:
        if query is not None and is_ground(query):
            yield query, False
            continue
        try:
            with time_limit(timeout):
                candidates = agent.candidates(query)
        except LimitError as error:
            yield _limit_reached(spell(query) if query else None, error, timeout)
        else:
            if query and not candidates and not agent.program.mentions(query):
                yield Reply(None, None, problem=Notice(f"{spell(query)} has no instances, as its predicate is unknown"))
            yield from ((literal, True) for literal in candidates)


def replies(agent: Agent, asked: Iterable[Question | Reply], timeout: float | None) -> Iterator[Reply]:
    """Answer each question. With a timeout for each, one that reaches a limit is marked and the rest go on."""
    for question in asked:
        if isinstance(question, Reply):
            yield question
            continue
        literal, is_listed = question
        start = time.perf_counter()
        try:
            with time_limit(timeout):
                answer, is_argued = agent.finding(literal)
        except LimitError as error:
            yield _limit_reached(spell(literal), error, timeout)._replace(seconds=time.perf_counter() - start)
        else:
            if is_argued or not is_listed:
                yield Reply(spell(literal), answer, time.perf_counter() - start)


def _limit_reached(query: str | None, error: LimitError, timeout: float | None) -> Reply:
    check_time()
    if timeout is None:
        raise error
    return Reply(query, None, problem=error)


def program_replies(
    recipe: Recipe, source: Source | DelpError, queries: Sequence[Lit | None], timeout: float | None
) -> Iterator[Reply]:
    """One program of many, in place of the recipe's own. Its failure does not stop the others."""
    try:
        if isinstance(source, DelpError):
            raise source
        agent = recipe._replace(source=source).agent()
        yield from (Reply(None, None, problem=notice) for notice in agent.warnings)
        yield from replies(agent, questions(agent, queries, timeout), timeout)
    except DelpError as error:
        check_time()
        yield Reply(None, None, problem=error)
