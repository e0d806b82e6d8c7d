"""Sharing the pieces of a job among workers of any kind, and putting the results back in order.

>>> with workers(shared=10, jobs=1) as pool:
...     list(pool.map(pow, [1, 2, 3]))
[10, 100, 1000]
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple, TypeVar

from delpasp import stats
from delpasp.errors import DelpError
from delpasp.limits import check_time, time_left, time_limit

P = TypeVar("P")
R = TypeVar("R")

_AHEAD = 8
"""So many pieces for each worker are under way at once: enough that one slow piece leaves no other worker idle for
long, and few enough that a long job is never all in memory."""
_GLANCE = 0.1
"""While it waits for a worker, a job looks at its time limit every so many seconds."""


class Performed(NamedTuple):
    """What a worker sends back for one piece: its result or its error, and its share of the figures of `--stats`."""

    result: Any
    error: DelpError | None
    counts: Counter[str]
    clingo_seconds: float


Work = Callable[[Any, Any], Performed]
Waiting = Callable[[float], Performed | None]
"""Waits up to so many seconds for a piece. It gives None if the piece is not done by then."""


class Workers(NamedTuple):
    """`size` workers that each have `shared`. Without `submit`, this process is the one worker."""

    shared: Any
    size: int = 1
    submit: Callable[[Work, Any], Waiting] | None = None

    def map(self, function: Callable[[Any, P], R], pieces: Iterable[P]) -> Iterator[R]:
        """`function(shared, piece)` for each piece, in order and within the present time limit.

        The function must be one that a module defines, and the pieces and the results must pickle.
        """
        if self.submit is None:
            yield from (function(self.shared, piece) for piece in pieces)
            return
        waiting: deque[Waiting] = deque()
        for piece in pieces:
            waiting.append(self.submit(partial(_perform, function, time_left()), piece))
            if len(waiting) >= _AHEAD * max(1, self.size):
                yield _result(waiting.popleft())
        while waiting:
            yield _result(waiting.popleft())


def workers(shared: object, jobs: int = 1, scheduler: str | None = None) -> AbstractContextManager[Workers]:
    """This process, or so many others, or the Dask cluster that has this scheduler. Each gets `shared` once."""
    if scheduler is not None:
        from delpasp.batch.cluster import cluster

        return _on(cluster(scheduler, shared), shared)
    if jobs > 1:
        from delpasp.batch.jobs import local_jobs

        return _on(local_jobs(jobs, shared), shared)
    return nullcontext(Workers(shared))


@contextmanager
def _on(place: AbstractContextManager[tuple[int, Callable[[Work, Any], Waiting]]], shared: object) -> Iterator[Workers]:
    with place as (size, submit):
        yield Workers(shared, size, submit)


def _perform(function: Callable[[Any, P], object], seconds: float | None, shared: object, piece: P) -> Performed:
    counts, clingo_seconds = stats.counts.copy(), stats.seconds["clingo"]
    result, failure = None, None
    try:
        with time_limit(seconds):
            result = function(shared, piece)
    except DelpError as error:
        failure = error
    return Performed(result, failure, stats.counts - counts, stats.seconds["clingo"] - clingo_seconds)


def _result(pending: Waiting) -> Any:
    performed = None
    while performed is None:
        check_time()
        performed = pending(_GLANCE)
    stats.counts.update(performed.counts)
    stats.seconds["clingo"] += performed.clingo_seconds
    if performed.error:
        check_time()  # The message then gives the job's own limit, and not what was left of it.
        raise performed.error
    return performed.result
