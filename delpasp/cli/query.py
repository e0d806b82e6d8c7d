from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from delpasp import stats
from delpasp.batch.batch import Recipe, Reply, program_replies, questions, replies
from delpasp.cli import status_of
from delpasp.cli.options import SECONDS, Loader, bounded, json_option, program_options, timeout_option, warn
from delpasp.cli.output import Output
from delpasp.cli.progress import Progress
from delpasp.cli.terminal import paint
from delpasp.errors import DataError, DelpError, Notice, TimeLimitError, printable
from delpasp.language.reader import read_queries, read_query
from delpasp.language.source import Source, open_text, program_files
from delpasp.language.terms import Lit

if TYPE_CHECKING:
    from delpasp.agent import Agent
    from delpasp.batch.workers import Workers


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
    if any(literal.endswith(".delp") for literal in literals):
        raise click.UsageError("query takes one program; to ask several, give the folder that holds them")
    if program == listing == "-":
        raise click.UsageError("standard input can hold the program or the queries, but not both")
    if scheduler is not None and jobs > 1:
        raise click.UsageError("give --jobs or --scheduler, but not both; a cluster uses all of its workers")
    loader = Loader(**options)
    with bounded(timeout), ExitStack() as stack:
        printer = _Printer(as_json, is_dialogue=listing == "-" and jobs == 1 and not scheduler)
        batch = _Batch(stack, loader, query_timeout, jobs, scheduler, printer)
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
            printer.progress.clear()
            printer.output.close()
            if show_stats:
                batch.report()
    click.get_current_context().exit(printer.status)


class _Printer:
    def __init__(self, as_json: bool, is_dialogue: bool) -> None:
        self.status = 0
        self.count = 0
        self.progress = Progress(None, "")
        self._on_terminal = sys.stdout.isatty()
        self.output = Output(at_once=is_dialogue or self._on_terminal)
        self._line = _json_line() if as_json else self._text_line

    def print(self, reply: Reply, program: str | None = None) -> None:
        problem = reply.problem
        if self._on_terminal or problem:
            self.progress.clear()
        if isinstance(problem, Notice):
            self.output.flush()
            warn([problem])
            return
        self.count += 1
        self.output.write(self._line(reply, problem, program))
        if problem:
            self.status = min(self.status or 9, status_of(problem))
            if not reply.query:
                self.output.flush()
                click.echo(f"error: {problem}", err=True)

    def _text_line(self, reply: Reply, error: DelpError | None, program: str | None) -> str:
        if not reply.query:
            return ""
        word = (reply.answer or _error_fields(error)["error"]).upper()
        word = paint(word) if self._on_terminal else word
        return f"{printable(program)}: {reply.query}: {word}\n" if program else f"{reply.query}: {word}\n"


def _json_line() -> Callable[[Reply, DelpError | None, str | None], str]:
    from json import dumps

    def line(reply: Reply, error: DelpError | None, program: str | None) -> str:
        fields = {"query": reply.query, "answer": reply.answer, "seconds": round(reply.seconds, 6)}
        if program or error:
            fields = ({"program": program} if program else {}) | fields | _error_fields(error)
        return dumps(fields) + "\n"

    return line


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
        self._stack, self._loader, self._timeout, self._printer = stack, loader, timeout, printer
        self._jobs, self._scheduler = jobs, scheduler
        self._is_shared = jobs > 1 or scheduler is not None
        self._tables = loader.tables()
        warn(notice for table in self._tables for notice in table.notices)
        self._tables = [table._replace(notices=[]) for table in self._tables]

    def _workers(self, recipe: Recipe, agent: Agent | None = None) -> Workers:
        from delpasp.batch.tasks import Shipment

        shipment = Shipment(recipe, agent)
        if self._scheduler is None:
            from delpasp.batch.processes import processes

            return self._stack.enter_context(processes(self._jobs, shipment))
        from delpasp.batch.cluster import cluster

        workers = self._stack.enter_context(cluster(self._scheduler, shipment))
        if not workers.size:
            warn([Notice("the cluster has no workers yet; waiting for one")])
        return workers

    def run_program(self, path: str, queries: Iterable[Lit | None], is_streamed: bool) -> None:
        recipe = Recipe(self._loader.source(path), self._loader.criterion, self._tables)
        agent = recipe.agent()
        warn(agent.warnings)
        self._loaded = time.perf_counter()
        asked = questions(agent, queries, self._timeout)
        if self._is_shared:
            total, found = self._workers(recipe, agent).share(asked, self._timeout)
        elif is_streamed:
            total, found = 0, replies(agent, asked, self._timeout)
        else:
            listed = list(asked)
            total, found = len(listed), replies(agent, listed, self._timeout)
        progress = self._printer.progress = Progress(total, "queries")
        for done, reply in enumerate(found, 1):
            self._printer.print(reply)
            progress.advance()

    def run_folder(self, folder: str, queries: Sequence[Lit | None]) -> None:
        paths = program_files(folder)
        recipe, sources = Recipe(Source(""), self._loader.criterion, self._tables), map(self._source, paths)
        if self._is_shared:
            found = self._workers(recipe).share_programs(sources, queries, self._timeout)
        else:
            found = (program_replies(recipe, source, queries, self._timeout) for source in sources)
        progress = self._printer.progress = Progress(len(paths), "programs")
        for done, (path, some) in enumerate(zip(paths, found, strict=True), 1):
            for reply in some:
                self._printer.print(reply, path)
            progress.advance()

    def _source(self, path: str) -> Source | DelpError:
        try:
            return self._loader.source(path)
        except DataError as error:
            return error

    def report(self) -> None:
        times = {
            "loading": self._loaded - self._started,
            "answering": time.perf_counter() - self._loaded,
            "  of that, in clingo": stats.seconds["clingo"],
        }
        counts = {"results": self._printer.count} | {name: stats.counts[name] for name in stats.COUNTED}
        lines = [f"{name:<22}{value:>10.3f} s" for name, value in times.items()]
        click.echo("\n".join([*lines, *(f"{name:<22}{value:>10,}" for name, value in counts.items())]), err=True)
