"""What Tab offers: commands, predicates or files, by where in the line it is pressed.

>>> import delpasp
>>> program = delpasp.parse("expensive(X) -< rare(X).").program
>>> completions("exp", program), completions("add ~expensive(a) -< ra", program)
(['expensive', 'explain '], ['rare'])
"""

from __future__ import annotations

import os
import re

from delpasp import examples
from delpasp.cli.options import EXAMPLE
from delpasp.cli.prompt_grammar import FILE, USAGE, split
from delpasp.knowledge.program import Program

DELIMITERS = " \t(),;{}~/\"'"
"""A completion replaces what follows the last of these."""


def completions(typed: str, program: Program) -> list[str]:
    """`typed` is the line up to the cursor."""
    word = re.split(f"[{DELIMITERS}]", typed)[-1]
    before = typed[: len(typed) - len(word)]
    command = split(before)[0]
    rest = re.sub(r"^\s*\S+\s+", "", typed)
    if command in ("load", "save") or (command == "consult" and not _is_past_file(rest)):
        return _files(rest, word, with_examples=command != "save")
    names = [f"{name} " for name in USAGE] if command == "help" or not before.strip() else []
    if command != "help":
        names += {*(name.lstrip("~") for name in program.names()), *(name for name, _ in program.mentioned)}
    return sorted(name for name in names if name.startswith(word))


def _is_past_file(text: str) -> bool:
    found = re.match(FILE, text)
    return found is not None and found.end() < len(text) and not (found[3] or "").startswith(("'", '"'))


def _files(typed: str, word: str, with_examples: bool) -> list[str]:
    quote = typed[0] if typed.startswith(("'", '"')) else ""
    folder, start = os.path.split(typed.removeprefix(quote).replace("\\ ", " "))
    try:
        with os.scandir(os.path.expanduser(folder) or ".") as entries:
            names = [entry.name + "/" * os.path.isdir(entry) for entry in entries if entry.name.startswith(start)]
    except (OSError, ValueError):
        return []
    if with_examples and not folder:
        names += [EXAMPLE + name for name in examples.names() if "." not in name and (EXAMPLE + name).startswith(start)]
    shown = (name for name in names if name.isprintable() and (start or not name.startswith(".")))
    space = " " if quote else "\\ "
    return sorted(word + name[len(start) :].replace(" ", space) + f"{quote} " * (name[-1] != "/") for name in shown)
