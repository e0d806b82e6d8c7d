from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import Any

import click

from delpasp import stats
from delpasp.cli import status_of
from delpasp.cli.options import SECONDS, Loader, bounded, json_option, print_json, program_options, timeout_option, warn
from delpasp.cli.progress import Progress
from delpasp.errors import DataError, DelpError, Notice, TimeLimitError, printable
from delpasp.language.reader import read_queries, read_query
from delpasp.language.source import open_text
from delpasp.language.terms import Lit
from delpasp.remote.batch import Recipe, Reply, program_replies, questions, replies

_COLOURS = {"YES": "green", "NO": "red", "UNDECIDED": "yellow"}


@click.command()
@click.argument("program")
@click.argument("literals", nargs=-1, metavar="[LITERAL]...")
@click.option("--all", "everything", is_flag=True, help="Answer every atom that has an argument for or against it.")
@click.option("--from", "listing", metavar="FILE", help="Read queries, one a line; - is standard input.")
@json_option
@program_options
@timeout_option
@click.option("--query-timeout", type=SECONDS, metavar="SECONDS", help="Mark a query that takes longer, and go on.")
@click.option("--jobs", "-j", type=click.IntRange(1, 1024), default=1, metavar="N", help="Work in so many processes.")
@click.option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster that has this scheduler.")
@click.option("--stats", "show_stats", is_flag=True, help="Say on standard error where the time went.")
def query(
    program: str,
    literals: Sequence[str],
    everything: bool,
    listing: str | None,
    as_json: bool,
    timeout: float | None,
    query_timeout: float | None,
    jobs: int,
    scheduler: str | None,
    show_stats: bool,
    **options: Any,
) -> None:
    """Answer queries. A LITERAL with variables lists its instances.

    PROGRAM is a file, or a folder whose .delp files are each asked the same.
    """
    if not (literals or everything or listing):
        raise click.UsageError("give a literal to ask about, or --all, or --from FILE")
    if program == listing == "-":
        raise click.UsageError("standard input can hold the program or the queries, but not both")
    loader = Loader(**options)
    with bounded(timeout), ExitStack() as stack:
        batch = _Batch(stack, loader, query_timeout, jobs, scheduler, _Printer(as_json, flushes=listing == "-"))
        queries: Iterable[Lit | None] = [*map(read_query, literals), *[None] * everything]
        if listing:
            name = "<stdin>" if listing == "-" else listing
            queries = chain(queries, read_queries(stack.enter_context(open_text(listing, loader.encoding)), name))
        try:
            if os.path.isdir(program):
                batch.run_folder(program, list(queries))
            else:
                batch.run_program(program, queries, is_streamed=listing == "-")
        finally:
            batch.printer.progress.clear()
            if show_stats:
                batch.report()
    click.get_current_context().exit(batch.printer.status)


class _Printer:
    def __init__(self, as_json: bool, flushes: bool) -> None:
        self.status = 0
        self.count = 0
        self.progress = Progress(None)
        self._as_json = as_json
        self._flushes = flushes
        self._on_terminal = sys.stdout.isatty()
        self._is_coloured = self._on_terminal and not os.environ.get("NO_COLOR")

    def print(self, reply: Reply, program: str | None = None) -> None:
        if self._on_terminal or reply.problem:
            self.progress.clear()
        if isinstance(reply.problem, Notice):
            warn([reply.problem])
            return
        self.count += 1
        if reply.problem:
            self.status = min(self.status or 9, status_of(reply.problem))
        if self._as_json:
            fields = {"query": reply.query, "answer": reply.answer, "seconds": round(reply.seconds, 6)}
            print_json(({"program": program} if program else {}) | fields | _error_fields(reply.problem))
        elif reply.query:
            word = (reply.answer or _error_fields(reply.problem)["error"]).upper()
            word = click.style(word, fg=_COLOURS.get(word), bold=True) if self._is_coloured else word
            sys.stdout.write(
                f"{printable(program)}: {reply.query}: {word}\n" if program else f"{reply.query}: {word}\n"
            )
        if reply.problem and not reply.query:
            click.echo(f"error: {reply.problem}", err=True)
        if self._flushes:
            sys.stdout.flush()


def _error_fields(error: DelpError | None) -> dict[str, str]:
    if error is None:
        return {}
    kind = "timeout" if isinstance(error, TimeLimitError) else "limit" if status_of(error) == 3 else "invalid"
    return {"error": kind, "message": str(error)}


class _Batch:
    def __init__(
        self,
        stack: ExitStack,
        loader: Loader,
        timeout: float | None,
        jobs: int,
        scheduler: str | None,
        printer: _Printer,
    ) -> None:
        self._started = self._loaded = time.perf_counter()
        self._stack, self._loader, self._timeout, self.printer = stack, loader, timeout, printer
        self._jobs, self._scheduler = jobs, scheduler
        self._is_shared = jobs > 1 or scheduler is not None
        self._tables = loader.tables()
        warn(notice for table in self._tables for notice in table.notices)
        self._tables = [table._replace(notices=[]) for table in self._tables]

    def _recipe(self, path: str) -> Recipe:
        return Recipe(self._loader.source(path), self._loader.criterion, self._tables)

    def run_program(self, path: str, queries: Iterable[Lit | None], is_streamed: bool) -> None:
        recipe = self._recipe(path)
        agent = recipe.agent()
        warn(agent.warnings)
        self._loaded = time.perf_counter()
        asked = questions(agent, queries, self._timeout)
        listed = None if is_streamed and not self._is_shared else list(asked)
        if listed and self._is_shared:
            from delpasp.remote.workers import connect

            workers = self._stack.enter_context(connect(self._jobs, self._scheduler, recipe))
            found = workers.share(agent, listed, self._timeout)
        else:
            found = replies(agent, listed or asked, self._timeout)
        progress = self.printer.progress = Progress(len(listed) if listed else None)
        for done, reply in enumerate(found, 1):
            self.printer.print(reply)
            if progress.is_on:
                progress.show(done)

    def run_folder(self, folder: str, queries: Sequence[Lit | None]) -> None:
        paths = sorted(
            os.path.join(parent, name)
            for parent, _, names in os.walk(folder)
            for name in names
            if name.endswith(".delp")
        )
        if not paths:
            raise DataError(f"there is no .delp file in {printable(folder)}")
        if self._is_shared:
            from delpasp.remote.workers import WholeProgram, connect

            workers = self._stack.enter_context(connect(self._jobs, self._scheduler, None))
            found = workers.run(WholeProgram(recipe, queries, self._timeout) for recipe in self._recipes(paths))
        else:
            found = (program_replies(recipe, queries, self._timeout) for recipe in self._recipes(paths))
        progress = self.printer.progress = Progress(len(paths))
        for done, (path, some) in enumerate(zip(paths, found, strict=True), 1):
            for reply in some:
                self.printer.print(reply, path)
            if progress.is_on:
                progress.show(done)

    def _recipes(self, paths: list[str]) -> Iterator[Recipe | DelpError]:
        for path in paths:
            try:
                yield self._recipe(path)
            except DataError as error:
                yield error

    def report(self) -> None:
        times = {
            "loading": self._loaded - self._started,
            "answering": time.perf_counter() - self._loaded,
            "  of that, in clingo": stats.seconds["clingo"],
        }
        counts = {"results": self.printer.count} | {name: stats.counts[name] for name in stats.COUNTED}
        lines = [f"{name:<22}{value:>10.3f} s" for name, value in times.items()]
        click.echo("\n".join([*lines, *(f"{name:<22}{value:>10,}" for name, value in counts.items())]), err=True)
