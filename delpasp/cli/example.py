from __future__ import annotations

import click

from delpasp import examples
from delpasp.language.source import Source


@click.command()
@click.argument("name", required=False)
def example(name: str | None) -> None:
    """List the bundled examples, or print one. Any command takes example:NAME in place of a file."""
    if name:
        click.echo(Source.read(examples.path_of(name)).text, nl=False)
        return
    for known in examples.names():
        first = Source.read(examples.path_of(known)).text.partition("\n")[0]
        click.echo(f"{known:<18}{first.removeprefix('% ') if first.startswith('%') else 'A table: ' + first}")
