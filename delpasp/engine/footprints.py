"""Which stored answers a changed fact could affect."""

from __future__ import annotations

from collections.abc import Hashable, Iterable


class Footprints:
    """Queries that read the same literal or goal share their work, so they form one group, and go stale together."""

    def __init__(self) -> None:
        self._reader: dict[Hashable, int] = {}
        self._parent: list[int] = []
        self._stale: set[int] = set()

    def __len__(self) -> int:
        return len(self._reader)

    def record(self, read: Iterable[Hashable]) -> int:
        """Note what one query read, and give the query a number."""
        query = len(self._parent)
        self._parent.append(query)
        keys = dict.fromkeys(read, query)
        for earlier in set(map(self._reader.get, keys)):
            if earlier is not None and (group := self._group(earlier)) not in self._stale:
                self._parent[group] = query
        self._reader.update(keys)
        return query

    def touch(self, keys: Iterable[Hashable]) -> bool:
        """Make stale whatever read one of these. True if anything did."""
        groups = {self._group(self._reader[key]) for key in keys if key in self._reader} - self._stale
        self._stale |= groups
        return bool(groups)

    def is_fresh(self, query: int) -> bool:
        return self._group(query) not in self._stale

    def _group(self, query: int) -> int:
        parent = self._parent
        while parent[query] != query:
            parent[query] = parent[parent[query]]
            query = parent[query]
        return query
