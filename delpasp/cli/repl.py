"""The prompt's loop, which only `quit` and the end of input can end."""

from __future__ import annotations

import signal
import threading
import traceback
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import TYPE_CHECKING, Any

import click

from delpasp import __version__
from delpasp.cli.options import SECONDS, Loader, program_options
from delpasp.errors import DelpError, printable
from delpasp.limits import time_limit

if TYPE_CHECKING:
    from delpasp.cli.prompt_commands import Commands
    from delpasp.cli.prompt_input import Input


@click.command()
@click.argument("program", required=False)
@program_options
@click.option("--timeout", type=SECONDS, metavar="SECONDS", help="Give up on a command that takes longer, and go on.")
def repl(program: str | None, timeout: float | None, **options: Any) -> None:
    """Ask, change and explain a program at a prompt.

    The options apply to PROGRAM and to each program that is loaded later.
    """
    from delpasp.cli.prompt_commands import Commands
    from delpasp.cli.prompt_completion import completions
    from delpasp.cli.prompt_input import Input
    from delpasp.cli.prompt_workspace import Workspace

    with time_limit(timeout):
        workspace = Workspace(Loader(**options), program)
    lines = Input(lambda typed: completions(typed, workspace.agent.program))
    commands = Commands(workspace, lines.confirm)
    if lines.is_terminal:
        click.echo(f"delpasp {__version__}. Type a literal to ask about it, help for the commands, or quit.", err=True)
    while not commands.has_quit:
        with suppress(KeyboardInterrupt):  # A second Ctrl-C, while the first is being reported.
            _turn(lines, commands, timeout)


def _turn(lines: Input, commands: Commands, timeout: float | None) -> None:
    try:
        line = lines.read()
        _run(commands, "quit" if line is None else line, timeout)
    except KeyboardInterrupt:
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
