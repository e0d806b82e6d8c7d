"""Colour, and characters that not every terminal has."""

from __future__ import annotations

import os
import sys

import click

_COLOURS = {"YES": "green", "NO": "red", "UNDECIDED": "yellow"}


def paint(word: str) -> str:
    """An answer in its colour, or a mark in bold. `click.echo` drops that when standard output is no terminal."""
    return word if os.environ.get("NO_COLOR") else click.style(word, fg=_COLOURS.get(word), bold=True)


def for_terminal(tree: str) -> str:
    """A text tree, with plain branches if the output's encoding has no others."""
    from delpasp.render.outline import PLAIN_BRANCHES

    try:
        "".join(map(chr, PLAIN_BRANCHES)).encode(sys.stdout.encoding)
    except UnicodeEncodeError:
        return tree.translate(PLAIN_BRANCHES)
    return tree
