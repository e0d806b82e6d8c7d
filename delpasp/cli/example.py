from __future__ import annotations

import os

import click

from delpasp import examples
from delpasp.errors import DataError, printable
from delpasp.knowledge.outputs import Output, write_outputs
from delpasp.language.source import Source


@click.command()
@click.argument("name", required=False)
@click.option("--copy", "folder", metavar="FOLDER", help="Copy all the example's files into this folder.")
def example(name: str | None, folder: str | None) -> None:
    """List the bundled examples, or print one. Any command takes example:NAME in place of a file."""
    if name and folder:
        _copy(name, folder)
    elif name:
        click.echo(Source.read(examples.path_of(name)).text, nl=False)
        if examples.files_of(name)[1:]:
            click.echo(f"This example has more files; `delpasp example {name} --copy FOLDER` gives all.", err=True)
    elif folder:
        raise click.UsageError("name the example to copy")
    else:
        for known in examples.names():
            first = Source.read(examples.path_of(known)).text.partition("\n")[0]
            click.echo(f"{known:<18}{first.removeprefix('% ') if first.startswith('%') else 'A table: ' + first}")


def _copy(name: str, folder: str) -> None:
    outputs = [
        Output(os.path.join(folder, os.path.basename(one)), Source.read(one).text) for one in examples.files_of(name)
    ]
    for path in filter(os.path.lexists, (str(output.path) for output in outputs)):
        raise DataError(f"{printable(path)} is there already; choose another folder")
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise DataError(printable(f"cannot make the folder {folder}: {error.strerror}")) from None
    write_outputs(*outputs)
    click.echo("\n".join(printable(str(output.path)) for output in outputs))
