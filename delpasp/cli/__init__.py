"""The `delpasp` command. Each subcommand has a module of its own, which is imported only when it is used."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from delpasp import __version__
from delpasp.errors import DelpError, ExpertError, LimitError

COMMANDS = ("query", "decide", "diff", "explain", "session", "serve", "check", "export", "repl", "example")

BAD_INPUT, LIMIT, NO_AGREEMENT, BAD_EXPERT = 1, 3, 4, 5
_INTERRUPTED, _CLOSED_PIPE = 130, 141


def status_of(error: DelpError) -> int:
    return LIMIT if isinstance(error, LimitError) else BAD_EXPERT if isinstance(error, ExpertError) else BAD_INPUT


class _Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"delpasp.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> None:
        try:
            try:
                super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except DelpError as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(status_of(error))
        except MemoryError:
            click.echo("error: out of memory", err=True)
            ctx.exit(LIMIT)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except BrokenPipeError:
            ctx.exit(_CLOSED_PIPE)
        except OSError as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(BAD_INPUT)


@click.group(cls=_Subcommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="delpasp")
def delpasp() -> None:
    """Defeasible Logic Programming: answer queries, explain them, and let a client learn from an expert.

    Start with `delpasp example`.
    """


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        # On Windows, click would take the `~` of `~flies(tina)` for a home folder, and a `*` for a pattern of files.
        delpasp.main(prog_name="delpasp", windows_expand_args=False)
    except SystemExit as end:
        leave(end.code if isinstance(end.code, int) else 0)


def leave(status: int) -> NoReturn:
    """End at once: freeing a million facts one by one takes a second, and clingo may still be grounding."""
    try:
        sys.stderr.flush()
        sys.stdout.flush()
    finally:
        os._exit(status)
