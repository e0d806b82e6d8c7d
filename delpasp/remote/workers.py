"""The batch's tasks on other processes: those of this machine, or the workers of a Dask cluster."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple, Protocol

from delpasp import stats
from delpasp.agent import Agent
from delpasp.errors import DelpError, LimitError, printable
from delpasp.language.terms import Lit
from delpasp.limits import check_time, time_left, time_limit
from delpasp.remote.batch import Question, Recipe, Reply, program_replies, replies

_CHUNK = 1000

_agents: dict[str, Agent] = {}
"""The agent that this process has built for the present batch."""
_building = threading.Lock()
_recipe: Recipe | None = None


class Questions(NamedTuple):
    """A task: some of the questions to the batch's one program."""

    batch: str
    asked: Sequence[Question | Reply]
    timeout: float | None

    def replies(self, recipe: Recipe | None) -> Iterator[Reply]:
        with _building:
            if self.batch not in _agents and recipe:
                _agents.clear()
                _agents[self.batch] = recipe.agent()
            agent = _agents[self.batch]
        return replies(agent, self.asked, self.timeout)


class WholeProgram(NamedTuple):
    """A task: one of the batch's programs, with all its queries."""

    recipe: Recipe | DelpError
    queries: Sequence[Lit | None]
    timeout: float | None

    def replies(self, _: Recipe | None) -> Iterator[Reply]:
        return program_replies(self.recipe, self.queries, self.timeout)


Task = Questions | WholeProgram


class Done(NamedTuple):
    replies: list[tuple[Any, ...]]
    error: DelpError | None
    counts: Counter[str]
    clingo_seconds: float


def perform(task: Task, seconds: float | None, recipe: Recipe | None = None) -> Done:
    """What a worker runs."""
    before, clingo_before = stats.counts.copy(), stats.seconds["clingo"]
    found: list[tuple[Any, ...]] = []
    failure = None
    try:
        with time_limit(seconds):
            found.extend(map(tuple, task.replies(recipe or _recipe)))
    except DelpError as error:
        failure = error
    return Done(found, failure, stats.counts - before, stats.seconds["clingo"] - clingo_before)


class Pending(Protocol):
    def result(self, timeout: float | None = None) -> Done: ...


class Workers(NamedTuple):
    submit: Callable[[Task], Pending]
    size: int

    def run(self, tasks: Iterable[Task]) -> Iterator[Iterator[Reply]]:
        """The replies of each task, in the order of the tasks. Only so many are under way at a time."""
        waiting: deque[Pending] = deque()
        for task in tasks:
            waiting.append(self.submit(task))
            if len(waiting) > 32 * self.size:
                yield _replies(waiting.popleft())
        while waiting:
            yield _replies(waiting.popleft())

    def share(self, agent: Agent, asked: Sequence[Question | Reply], timeout: float | None) -> Iterator[Reply]:
        batch = os.urandom(8).hex()
        _agents.clear()
        _agents[batch] = agent  # A forked worker inherits it.
        size = max(1, min(_CHUNK, len(asked) // (16 * self.size)))
        for found in self.run(Questions(batch, asked[n : n + size], timeout) for n in range(0, len(asked), size)):
            yield from found


def _replies(pending: Pending) -> Iterator[Reply]:
    while True:
        try:
            done = pending.result(0.1)
            break
        except TimeoutError:
            check_time()
    stats.counts.update(done.counts)
    stats.seconds["clingo"] += done.clingo_seconds
    yield from map(Reply._make, done.replies)
    if done.error:
        check_time()
        raise done.error


def _start_worker(recipe: Recipe | None) -> None:
    from multiprocessing import parent_process

    def leave_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    global _recipe
    _recipe = recipe
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def processes(jobs: int, recipe: Recipe | None) -> Iterator[Workers]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    sys.stdout.flush()
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (recipe,))
    try:
        yield Workers(lambda task: pool.submit(perform, task, time_left()), jobs)
    except BrokenExecutor:
        raise LimitError("a worker process was killed, perhaps for lack of memory; try fewer --jobs") from None
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        pool.shutdown(wait=False)


class _Sealed:
    """A value that Dask passes on as it is. It would search a tuple for tasks and keys, element by element."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _same(sealed: _Sealed) -> _Sealed:
    return sealed


def _perform_sealed(task: _Sealed, seconds: float | None, recipe: _Sealed) -> Done:
    return perform(task.value, seconds, recipe.value)


@contextmanager
def cluster(address: str, recipe: Recipe | None) -> Iterator[Workers]:
    """The recipe is the result of a task, so Dask sends it to each worker once, and can restore it if one dies."""
    try:
        import dask.config
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError
    except ImportError:
        raise DelpError('--scheduler needs Dask; in the delpasp folder, run: pip install ".[cluster]"') from None

    try:
        quiet = {"distributed.admin.large-graph-warning-threshold": "1TB"}
        with dask.config.set(quiet), Client(address, timeout=10, set_as_default=False) as client:  # type: ignore[no-untyped-call]
            shipped = client.submit(_same, _Sealed(recipe), pure=False)
            size = max(1, sum(client.nthreads().values()))
            yield Workers(
                lambda task: client.submit(_perform_sealed, _Sealed(task), time_left(), shipped, pure=False), size
            )
    except BrokenPipeError:
        raise
    except (OSError, ValueError, KilledWorker, FutureCancelledError) as error:
        raise DelpError(f"the Dask cluster at {printable(address)} failed: {printable(str(error))}") from None


def connect(jobs: int, scheduler: str | None, recipe: Recipe | None) -> AbstractContextManager[Workers]:
    return cluster(scheduler, recipe) if scheduler else processes(jobs, recipe)
