from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import click

from delpasp.agent import Agent
from delpasp.cli import status_of
from delpasp.cli.options import SECONDS, Loader, program_options
from delpasp.cli.progress import Progress
from delpasp.cli.sharing import sharing_options, started_workers
from delpasp.knowledge.outputs import check_output
from delpasp.language.terms import Lit
from delpasp.queries import as_literal

if TYPE_CHECKING:
    from delpasp.decisions import Decisions

F = TypeVar("F", bound=Callable[..., Any])

_SHARES_PER_WORKER = 4
"""A worker holds one share of the cases at a time. Each share codes the tables anew, so they should be few."""


def deciding_options(command: F) -> F:
    """Add what `decide` and `diff` both take after their policies."""
    cases = "The cases: each instance of this that holds, such as 'booked(C, _)'.  [default: those that query lists]"
    output = "Write to this .csv, .tsv, .parquet, .xlsx or .jsonl file.  [default: CSV on standard output]"
    for option in (
        sharing_options,
        click.option("--timeout", type=SECONDS, metavar="SECONDS", help="Give up on a case after this long."),
        program_options,
        click.option("--quiet", "-q", is_flag=True, help="Print no summary."),
        click.option("--output", "-o", default="-", metavar="FILE", help=output),
        click.option("--for", "cases", metavar="LITERAL", help=cases),
        click.argument("literal"),
    ):
        command = option(command)
    return command


@click.command()
@click.argument("policy")
@deciding_options
def decide(policy: str, **options: Any) -> None:
    """Decide LITERAL for every case, and write a table with each answer and its reason.

    The summary on standard error starts with the ties that an author should settle. A case that fails has the answer
    `error`, and the status is then 1, or 3 if only limits were reached.
    """
    write_decisions([policy], **options)


def write_decisions(
    policies: Sequence[str],
    literal: str,
    cases: str | None,
    output: str,
    quiet: bool,
    timeout: float | None,
    jobs: int,
    scheduler: str | None,
    **options: Any,
) -> None:
    from delpasp.decisions import Decisions
    from delpasp.decisions.formats import writer_for

    question, loader = (as_literal(literal), None if cases is None else as_literal(cases), timeout), Loader(**options)
    writer_for(output)
    agents = list(map((loader.sharing_tables() if len(policies) > 1 else loader).agent, policies))
    check_output(output, [file for agent in agents for file in agent.program.files])
    with started_workers(agents, jobs, scheduler) as workers, Progress(None, "cases") as progress:

        def report(done: int, total: int) -> None:
            progress.total = total
            progress.advance(done - progress.done)

        if jobs == 1 and scheduler is None:
            decisions = _share(*question, agents, (0, 1), report)
        else:
            count, parts = _SHARES_PER_WORKER * max(1, workers.size), []
            for part in workers.map(partial(_share, *question), [(number, count) for number in range(count)]):
                parts.append(part)
                done = progress.done + part.summary.cases
                report(done, done * count // len(parts))
            decisions = Decisions.joined(parts)
    decisions.save(output)
    if not quiet:
        click.echo(decisions.summary, err=True)
    statuses = [status_of(group.failure("")) for group in decisions.summary.groups if group.failure]
    click.get_current_context().exit(min(statuses, default=0))


def _share(
    literal: Lit,
    cases: Lit | None,
    timeout: float | None,
    agents: Sequence[Agent],
    share: tuple[int, int],
    progress: Callable[[int, int], None] | None = None,
) -> Decisions:
    from delpasp import decisions

    first, *others = ((agent.program, agent.criteria) for agent in agents)
    if others:
        return decisions.diff(first, others[0], literal, cases, timeout=timeout, progress=progress, share=share)
    return decisions.decide(*first, literal, cases, timeout=timeout, progress=progress, share=share)
