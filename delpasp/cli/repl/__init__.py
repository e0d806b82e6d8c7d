"""`delpasp repl`: a prompt at which one agent is asked, changed and taught."""

from __future__ import annotations

from typing import Any

import click

from delpasp.cli.options import SECONDS, Loader, program_options
from delpasp.cli.session import learning_options


@click.command()
@click.argument("program", required=False)
@program_options
@learning_options
@click.option("--timeout", type=SECONDS, metavar="SECONDS", help="Give up on a command that takes longer, and go on.")
def repl(program: str | None, timeout: float | None, **options: Any) -> None:
    """Ask, change and explain a program at a prompt.

    The options apply to PROGRAM and to each program that is loaded later, and those for learning to each consult.
    """
    from delpasp.cli.repl.loop import converse

    loader = Loader(**{name: options.pop(name) for name in Loader._fields if name in options})
    converse(loader, options, program, timeout)
