"""What `query` shows as it goes: results, problems, progress and statistics."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable
from typing import Self

import click

from delpasp import stats
from delpasp.batch.lines import Printout
from delpasp.cli import status_of
from delpasp.cli.output import LineWriter
from delpasp.cli.progress import Progress
from delpasp.errors import DelpError, TimeLimitError

_EXPLAINED = 20
"""One mistake in a rule can fail a million queries. Only so many say why on standard error."""


class Printer:
    """With `at_once`, each line is written before the next query is read."""

    def __init__(self, at_once: bool, show_stats: bool) -> None:
        self.status = 0
        self._show_stats = show_stats
        self._on_terminal = sys.stdout.isatty()
        self._lines = LineWriter(at_once or self._on_terminal)
        self._started = time.perf_counter()
        self._loaded: float | None = None
        self._results = self._failures = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lines.close()
        if self._failures > _EXPLAINED:
            click.echo(
                f"error: {self._failures - _EXPLAINED:,} more queries failed; --json says why for each", err=True
            )
        if self._show_stats:
            click.echo(self._statistics(), err=True)

    def start_answering(self) -> None:
        self._loaded = self._loaded or time.perf_counter()

    def print_queries(self, printouts: Iterable[Printout], total: int | None) -> None:
        """Queries that are still being typed or piped in have no total, and no progress bar."""
        self.start_answering()
        with Progress(total, "queries") as progress:
            for printout in printouts:
                self._print(printout, progress)
                if total:
                    progress.advance(printout.queries)

    def print_programs(self, programs: Iterable[Iterable[Printout]], total: int) -> None:
        self.start_answering()
        with Progress(total, "programs") as progress:
            for printouts in programs:
                for printout in printouts:
                    self._print(printout, progress)
                progress.advance()

    def _print(self, printout: Printout, progress: Progress) -> None:
        text, problem = printout.text, printout.problem
        if self._on_terminal or problem:
            progress.clear()
        if text:
            self._results += text.count("\n")
            self._lines.write(text)
        if isinstance(problem, DelpError):
            self.status = min(self.status or status_of(problem), status_of(problem))
            if not (text and isinstance(problem, TimeLimitError)):  # The line's own mark says that much.
                self._failures += bool(text)
                if self._failures <= _EXPLAINED or not text:
                    self._say(f"error: {problem}")
        elif problem:
            self._say(str(problem))

    def _say(self, message: str) -> None:
        self._lines.flush()
        click.echo(message, err=True)

    def _statistics(self) -> str:
        now = time.perf_counter()
        loaded = self._loaded or now
        times = {"loading": loaded - self._started, "answering": now - loaded}
        times["  of that, in clingo"] = stats.seconds["clingo"]
        counts = {"results": self._results} | {name: stats.counts[name] for name in stats.COUNTED}
        lines = [f"{name:<22}{value:>10.3f} s" for name, value in times.items()]
        return "\n".join([*lines, *(f"{name:<22}{value:>10,}" for name, value in counts.items())])
