"""What Tab offers: commands, predicates or files, by where in the line it is pressed.

>>> import delpasp
>>> program = delpasp.parse("expensive(X) -< rare(X).").program
>>> completions("exp", program), completions("add ~expensive(a) -< ra", program)
(['expensive', 'explain '], ['rare'])
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from delpasp import examples
from delpasp.cli.options import EXAMPLE
from delpasp.cli.repl.grammar import FILE, USAGE, split
from delpasp.knowledge.program import Program


class TabCompleter(Completer):
    def __init__(self, program: Callable[[], Program]) -> None:
        self._program = program

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> list[Completion]:
        typed = document.current_line_before_cursor
        return [Completion(text, -len(_last_word(typed))) for text in completions(typed, self._program())]


def _last_word(typed: str) -> str:
    return re.split(r"""[ \t(),;{}~/"']""", typed)[-1]


def completions(typed: str, program: Program) -> list[str]:
    """What may replace the last word of `typed`, which is the line up to the cursor."""
    word = _last_word(typed)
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
