"""What the prompt works on: an agent, the file that it came from, and its earlier versions."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable

from delpasp.agent import Agent
from delpasp.cli.options import Loader, locate, warn
from delpasp.errors import DataError, ProgramError, printable
from delpasp.knowledge.program import Program
from delpasp.language.source import Source
from delpasp.loading import build

_UNDOABLE = 1000


class Workspace:
    def __init__(self, loader: Loader, path: str | None) -> None:
        self.loader = loader
        self.load(path)

    def load(self, path: str | None) -> None:
        """Start again from a file, or from nothing but the tables. A failure changes nothing."""
        stamp = None if path is None else _stamp(file_name(path))
        source = Source("", "<prompt>", self.loader.encoding) if path is None else self.loader.source(path)
        agent = build(source, self.loader.criterion, self.loader.tables())
        self.agent, self.path, self._saved, self._stamp = agent, path, agent.program, stamp
        self._earlier: deque[Program] = deque(maxlen=_UNDOABLE)
        warn(agent.warnings)

    @property
    def is_saved(self) -> bool:
        return self.agent.program is self._saved

    def change(self, edit: Callable[[Agent], None]) -> bool:
        """Whether the edit, which works in place so as to keep what the agent has worked out, made a difference."""
        before = self.agent.program
        try:
            edit(self.agent)
        finally:
            self._remember(before)
        return self.agent.program is not before

    def become(self, agent: Agent) -> None:
        before, self.agent = self.agent.program, agent
        self._remember(before)

    def _remember(self, before: Program) -> None:
        if self.agent.program is not before:
            self._earlier.append(before)

    def undo(self) -> None:
        if not self._earlier:
            raise ProgramError("there is no change to undo")
        self.agent = self.agent.with_program(self._earlier.pop())

    def recover(self) -> None:
        """Drop whatever the agent was working out when it was stopped."""
        self.agent = self.agent.copy()

    def target(self, path: str | None) -> str:
        """The file to save in: this one, or else the program's own."""
        path = path or self.path
        if path is None:
            raise DataError("this program has no file yet; name one, as in save mine.delp")
        if locate(file_name(path)) != path:
            raise DataError(f"{printable(path)} is a bundled example; name a file, as in save mine.delp")
        tables = (name for _, location in self.loader.facts for name in (location, location.rsplit(":", 1)[0]))
        if os.path.realpath(path) in map(os.path.realpath, tables):
            raise DataError(f"{printable(path)} is a table of this program; choose another file")
        return path

    def would_overwrite(self, path: str) -> bool:
        """Whether the file holds anything but what was last loaded or saved."""
        return os.path.isfile(path) and _stamp(path) != self._stamp

    def save(self, path: str) -> None:
        self.agent.save(path)
        self.path, self._saved, self._stamp = path, self.agent.program, _stamp(path)


def file_name(path: str) -> str:
    if path == "-":
        raise DataError("standard input holds the commands; name a file in place of -")
    if not path or "\0" in path:
        raise DataError(f"`{printable(path)}` is not the name of a file")
    return path


def _stamp(path: str) -> tuple[str, int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return os.path.realpath(path), status.st_mtime_ns, status.st_size
