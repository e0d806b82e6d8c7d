"""A dict that computes what it lacks.

>>> squares = Memo(lambda n: n * n)
>>> squares[3], list(squares)
(9, [3])
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V], Generic[K, V]):
    __slots__ = ("compute",)

    def __init__(self, compute: Callable[[K], V]) -> None:
        self.compute = compute

    def __missing__(self, key: K) -> V:
        value = self[key] = self.compute(key)
        return value
