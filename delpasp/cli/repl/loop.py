"""The prompt's loop, which only `quit` and the end of input can end."""

from __future__ import annotations

import signal
import threading
import traceback
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

import click

from delpasp import __version__
from delpasp.cli.options import Loader
from delpasp.cli.repl.commands import Commands
from delpasp.cli.repl.keyboard import Keyboard
from delpasp.cli.repl.workspace import Workspace
from delpasp.errors import DelpError, printable
from delpasp.limits import time_limit


def converse(loader: Loader, learning: dict[str, Any], path: str | None, timeout: float | None) -> None:
    with time_limit(timeout):
        workspace = Workspace(loader, path)
    keyboard = Keyboard(lambda: workspace.agent.program)
    commands = Commands(workspace, keyboard, learning)
    if keyboard.is_terminal:
        click.echo(f"delpasp {__version__}. Type a literal to ask about it, help for the commands, or quit.", err=True)
    while not commands.has_quit:
        with suppress(KeyboardInterrupt):  # A second Ctrl-C, while the first is being reported.
            _turn(keyboard, commands, timeout)


def _turn(keyboard: Keyboard, commands: Commands, timeout: float | None) -> None:
    try:
        line = keyboard.command()
        _run(commands, "quit" if line is None else line, timeout)
    except KeyboardInterrupt:
        keyboard.drop_pasted()
        commands.workspace.recover()
        click.echo("\ninterrupted", err=True)


def _run(commands: Commands, line: str, timeout: float | None) -> None:
    try:
        with _whole_imports():
            commands.run(line, timeout)
    except BrokenPipeError:
        raise
    except Exception as error:
        if not isinstance(error, DelpError):
            commands.workspace.recover()
        click.echo(f"error: {_message(error)}", err=True)


@contextmanager
def _whole_imports() -> Iterator[None]:
    """Ctrl-C waits for an import to end. A library that is stopped halfway through its own would stay broken."""
    retries: list[threading.Timer] = []

    def interrupt(_: int, frame: FrameType | None) -> None:
        if not any(one.f_code.co_name == "_find_and_load" for one, _ in traceback.walk_stack(frame)):
            raise KeyboardInterrupt
        retries.append(threading.Timer(0.05, interrupt_main))
        retries[-1].start()

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        for retry in retries:
            retry.cancel()
        signal.signal(signal.SIGINT, usual)


def _message(error: Exception) -> str:
    """Even a fault in delpasp is only reported, since ending would lose the user's changes."""
    if isinstance(error, DelpError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    return printable(str(error) if isinstance(error, OSError) else f"delpasp failed unexpectedly, with {error!r}")
