"""Lines from a terminal, with editing, history and completion, or else from a pipe."""

from __future__ import annotations

import sys
from collections.abc import Callable

import click

from delpasp.cli.prompt_completion import DELIMITERS
from delpasp.cli.prompt_history import History

PROMPT = "delpasp> "


class Input:
    def __init__(self, complete: Callable[[str], list[str]]) -> None:
        self.is_terminal = sys.stdin is not None and sys.stdin.isatty()
        if sys.stdin is not None:
            sys.stdin.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
        self._editor: _Editor | None = None
        if self.is_terminal and sys.stdout.isatty():
            try:
                self._editor = _Editor(complete)
            except ImportError:
                click.echo("warning: this Python has no readline, so there is no history or completion", err=True)

    def read(self) -> str | None:
        """The next command, or None at the end of input."""
        line = self._line(PROMPT)
        if line and self._editor:
            self._editor.remember(line)
        return line and line.removeprefix("\ufeff")

    def confirm(self, question: str, at_end: bool) -> bool:
        """A script means what it says, and is not asked. `at_end` is the answer if the input ends."""
        if not self.is_terminal:
            return True
        answer = self._line(f"{question} [y/N] ")
        return at_end if answer is None else answer.strip().lower() in ("y", "yes")

    def _line(self, prompt: str) -> str | None:
        """Only a terminal is prompted, and never through a redirected standard output."""
        if sys.stdin is None:
            return None
        if self.is_terminal and not self._editor:
            click.echo(prompt, nl=False, err=True)
        try:
            return input(prompt if self._editor else "")
        except EOFError:
            click.echo(err=True, nl=self.is_terminal)
            return None


class _Editor:
    """Sets up readline, which `input` then uses."""

    def __init__(self, complete: Callable[[str], list[str]]) -> None:
        import readline

        self._readline, self._complete, self._history = readline, complete, History()
        self._matches: list[str] = []
        for line in self._history.read():
            readline.add_history(line)
        readline.set_auto_history(False)
        readline.set_completer_delims(DELIMITERS)
        readline.set_completer(self._match)
        readline.parse_and_bind("bind ^I rl_complete" if "libedit" in (readline.__doc__ or "") else "tab: complete")

    def _match(self, _: str, number: int) -> str | None:
        if number == 0:
            self._matches = self._complete(self._readline.get_line_buffer()[: self._readline.get_endidx()])
        return self._matches[number] if number < len(self._matches) else None

    def remember(self, line: str) -> None:
        if self._history.add(line):
            self._readline.add_history(line)
