from __future__ import annotations

from typing import Any

import click

from delpasp.cli.decide import deciding_options, write_decisions


@click.command()
@click.argument("old")
@click.argument("new")
@deciding_options
def diff(old: str, new: str, **options: Any) -> None:
    """List the cases for which two policies answer LITERAL differently, with the new policy's reason.

    Both get the tables of --facts. Cases that fail under either are listed too, and set the status as for decide.
    """
    write_decisions([old, new], **options)
