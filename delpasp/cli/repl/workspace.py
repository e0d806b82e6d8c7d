"""What the prompt works on: an agent, the file that it came from, and its earlier versions."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable

from delpasp.agent import Agent
from delpasp.cli.options import Loader, locate, warn
from delpasp.errors import DataError, ProgramError, printable
from delpasp.knowledge.outputs import check_output, is_stream, same_file, write_outputs
from delpasp.knowledge.program import Program

_UNDOABLE = 1000
"""Versions of a program share nearly everything, so this many cost little."""


class Workspace:
    def __init__(self, loader: Loader, path: str | None) -> None:
        self.loader = loader
        self._inputs: set[str] = set()
        """The experts, tables and included files that this prompt has read, which `save` may not replace."""
        self.load(path)

    def load(self, path: str | None) -> None:
        """Start again from a file, or from nothing but the tables. A failure changes nothing."""
        agent = self.loader.build(None if path is None else file_name(path))
        self.agent, self.path, self._saved = agent, path, agent.program
        self._earlier: deque[Program] = deque(maxlen=_UNDOABLE)
        self._inputs.update(file for file in agent.program.files if file != agent.program.text.main.path)
        warn(agent.warnings)

    def expert(self, path: str) -> Agent:
        expert = self.loader.with_facts().agent(file_name(path))
        self._inputs.update(expert.program.files)
        return expert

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

    def save(self, path: str | None, may_replace: Callable[[str, bool], bool]) -> str | None:
        """Save in this file, or else the program's own. Gives its name, or None if `may_replace` said no.

        That is asked about a file which holds anything but what was last loaded or saved. It is told if that is an
        edit of the program's own file.
        """
        path = path or self.path
        if path is None:
            raise DataError("this program has no file yet; name one, as in save mine.delp")
        if locate(file_name(path)) != path:
            raise DataError(f"{printable(path)} is a bundled example; name a file, as in save mine.delp")
        output = self.agent.output(path, inputs=self._inputs)
        check_output(path, output.inputs)
        if not is_stream(path) and os.path.exists(path) and not self.agent.has_seen(path):
            is_own = any(same_file(path, own) for own in (self.path, self.agent.program.text.main.path) if own)
            if not may_replace(path, is_own):
                return None
            output = output._replace(check=None)
        write_outputs(output)
        if not is_stream(path):
            self.path, self._saved = path, self.agent.program
        return path


def file_name(path: str) -> str:
    if path == "-":
        raise DataError("standard input holds the commands; name a file in place of -")
    if not path or "\0" in path:
        raise DataError(f"`{printable(path)}` is not the name of a file")
    return path
