from __future__ import annotations

import os
from typing import Any

import click

from delpasp.cli.options import Loader, bounded, program_options, timeout_option
from delpasp.explain import exports
from delpasp.knowledge.outputs import check_output, write_file

_SUFFIXES = {".apx": "apx", ".af": "iccma", ".i23": "iccma", ".graphml": "graphml"}


@click.command()
@click.argument("program")
@click.argument("literal", required=False)
@click.option(
    "--format", "-f", type=click.Choice(exports.FORMATS), help="[default: as the name of the file says, or asp]"
)
@click.option("--output", "-o", metavar="FILE", help="Write to this file.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=exports.MAX_ARGUMENTS,
    show_default=True,
    metavar="N",
    help="Refuse a graph of more arguments than this.",
)
@program_options
@timeout_option
def export(
    program: str,
    literal: str | None,
    format: str | None,
    output: str | None,
    limit: int,
    timeout: float | None,
    **options: Any,
) -> None:
    """Write the arguments as ASP, or their defeat graph.

    With a LITERAL, write only what bears on it. Dung's semantics on the graph is not DeLP's warrant.
    """
    format = format or _SUFFIXES.get(os.path.splitext(output or "")[1].lower(), "asp")
    with bounded(timeout):
        agent = Loader(**options).agent(program)
        check_output(output or "-", agent.program.files)
        text = exports.export(agent.program, format, literal, criteria=agent.criteria, limit=limit)
    if output in (None, "-"):
        click.echo(text.encode(), nl=False)
    else:
        write_file(output, text, inputs=agent.program.files)
