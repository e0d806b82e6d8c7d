"""The only module that imports clingo. It is given generated numbers alone, and returns plain ints."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import TypeVar

from delpasp import stats
from delpasp.limits import check_time
from delpasp.watchdog import watched

T = TypeVar("T")
Model = tuple[int, ...]
Atom = tuple[str, int]

_SMALL = 20_000
"""Facts of up to this many characters are ground in milliseconds, so that no deadline can be missed by much."""
_QUICK = 2000
"""So many conflicts are allowed before a search moves to where it can be interrupted."""


@cache
def encoding(name: str) -> str:
    """The text of an encoding: from inside an installed package, or else from the top of the checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    folder = os.path.join(package, "encodings")
    if not os.path.isdir(folder):
        folder = os.path.join(os.path.dirname(package), "encodings")
    with open(os.path.join(folder, f"{name}.lp"), encoding="utf-8") as file:
        return file.read()


@cache
def _rules(names: tuple[str, ...]) -> str:
    return "\n".join(line for name in names for line in encoding(name).splitlines() if not line.startswith("%"))


class Solver:
    """One small Control, which can be asked many times. After an exception it must not be used again."""

    def __init__(self, encodings: tuple[str, ...], facts: str, options: Sequence[str] = ()) -> None:
        import clingo

        self._control = control = clingo.Control(["--warn=none", *options], logger=lambda *_: None)
        control.enable_cleanup = False
        self._is_small = len(facts) <= _SMALL
        self._atoms: dict[Atom, int | None] = {}
        self._symbol: Callable[[Atom], clingo.Symbol] = lambda atom: clingo.Function(atom[0], [clingo.Number(atom[1])])

        def ground() -> None:
            control.add("base", [], facts + _rules(encodings))
            control.ground([("base", [])])

        self._run(ground, self._is_small)

    def models(self, limit: int, assumptions: Sequence[int] = ()) -> list[Model]:
        """Up to so many answer sets, or all for 0. When optimising, the last is the best."""
        stats.counts["solver calls"] += 1
        settings = self._control.configuration.solve
        settings.models = limit  # type: ignore[union-attr]
        found: list[Model] = []

        def solve(conflicts: int | str) -> bool:
            found.clear()
            settings.solve_limit = conflicts  # type: ignore[union-attr]
            with self._control.solve(list(assumptions), yield_=True) as handle:
                found.extend(tuple([symbol.number for symbol in model.symbols(shown=True)]) for model in handle)
                return handle.get().exhausted or 0 < limit == len(found)

        if not (self._is_small and self._run(lambda: solve(_QUICK), True)):
            self._run(lambda: solve("umax"), False)
        return found

    def pairs(self) -> Iterator[tuple[str, int, int]]:
        """The shown atoms, each of two numbers, of a problem that has one answer set and so needs no search."""
        import clingo

        def solve() -> str:
            with self._control.solve(yield_=True) as handle:
                # One string for all the atoms takes a sixth of the time of reading them one by one.
                return str(clingo.Tuple_(next(iter(handle)).symbols(shown=True)))

        stats.counts["solver calls"] += 1
        atoms = re.findall(r"(\w+)\((\d+),(\d+)\)", self._run(solve, True))
        return ((name, int(first), int(second)) for name, first, second in atoms)

    def new_guard(self) -> int:
        """An atom to put in constraints, which then apply only when it is assumed."""
        with self._control.backend() as backend:
            guard = backend.add_atom()
            backend.add_rule([guard], choice=True)
        return int(guard)

    def forbid(self, combinations: Iterable[tuple[Iterable[Atom], Iterable[Atom], int | None]]) -> None:
        """For each (true, false, guard), rule out the answer sets with all the first atoms and none of the second."""
        bodies = []
        for true, false, guard in combinations:
            present = list(map(self._literal, true))
            if None not in present:
                absent = (-literal for literal in map(self._literal, false) if literal)
                bodies.append([*filter(None, (guard, *present)), *absent])
        if bodies:
            with self._control.backend() as backend:
                for body in bodies:
                    backend.add_rule([], body)

    def _literal(self, atom: Atom) -> int | None:
        if atom not in self._atoms:
            found = self._control.symbolic_atoms[self._symbol(atom)]
            self._atoms[atom] = (found.literal or None) if found else None
        return self._atoms[atom]

    def _run(self, work: Callable[[], T], is_quick: bool) -> T:
        """Do work in clingo. What may take long runs in a thread, while this one heeds Ctrl-C and the deadline."""
        check_time()
        start = time.perf_counter()
        try:
            return work() if is_quick else watched(work, self._control.interrupt)
        finally:
            stats.seconds["clingo"] += time.perf_counter() - start


def solve(encodings: tuple[str, ...], facts: str, limit: int, options: tuple[str, ...] = ()) -> Sequence[Model]:
    """The answer sets of one problem. Small problems recur, as their numbers are local, and are solved only once."""
    return (_solve_cached if len(facts) <= _SMALL else _solve)(encodings, facts, limit, options)


def _solve(encodings: tuple[str, ...], facts: str, limit: int, options: tuple[str, ...]) -> Sequence[Model]:
    return Solver(encodings, facts, options).models(limit)


_solve_cached = lru_cache(maxsize=2048)(_solve)
