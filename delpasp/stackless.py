"""Recursion that never deepens Python's stack: a procedure yields another to call it, and is sent its result."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any, TypeVar

T = TypeVar("T")
Procedure = Generator[Any, Any, T]


def run(procedure: Procedure[T]) -> T:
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
