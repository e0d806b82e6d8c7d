"""Where the prompt's lines come from: a terminal, with editing, history and completion, or else a pipe."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from delpasp.knowledge.program import Program

PROMPT = "delpasp> "


class Keyboard:
    """`program` gives the program as it stands, whose predicates Tab completes."""

    def __init__(self, program: Callable[[], Program]) -> None:
        self.is_terminal = sys.stdin is not None and sys.stdin.isatty()
        self._pasted: deque[str] = deque()
        self._read_command = self._read_answer = self._read_plainly
        if sys.stdin is not None:
            sys.stdin.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
        if self.is_terminal and sys.stdout.isatty():
            from prompt_toolkit.shortcuts import CompleteStyle, PromptSession

            from delpasp.cli.repl.completion import TabCompleter
            from delpasp.cli.repl.history import PrivateHistory

            self._read_answer = PromptSession[str]().prompt
            self._read_command = PromptSession[str](
                history=PrivateHistory(),
                completer=TabCompleter(program),
                complete_style=CompleteStyle.READLINE_LIKE,
                enable_suspend=True,
            ).prompt

    def command(self) -> str | None:
        """The next line, or None at the end of input. Text that is pasted may hold several."""
        try:
            if not self._pasted:
                self._pasted += self._read_command(PROMPT).removeprefix("\ufeff").split("\n")
        except EOFError:
            return None
        return self._pasted.popleft()

    def drop_pasted(self) -> None:
        self._pasted.clear()

    def confirm(self, question: str, at_end: bool) -> bool:
        """A script means what it says, and is not asked. `at_end` is the answer if the input ends."""
        try:
            return not self.is_terminal or self._read_answer(f"{question} [y/N] ").strip().lower() in ("y", "yes")
        except EOFError:
            return at_end

    def _read_plainly(self, prompt: str, /) -> str:
        """Only a terminal is prompted, and never through a redirected standard output."""
        if sys.stdin is None:
            raise EOFError
        if self.is_terminal:
            click.echo(prompt, nl=False, err=True)
        return input()
