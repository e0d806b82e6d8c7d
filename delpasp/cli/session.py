from __future__ import annotations

from typing import Any

import click

from delpasp.cli import NO_AGREEMENT
from delpasp.cli.options import (
    Loader,
    bounded,
    facts_option,
    json_option,
    print_json,
    program_options,
    refuse_to_overwrite,
    timeout_option,
)
from delpasp.consultation import Session
from delpasp.knowledge.saving import write_file
from delpasp.language.directives import write
from delpasp.session.dialogue import conclusion
from delpasp.session.expert import STRATEGIES
from delpasp.session.state import Change, Status

strategy_option = click.option("--strategy", type=click.Choice(STRATEGIES), help="How the expert chooses what to send.")


def is_url(expert: str) -> bool:
    return expert.lower().startswith(("http://", "https://"))


@click.command()
@click.argument("expert")
@click.argument("client")
@click.argument("literal")
@click.option("--output", "-o", metavar="FILE", help="On agreement, save what the client becomes. It may be CLIENT.")
@click.option("--html", metavar="FILE", help="Save a page that steps through the session.")
@json_option
@strategy_option
@click.option("--known", metavar="FILE", help="What the expert believes that the client knows, for `informed`.")
@click.option("--context", metavar="FILE", help="Facts and rules that the expert uses for this session alone.")
@click.option("--interactive", is_flag=True, help="Show each change to the client, and ask before making it.")
@facts_option("--expert-facts", " for the expert")
@program_options
@timeout_option
def session(
    expert: str,
    client: str,
    literal: str,
    output: str | None,
    html: str | None,
    as_json: bool,
    strategy: str | None,
    known: str | None,
    context: str | None,
    interactive: bool,
    expert_facts: list[tuple[str, str]],
    timeout: float | None,
    **options: Any,
) -> None:
    """Let CLIENT learn from EXPERT about LITERAL. EXPERT is a file or a URL.

    --facts feeds the client. --criterion applies to both, unless the expert is remote.
    """
    if (strategy == "informed") != (known is not None) and strategy is not None:
        raise click.UsageError("--strategy informed and --known FILE go together")
    if is_url(expert) and expert_facts:
        raise click.UsageError("--expert-facts needs a local expert; give a server its tables with serve --facts")
    if [expert, client, context, known].count("-") + interactive > 1:
        raise click.UsageError("standard input can be read for only one thing")
    loader = Loader(**options)
    tables = [location for _, location in (*loader.facts, *expert_facts)]
    refuse_to_overwrite("-o", output, [expert, context, known, *tables], unless=client)
    refuse_to_overwrite("--html", html, [expert, client, context, known, output, *tables])
    with bounded(timeout):
        running = Session(
            loader.agent(client),
            expert if is_url(expert) else loader._replace(facts=expert_facts).agent(expert),
            literal,
            strategy=strategy,
            known=loader._replace(facts=[]).agent(known) if known else None,
            context=loader.source(context) if context else "",
            policy=_confirm if interactive else None,
        )
        for step in running:
            if not as_json:
                click.echo(f"{step}\n")
        outcome = running.outcome
        page = outcome.to_html() if html else ""
    if output and outcome.status is Status.AGREED:
        outcome.client.save(output)
    if html:
        write_file(html, page)
    if as_json:
        print_json(outcome.transcript)
    else:
        click.echo(conclusion(outcome.transcript))
    click.get_current_context().exit(0 if outcome.status is Status.AGREED else NO_AGREEMENT)


def _confirm(change: Change) -> bool:
    lines = [f"  + {text}" for text in (*map(write, change.added), *map(write, change.preferences))]
    lines += [f"  - {write(clause)}" for clause in change.withdrawn]
    click.echo("\n".join(["The client would change:", *lines]), err=True)
    try:
        return click.confirm("Accept?", default=False, err=True)
    except click.Abort as abort:
        if isinstance(abort.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        return False
