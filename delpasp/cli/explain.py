from __future__ import annotations

from typing import Any

import click

from delpasp.checks.query_keys import refuse_mistyped
from delpasp.cli.options import Loader, bounded, json_option, program_options, timeout_option
from delpasp.cli.terminal import for_terminal, paint
from delpasp.errors import ProgramError
from delpasp.knowledge.outputs import check_output
from delpasp.language.reader import read_query
from delpasp.language.spelling import spell
from delpasp.language.terms import is_ground

_FORMATS = ("text", "json", "dot", "mermaid", "svg", "html")


@click.command()
@click.argument("program")
@click.argument("literal")
@click.option("--format", "-f", type=click.Choice(_FORMATS), help="[default: as the name of the file says, or text]")
@json_option
@click.option("--output", "-o", metavar="FILE", help="Write to this file.")
@click.option("--full", is_flag=True, help="Show every argument and defeater, and those that a line excludes.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help="Show about so many nodes.  [default: 100, or 400 with --full]",
)
@program_options
@timeout_option
def explain(
    program: str,
    literal: str,
    format: str | None,
    as_json: bool,
    output: str | None,
    full: bool,
    limit: int | None,
    timeout: float | None,
    **options: Any,
) -> None:
    """Say why a query has its answer."""
    from delpasp.render import explanation

    if as_json and format not in (None, "json"):
        raise click.UsageError(f"--json and --format {format} ask for different things; give one of them")
    if not (format or as_json) and (output or "").lower().endswith((".png", ".pdf", ".jpg")):
        raise click.UsageError(
            f"explain cannot write {(output or '')[-3:].upper()}; write .svg or .dot, and convert that"
        )
    format = "json" if as_json else format or explanation.format_for(output or "")
    query = read_query(literal)
    if not is_ground(query):
        raise ProgramError(f"{spell(query)} has variables; explain one of the instances that `delpasp query` lists")
    with bounded(timeout):
        agent = Loader(**options).agent(program)
        check_output(output or "-", agent.program.files)
        refuse_mistyped(agent.program, [query])
        why = explanation.explain(agent.program, agent.criteria, query, full=full, limit=limit)
        if output not in (None, "-"):
            why.save(output, format)
            return
        text = for_terminal(why.to_text(paint)) if format == "text" else why.render(format).encode()
    click.echo(text, nl=False)
