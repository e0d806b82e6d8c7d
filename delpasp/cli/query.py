"""`delpasp query`: answers, for one literal or a million, from one program or a folder of them."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import Any

import click

from delpasp.batch.answering import Batch, Queries, well_typed
from delpasp.batch.lines import Printout, Style
from delpasp.cli.options import SECONDS, Loader, bounded, json_option, program_options, timeout_option
from delpasp.cli.printer import Printer
from delpasp.cli.sharing import sharing_options, started_workers
from delpasp.errors import DelpError
from delpasp.language.reader import read_queries, read_query
from delpasp.language.source import open_text, program_files


@click.command()
@click.argument("program")
@click.argument("literals", nargs=-1, metavar="[LITERAL]...")
@click.option("--all", "everything", is_flag=True, help="Answer every atom that has an argument for or against it.")
@click.option("--from", "listing", metavar="FILE", help="Read queries, one a line; - is standard input.")
@json_option
@program_options
@timeout_option
@click.option("--query-timeout", type=SECONDS, metavar="SECONDS", help="Mark a query that takes longer, and go on.")
@sharing_options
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
    loader = Loader(**options)
    batch = Batch(query_timeout, _style(as_json))
    is_shared = jobs > 1 or scheduler is not None
    is_dialogue = listing == "-" and not is_shared
    with bounded(timeout), ExitStack() as stack:
        queries: Queries = [*map(read_query, literals), *[None] * everything]
        if listing:
            name = "<stdin>" if listing == "-" else listing
            queries = chain(queries, read_queries(stack.enter_context(open_text(listing, loader.encoding)), name))
        printer = stack.enter_context(Printer(at_once=is_dialogue, show_stats=show_stats))
        if os.path.isdir(program):
            from delpasp.batch.folders import FolderJob

            job, paths = FolderJob(loader.with_tables_read(), list(queries), batch), program_files(program)
            workers = stack.enter_context(started_workers(job, jobs, scheduler))
            printer.print_programs(job.printouts(paths, workers), len(paths))
        elif is_dialogue:
            agent = loader.agent(program)
            each = (batch.listed(agent, [one]) for one in well_typed(agent, queries))
            printer.print_queries(batch.answered(agent, chain.from_iterable(each)), None)
        else:
            agent = loader.agent(program)
            printer.start_answering()
            listed = batch.listed(agent, well_typed(agent, queries))
            printouts: Iterable[Printout] = batch.answered(agent, listed)
            if is_shared and not all(isinstance(one, Printout) for one in listed):
                printouts = batch.shared(stack.enter_context(started_workers(agent, jobs, scheduler)), listed)
            if len(listed) == 1 and not (listing or query_timeout):
                printouts = map(_unless_failed, printouts)
            printer.print_queries(printouts, sum(one.queries if isinstance(one, Printout) else 1 for one in listed))
    click.get_current_context().exit(printer.status)


def _style(as_json: bool) -> Style:
    if not sys.stdout.isatty():
        return Style(as_json)
    from delpasp.cli.terminal import paint

    return Style(as_json, paint)


def _unless_failed(printout: Printout) -> Printout:
    """A query on its own is no batch, so its failure is the command's."""
    if isinstance(printout.problem, DelpError):
        raise printout.problem
    return printout
