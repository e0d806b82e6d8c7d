from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

from delpasp.cli import NO_AGREEMENT
from delpasp.cli.options import (
    STANDARD_INPUT,
    Loader,
    bounded,
    facts_option,
    json_option,
    locate,
    print_json,
    program_options,
    timeout_option,
)
from delpasp.consultation import Session, Subject
from delpasp.errors import printable
from delpasp.knowledge.outputs import Output, check_output, same_file, write_outputs
from delpasp.language.directives import write
from delpasp.language.reader import read_queries
from delpasp.language.source import open_text
from delpasp.language.spelling import Literal
from delpasp.session.dialogue import conclusion
from delpasp.session.expert import STRATEGIES
from delpasp.session.state import LEARNING, UNKNOWN_FACTS, Change, Status

F = TypeVar("F", bound=Callable[..., Any])

strategy_option = click.option("--strategy", type=click.Choice(STRATEGIES), help="How the expert chooses what to send.")
_LEARNING_OPTIONS = ("unknown_facts", "personal", "learn", "expert_name")


def learning_options(command: F) -> F:
    """Add the options that `Session` takes under the same names."""
    for option in (
        click.option("--expert-name", metavar="NAME", help="The name to record the agreement under."),
        click.option(
            "--learn",
            type=click.Choice(LEARNING),
            default=LEARNING[0],
            show_default=True,
            help="Take only the instances that are argued, or the expert's rules too, or those in place of its own.",
        ),
        click.option(
            "--personal",
            multiple=True,
            metavar="NAME/ARITY",
            help="Tell such facts first, where they bear on the query.",
        ),
        click.option(
            "--unknown-facts",
            type=click.Choice(UNKNOWN_FACTS),
            default=UNKNOWN_FACTS[0],
            show_default=True,
            help="What to do if a fact of the client, which the expert did not know, changes the expert's answer.",
        ),
    ):
        command = option(command)
    return command


def is_url(expert: str) -> bool:
    return expert.lower().startswith(("http://", "https://"))


@click.command()
@click.argument("expert")
@click.argument("client")
@click.argument("literal", required=False)
@click.option("--from", "listing", metavar="FILE", help="Read literals, one a line; - is standard input.")
@click.option("--output", "-o", metavar="FILE", help="On agreement, save what the client becomes. It may be CLIENT.")
@click.option("--html", metavar="FILE", help="Save a page that steps through the session.")
@json_option
@learning_options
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
    literal: str | None,
    listing: str | None,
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
    """Let CLIENT learn from EXPERT about LITERAL, which may have variables. EXPERT is a file or a URL.

    --facts feeds the client. --criterion applies to both, unless the expert is remote.
    """
    if literal is None and listing is None:
        raise click.UsageError("give a literal to ask about, or --from FILE")
    if (strategy == "informed") != (known is not None) and strategy is not None:
        raise click.UsageError("--strategy informed and --known FILE go together")
    if is_url(expert) and expert_facts:
        raise click.UsageError("--expert-facts needs a local expert; give a server its tables with serve --facts")
    if [expert, client, context, known, listing].count("-") + interactive > 1:
        raise click.UsageError("standard input can be read for only one thing")
    learning = {name: options.pop(name) for name in _LEARNING_OPTIONS}
    loader = Loader(**options)
    with bounded(timeout):
        learner = loader.agent(client)
        adviser = expert if is_url(expert) else loader.with_facts(expert_facts).agent(expert)
        description = loader.with_facts().agent(known) if known else None
        agents = [agent for agent in (learner, adviser, description) if agent and not isinstance(agent, str)]
        inputs = [STANDARD_INPUT if path == "-" else locate(path) for path in (context, listing) if path]
        inputs += [path for agent in agents for path in agent.program.files]
        if output is not None:
            own = learner.program.text.main.path
            check_output(output, [path for path in inputs if not (own and same_file(path, own))])
        if html is not None:
            check_output(html, [*inputs, output] if output else inputs)
        running = Session(
            learner,
            adviser,
            _queries(literal, listing, loader.encoding),
            strategy=strategy,
            known=description,
            context=loader.source(context) if context else "",
            policy=_confirm if interactive else None,
            **learning,
        )
        for step in running:
            if not as_json:
                click.echo(f"{step}\n")
        outcome = running.outcome
        outputs = [Output(html, outcome.to_html(), inputs=inputs)] if html else []
        outputs += [outcome.client.output(output, inputs=inputs)] if output and outcome.has_agreement else []
    write_outputs(*outputs)
    if as_json:
        print_json(outcome.transcript)
    else:
        click.echo(conclusion(outcome.transcript))
    click.get_current_context().exit(0 if outcome.status is Status.AGREED else NO_AGREEMENT)


def _queries(literal: str | None, listing: str | None, encoding: str | None) -> Subject:
    given = [] if literal is None else [literal]
    if listing is None:
        return given[0]
    with open_text(listing, encoding) as lines:
        return [*given, *map(Literal, read_queries(lines, "<stdin>" if listing == "-" else listing))]


def _confirm(change: Change) -> bool:
    lines = [f"  + {write(one)}" for one in (*change.added, *change.directives, *change.preferences)]
    lines += [f"  - {write(one)}" for one in (*change.withdrawn, *change.overturned)]
    click.echo("\n".join(["The client would change:", *map(printable, lines)]), err=True)
    try:
        return click.confirm("Accept?", default=False, err=True)
    except click.Abort as abort:
        if isinstance(abort.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        return False
