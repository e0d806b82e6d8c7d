"""The options that commands share, and the agent that they describe."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import click

from delpasp.agent import Agent
from delpasp.cli import LIMIT
from delpasp.errors import Notice
from delpasp.grounding.assembly import Functions
from delpasp.knowledge.includes import Origin
from delpasp.language.directives import CRITERIA
from delpasp.language.source import Source
from delpasp.limits import time_limit
from delpasp.loading import Examination, LoadOptions

F = TypeVar("F", bound=Callable[..., Any])

SECONDS = click.FloatRange(min=0, min_open=True, max=1e9)
STANDARD_INPUT = "/dev/stdin"
"""After `< FILE` this leads to that file, which is then an input like any other."""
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


def _functions(_: click.Context, __: click.Parameter, files: tuple[str, ...]) -> Functions:
    functions: dict[str, Callable[..., Any]] = {}
    for file in dict.fromkeys(files):
        from delpasp.knowledge.function_files import functions_in

        found = functions_in(file)
        for name in sorted(found.keys() & functions.keys()):
            raise click.BadParameter(f"two files define {name}; rename one, or start its name with an underscore")
        functions |= found
    return functions


def facts_option(flag: str, whose: str = "") -> Callable[[F], F]:
    text = f"Load facts{whose} from NAME=FILE.csv[:COLUMN,...] or NAME=FILE.db:TABLE. May be repeated."
    return click.option(flag, multiple=True, metavar="NAME=FILE", callback=_tables, help=text)


def program_options(command: F) -> F:
    """Add the options that `Loader` takes."""
    criteria = f"Compare arguments by these, in order: {', '.join(CRITERIA)}."
    functions = "Run this Python file, and let the rules call its functions."
    for option in (
        click.option("--encoding", metavar="NAME", help="The encoding of the files.  [default: UTF-8]"),
        click.option("--no-header", is_flag=True, help="CSV files have no header row."),
        click.option("--functions", multiple=True, metavar="FILE.py", callback=_functions, help=functions),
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
    """The options of `program_options`, and the agents that they give. It can be pickled."""

    criterion: list[str] | None
    facts: Sequence[tuple[str, Any]]
    no_header: bool
    encoding: str | None
    functions: Functions = {}  # noqa: RUF012
    read: dict[Any, Any] | None = None

    def origin(self, path: str) -> Origin:
        """A file, a bundled example, or for `-` standard input."""
        return Origin.read(locate(path), self.encoding, "<stdin>" if path == "-" else path)

    def source(self, path: str) -> Source:
        return self.origin(path).source

    def build(self, program: str | Source | Origin | None) -> Agent:
        """With no program, the agent has only the tables. A bare `Source` may name no other file."""
        if isinstance(program, str):
            program = self.origin(program)
        program = program or Source("", "<prompt>", self.encoding)
        return self._options.agent(Origin(program) if isinstance(program, Source) else program)

    def agent(self, path: str) -> Agent:
        """The same, and its warnings are printed."""
        agent = self.build(path)
        warn(agent.warnings)
        if path == "-" and os.path.isfile(STANDARD_INPUT):
            return agent.with_program(agent.program.with_files([STANDARD_INPUT]))
        return agent

    def examine(self, path: str) -> Examination:
        """Raises DataError only if the file itself cannot be read."""
        return self._options.examine(self.origin(path))

    def with_facts(self, facts: Sequence[tuple[str, str]] = ()) -> Loader:
        """For another agent, such as the expert."""
        return self._replace(facts=facts)

    def sharing_tables(self) -> Loader:
        """For a few programs, which then read a table that they share only once."""
        return self._replace(read={})

    def with_tables_read(self) -> Loader:
        """For many programs, which may go to another machine. The warnings about the tables are printed now."""
        if not self.facts:
            return self
        options, notices = self._options.with_tables_read()
        warn(notices)
        return self._replace(facts=options.facts, read=options.read)

    @property
    def _options(self) -> LoadOptions:
        return LoadOptions(self.criterion, self.facts, self.functions, not self.no_header, self.encoding, self.read)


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
