"""Which runs hold the facts, or the rules, that have a name in their head."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, repeat
from operator import not_
from typing import TypeVar

from delpasp.language.bulk.scanning import Heads, Run, TextScan, stencil

T = TypeVar("T")

_READING = 30
"""Reading the names in a run takes about as long as this many searches of it."""
_PASSES = 8
"""Searching stops once it has cost this many passes over the text, which is a quarter of reading all the names."""


class HeadIndex(Mapping[str, Sequence[Run]]):
    """Of some runs, only the stencils of the names are known: `a00`, for `a10` to `a99`.

    The first few names are looked for in the text of those runs. Many lookups, or iterating, read all their names.
    """

    def __init__(self, scan: TextScan, of_rules: bool) -> None:
        self._scan, self._of_rules = scan, of_rules
        self._by_name: dict[str, Sequence[Run]] = {}
        self._by_stencil: dict[str, Sequence[Run]] = {}
        self._found: dict[str, Sequence[Run]] = {}
        self._budget = _PASSES * len(scan.runs)
        for run, heads in scan.runs.items():
            note(self._by_stencil if heads.are_stencils else self._by_name, self._names(heads), run)

    def _names(self, heads: Heads) -> Sequence[str]:
        if not any(heads.arrows):
            return () if self._of_rules else heads.names
        return list(compress(heads.names, heads.arrows if self._of_rules else map(not_, heads.arrows)))

    def runs(self, name: str) -> Sequence[Run]:
        """There are none for a name that heads nothing."""
        return self._search(name) if self._by_stencil else self._by_name.get(name, ())

    def __getitem__(self, name: str) -> Sequence[Run]:
        if runs := self.runs(name):
            return runs
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._complete())

    def __len__(self) -> int:
        return len(self._complete())

    def negated(self) -> list[str]:
        """The names with a `~`. This reads nothing if there are none."""
        if any(name[0] == "~" for name in self._by_stencil):
            self._complete()
        return [name for name in self._by_name if name[0] == "~"]

    def _search(self, name: str) -> Sequence[Run]:
        if self._budget < 0:
            return self._complete().get(name, ())
        if name not in self._found:
            runs, find = self._by_stencil.get(stencil(name), ()), self._scan.source.text.find
            likely = [run for run in runs if find(name, *run) >= 0]
            self._budget -= 1 + len(runs) + _READING * len(likely)
            if self._budget < 0:
                return self._search(name)
            found = [run for run in likely if name in self._names(self._scan.heads(run))]
            self._found[name] = sorted([*self._by_name.get(name, ()), *found])
        return self._found[name]

    def _complete(self) -> dict[str, Sequence[Run]]:
        if self._by_stencil:
            by_name: dict[str, Sequence[Run]] = {}
            for run, heads in self._scan.runs.items():
                note(by_name, self._names(heads) and self._names(self._scan.heads(run)), run)
            self._by_name, self._by_stencil = by_name, {}
        return self._by_name


def note(index: dict[T, Sequence[Run]], keys: Sequence[T], run: Run) -> None:
    """Note that the run holds the keys. Those that are new share one tuple, and only the others get a list."""
    alone, size = (run,), len(index)
    known = list(map(index.setdefault, keys, repeat(alone)))
    if len(index) < size + len(keys):
        for key, runs in dict(zip(keys, known, strict=True)).items():
            if isinstance(runs, list):
                runs.append(run)
            elif runs is not alone:
                index[key] = [*runs, run]
