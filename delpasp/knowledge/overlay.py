"""Mappings that are cheap to change while their earlier versions stay as they were.

>>> old = dict.fromkeys(range(1000), "old")
>>> new = updated(old, {1: "new"}, removed=[2])
>>> (new[1], 2 in new, len(new)), (old[1], 2 in old, len(old)), sorted(differing_keys(old, new))
(('new', False, 999), ('old', True, 1000), [1, 2])
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_REMOVED: Any = Ellipsis
"""Stands for a removed entry. Unlike an object of our own, it is still itself after pickling."""
_SMALL = 128
"""A dict of this size is copied in about the time that it takes to make an overlay."""


class Overlay(Mapping[K, V]):
    """A few recent entries over a large dict that versions share. A change copies about √n entries."""

    __slots__ = ("recent", "settled")

    def __init__(self, settled: dict[K, V], recent: dict[K, V]) -> None:
        self.settled, self.recent = settled, recent

    def get(self, key: K, default: Any = None) -> Any:
        if key not in self.recent:
            return self.settled.get(key, default)
        return default if (value := self.recent[key]) is _REMOVED else value

    def __getitem__(self, key: K) -> V:
        value: V = self.get(key, _REMOVED)
        if value is _REMOVED:
            raise KeyError(key)
        return value

    def __contains__(self, key: Any) -> bool:
        return self.recent[key] is not _REMOVED if key in self.recent else key in self.settled

    def __iter__(self) -> Iterator[K]:
        return iter(_merged(self.settled, self.recent))

    def values(self) -> Any:
        return _merged(self.settled, self.recent).values()

    def items(self) -> Any:
        return _merged(self.settled, self.recent).items()

    def __len__(self) -> int:
        removed = sum([value is _REMOVED for value in self.recent.values()])
        return len(self.settled) + len(self.recent) - len(self.recent.keys() & self.settled.keys()) - removed

    def __bool__(self) -> bool:
        """The recent entries are too few to remove all the settled ones."""
        return True


def updated(mapping: Mapping[K, V], entries: dict[K, V], removed: Iterable[K] = ()) -> Mapping[K, V]:
    """The mapping without some keys, and then with some entries. A small one stays a dict, which is quicker to read."""
    if removed:
        entries = dict.fromkeys(removed, _REMOVED) | entries
    if not entries:
        return mapping
    settled, recent = _layers(mapping)
    recent = recent | entries
    if len(settled) < _SMALL or len(recent) ** 2 > 4 * len(settled):
        return _merged(settled, recent)
    return Overlay(settled, recent)


def differing_keys(first: Mapping[K, V], second: Mapping[K, V]) -> list[K]:
    """The keys for which two versions hold different objects. This is quick if they are only a few changes apart."""
    if first is second:
        return []
    (settled, recent), (other_settled, other_recent) = _layers(first), _layers(second)
    keys = recent | other_recent if settled is other_settled else settled | recent | other_settled | other_recent
    return [key for key in keys if first.get(key, _REMOVED) is not second.get(key, _REMOVED)]


def _layers(mapping: Mapping[K, V]) -> tuple[dict[K, V], dict[K, V]]:
    if type(mapping) is dict:
        return mapping, {}
    return (mapping.settled, mapping.recent) if type(mapping) is Overlay else (dict(mapping), {})


def _merged(settled: dict[K, V], recent: dict[K, V]) -> dict[K, V]:
    merged = settled | recent
    for key, value in recent.items():
        if value is _REMOVED:
            del merged[key]
    return merged
