"""The options that commands share, and the agent that they describe."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click

from delpasp.agent import Agent
from delpasp.cli import LIMIT
from delpasp.errors import Notice
from delpasp.language.directives import CRITERIA
from delpasp.language.source import Source
from delpasp.limits import time_limit
from delpasp.loading import build, read_tables

if TYPE_CHECKING:
    from delpasp.tables.reading import Loaded

F = TypeVar("F", bound=Callable[..., Any])

SECONDS = click.FloatRange(min=0, min_open=True, max=1e9)
EXAMPLE = "example:"
"""`example:birds` stands for a bundled program wherever a file is expected."""


def _tables(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[tuple[str, str]]:
    pairs = [value.partition("=")[::2] for value in values]
    if not all(name and location for name, location in pairs):
        raise click.BadParameter("write it as NAME=FILE, such as owns=holdings.csv or debtor=books.db:debtors")
    return [(name, locate(os.path.expanduser(location))) for name, location in pairs]


def _criteria(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    names = ",".join(values).replace(",", " ").split()
    for name in names:
        if name not in CRITERIA:
            raise click.BadParameter(f"there is no criterion {name!r}; choose from {', '.join(CRITERIA)}")
    return names or None


def facts_option(flag: str, whose: str = "") -> Callable[[F], F]:
    text = f"Load facts{whose} from NAME=FILE.csv[:COLUMN,...] or NAME=FILE.db:TABLE. May be repeated."
    return click.option(flag, multiple=True, metavar="NAME=FILE", callback=_tables, help=text)


def program_options(command: F) -> F:
    """Add the options that `Loader` takes."""
    criteria = f"Compare arguments by these, in order: {', '.join(CRITERIA)}."
    for option in (
        click.option("--encoding", metavar="NAME", help="The encoding of the files.  [default: UTF-8]"),
        click.option("--no-header", is_flag=True, help="CSV files have no header row."),
        facts_option("--facts"),
        click.option("--criterion", multiple=True, metavar="NAME,...", callback=_criteria, help=criteria),
    ):
        command = option(command)
    return command


timeout_option = click.option(
    "--timeout", type=SECONDS, metavar="SECONDS", help="Give up after this long, with status 3."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def locate(path: str) -> str:
    if path.startswith(EXAMPLE) and not os.path.exists(path):
        from delpasp.examples import path_of

        name, colon, columns = path.removeprefix(EXAMPLE).partition(":")
        return path_of(name) + colon + columns
    return path


class Loader(NamedTuple):
    criterion: list[str] | None
    facts: list[tuple[str, str]]
    no_header: bool
    encoding: str | None

    def source(self, path: str) -> Source:
        """A file, a bundled example, or for `-` standard input."""
        return Source.read(locate(path), self.encoding, "<stdin>" if path == "-" else path)

    def tables(self) -> list[Loaded]:
        return read_tables(self.facts, not self.no_header, self.encoding)

    def agent(self, path: str) -> Agent:
        agent = build(self.source(path), self.criterion, self.tables())
        warn(agent.warnings)
        return agent


def refuse_to_overwrite(option: str, target: str | None, inputs: Iterable[str | None], unless: str = "") -> None:
    """An output may not be one of the inputs, where a table's location may end in its columns."""
    if target in (None, "-") or os.path.realpath(target or "") == os.path.realpath(unless):
        return
    parts = (name.split(":") for name in inputs if name)
    paths = {os.path.realpath(":".join(some[:end])) for some in parts for end in range(1, len(some) + 1)}
    if os.path.realpath(target or "") in paths:
        raise click.UsageError(f"{option} would overwrite {target}, which the command reads; choose another file")


def warn(notices: Iterable[Notice]) -> None:
    for notice in notices:
        click.echo(str(notice), err=True)


def print_json(value: object) -> None:
    import json

    sys.stdout.write(json.dumps(value) + "\n")


@contextmanager
def bounded(seconds: float | None) -> Iterator[None]:
    """The command's time limit. If something that cannot be interrupted outlasts it, the process ends anyway."""
    if seconds is None:
        yield
        return
    import threading

    def give_up() -> None:
        os.write(2, f"error: the time limit of {seconds:g} s was reached\n".encode())
        os._exit(LIMIT)

    watchdog = threading.Timer(seconds + 0.7, give_up)
    watchdog.daemon = True
    watchdog.start()
    try:
        with time_limit(seconds):
            yield
    finally:
        watchdog.cancel()
