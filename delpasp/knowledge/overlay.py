"""A mapping that is cheap to change while its earlier versions stay as they were."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Overlay(Generic[K, V]):
    """A few recent entries over a large dict that versions share. A change copies about √n entries."""

    __slots__ = ("_recent", "_settled")

    def __init__(self, settled: dict[K, V] | None = None, recent: dict[K, V] | None = None) -> None:
        self._settled = settled or {}
        self._recent = recent or {}

    def get(self, key: K) -> V | None:
        return self._recent[key] if key in self._recent else self._settled.get(key)

    def updated(self, entries: Mapping[K, V]) -> Overlay[K, V]:
        recent = {**self._recent, **entries}
        if len(recent) ** 2 > len(self._settled) + 256:
            return Overlay(self._settled | recent)
        return Overlay(self._settled, recent)

    def __iter__(self) -> Iterator[K]:
        return iter(self._settled | self._recent)

    def __bool__(self) -> bool:
        return bool(self._recent or self._settled)
