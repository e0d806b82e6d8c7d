"""The options that spread a command's work over processes or a cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from delpasp.errors import Notice

if TYPE_CHECKING:
    from delpasp.batch.sharing import Workers

F = TypeVar("F", bound=Callable[..., Any])


def _not_both(context: click.Context, option: click.Parameter, value: object) -> object:
    given = context.params | {option.name: value}
    if isinstance(given.get("scheduler"), str) and isinstance(jobs := given.get("jobs"), int) and jobs > 1:
        raise click.UsageError("give --jobs or --scheduler, but not both; a cluster uses all of its workers")
    return value


def sharing_options(command: F) -> F:
    """Add `jobs` and `scheduler`, which are for `started_workers`."""
    cluster, jobs = "Work on the Dask cluster that has this scheduler.", "Work in so many processes."
    command = click.option("--scheduler", metavar="ADDRESS", callback=_not_both, help=cluster)(command)
    number = click.IntRange(1, 1024)
    return click.option("--jobs", "-j", type=number, default=1, metavar="N", callback=_not_both, help=jobs)(command)


@contextmanager
def started_workers(shared: object, jobs: int, scheduler: str | None) -> Iterator[Workers]:
    from delpasp.batch.sharing import workers

    with workers(shared, jobs, scheduler) as started:
        if not started.size:
            click.echo(str(Notice("the cluster has no workers yet; waiting for one")), err=True)
        yield started
