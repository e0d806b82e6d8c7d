"""Sharing a batch among workers of any kind, and putting their replies back in order."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import NamedTuple

from delpasp import stats
from delpasp.batch.batch import Question, Reply
from delpasp.batch.tasks import Done, Questions, Task, WholeProgram
from delpasp.errors import DelpError
from delpasp.language.source import Source
from delpasp.language.terms import Lit
from delpasp.limits import check_time

_CHUNK = 1000
"""The most questions in one task."""
_SHARES = 16
"""If there are questions enough, each worker gets at least so many tasks, so that all finish at about one time."""

Pending = Callable[[float], Done]
"""Waits so many seconds for a task to be done, and otherwise raises TimeoutError."""


class Workers(NamedTuple):
    submit: Callable[[Task], Pending]
    size: int

    @property
    def _tasks(self) -> int:
        return _SHARES * max(1, self.size)

    def share(self, asked: Iterator[Question | Reply], timeout: float | None) -> tuple[int, Iterator[Reply]]:
        """How many questions there are, and the replies. The workers start on the first while the rest are read."""
        first = list(islice(asked, _CHUNK * self._tasks))
        size, asked = max(1, len(first) // self._tasks), chain(first, asked)
        total, waiting = 0, deque[Pending]()
        while chunk := list(islice(asked, size)):
            check_time()
            total += len(chunk)
            waiting.append(self.submit(Questions(chunk, timeout)))
        return total, chain.from_iterable(_in_turn(waiting))

    def share_programs(
        self, sources: Iterable[Source | DelpError], queries: Sequence[Lit | None], timeout: float | None
    ) -> Iterator[Iterator[Reply]]:
        """The replies of each program. Only so many are read ahead."""
        waiting: deque[Pending] = deque()
        for source in sources:
            waiting.append(self.submit(WholeProgram(source, queries, timeout)))
            if len(waiting) > 2 * self._tasks:
                yield _replies(waiting.popleft())
        yield from _in_turn(waiting)


def _in_turn(waiting: deque[Pending]) -> Iterator[Iterator[Reply]]:
    while waiting:
        yield _replies(waiting.popleft())


def _replies(pending: Pending) -> Iterator[Reply]:
    while True:
        check_time()
        try:
            done = pending(0.1)
            break
        except TimeoutError:
            continue
    stats.counts.update(done.counts)
    stats.seconds["clingo"] += done.clingo_seconds
    yield from map(tuple.__new__, repeat(Reply), done.replies)
    if done.error:
        check_time()
        raise done.error
