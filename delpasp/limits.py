"""The stated limits on size, and the deadline that long loops look at."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import TypeVar

from delpasp.errors import TimeLimitError, expect

T = TypeVar("T")

MAX_NESTING = 200
"""How deeply a term may nest, whether typed or derived."""
MAX_TERM_SIZE = 100_000
"""How many symbols a derived literal may hold, and how many digits a computed number."""
MAX_CONE = 1_000_000
"""How many ground rules and derived literals one query may need, beyond four for each clause of the program.

A listing, and the check of the facts and strict rules, may have sixteen for each clause.
"""
MAX_COMPUTED = 50_000
"""How many terms a recursion may compute if none of its rules has a bound, beyond four for each clause."""
MAX_AGGREGATE_DEPTH = 100
"""How many aggregates may rest on each other in a chain. Each takes five frames of Python's stack."""
MAX_TREE = 1_000_000
"""How many nodes a full tree may have."""
MAX_STEPS = 100_000
"""How many transitions a session may take."""

_deadline: ContextVar[tuple[float, float] | None] = ContextVar("deadline", default=None)


def check_time() -> None:
    """Raise TimeLimitError if the enclosing `time_limit` has run out."""
    deadline = _deadline.get()
    if deadline is not None and time.monotonic() >= deadline[0]:
        raise TimeLimitError(f"the time limit of {deadline[1]:g} s was reached; allow more with --timeout or timeout=")


def time_left() -> float | None:
    """Seconds until the enclosing `time_limit` runs out, or None if there is none."""
    deadline = _deadline.get()
    return None if deadline is None else max(0.0, deadline[0] - time.monotonic())


class time_limit:
    """Bound the work done inside, counting from now or `since`. Of nested limits the earliest holds."""

    __slots__ = ("_own", "_token")

    def __init__(self, seconds: float | None, since: float | None = None) -> None:
        self._own = None
        if seconds is not None:
            expect(seconds, int | float, "a number of seconds for timeout=")
            self._own = (time.monotonic() if since is None else since) + seconds, seconds

    def __enter__(self) -> None:
        if self._own is not None:
            self._token = _deadline.set(min(self._own, _deadline.get() or self._own))
        try:
            check_time()
        except TimeLimitError:
            self.__exit__()
            raise

    def __exit__(self, *_: object) -> None:
        if self._own is not None:
            _deadline.reset(self._token)


def within_time(items: Iterator[T], seconds: float | None) -> Iterator[T]:
    """Bound the total time that a lazy iterator works. The time that its consumer takes is not counted."""
    spent = 0.0
    while True:
        since = time.monotonic() - spent
        with time_limit(seconds, since):
            try:
                item = next(items)
            except StopIteration:
                return
        spent = time.monotonic() - since
        yield item
