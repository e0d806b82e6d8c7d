"""The same queries to each program of a folder. One that cannot be loaded is reported, and the rest go on."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from delpasp.agent import Agent
from delpasp.batch.answering import Batch, joined, well_typed
from delpasp.batch.lines import Printout
from delpasp.errors import DelpError
from delpasp.knowledge.includes import Origin
from delpasp.language.terms import Lit
from delpasp.limits import check_time

if TYPE_CHECKING:
    from delpasp.batch.sharing import Workers

Entry = tuple[str, Origin | Agent | DelpError]
"""A program's path, and as much of its loading as needs this machine's files."""

_NAMES_A_FILE = r"#\s*(include|table)"


class Builder(Protocol):
    """The part of the command line's `Loader` that a folder needs."""

    def origin(self, path: str, /) -> Origin: ...

    def build(self, origin: Origin, /) -> Agent: ...


class FolderJob(NamedTuple):
    """All that is the same for each program, which goes to each worker once."""

    builder: Builder
    queries: Sequence[Lit | None]
    batch: Batch

    def printouts(self, paths: Iterable[str], workers: Workers) -> Iterator[Iterable[Printout]]:
        """Those of each program in turn."""
        return workers.map(FolderJob._gathered if workers.submit else FolderJob._answered, map(self._entry, paths))

    def _entry(self, path: str) -> Entry:
        """Workers do the loading, but a cluster's have no files, so a program that may name some is built here."""
        try:
            origin = self.builder.origin(path)
            return path, self.builder.build(origin) if re.search(_NAMES_A_FILE, origin.source.text) else origin
        except DelpError as error:
            check_time()
            return path, error

    def _answered(self, entry: Entry) -> Iterable[Printout]:
        path, program = entry
        batch = Batch(self.batch.timeout, self.batch.style._replace(program=path))
        try:
            if isinstance(program, DelpError):
                raise program
            agent = self.builder.build(program) if isinstance(program, Origin) else program
            queries = list(well_typed(agent, self.queries))
        except DelpError as error:
            check_time()
            yield batch.style.failure(None, None, error)
        else:
            yield from (Printout(problem=notice) for notice in agent.warnings)
            yield from batch.answered(agent, batch.listed(agent, queries))

    def _gathered(self, entry: Entry) -> Iterable[Printout]:
        return joined(self._answered(entry))
