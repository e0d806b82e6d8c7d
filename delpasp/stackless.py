"""Recursion, and walks through a graph, that never deepen Python's stack."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")
Procedure = Generator[Any, Any, T]


def run(procedure: Procedure[T]) -> T:
    """A procedure yields another to call it, and is sent its result."""
    stack: list[Procedure[Any]] = [procedure]
    value: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(value))
            value = None
        except StopIteration as finished:
            stack.pop()
            value = finished.value
    result: T = value
    return result


def reachable(starts: Iterable[T], step: Callable[[T], Iterable[T]]) -> Iterator[T]:
    """The starts, and all that steps lead to from them: each once, nearest first, and before any step is taken from it.

    >>> list(reachable([1], lambda n: [2 * n % 7, 3 * n % 7]))
    [1, 2, 3, 4, 6, 5]
    """
    pending = list(dict.fromkeys(starts))
    seen = set(pending)
    yield from pending
    for one in pending:
        for other in step(one):
            if other not in seen:
                seen.add(other)
                pending.append(other)
                yield other
