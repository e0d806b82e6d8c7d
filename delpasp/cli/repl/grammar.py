r"""What can be typed at the prompt, and how a line divides into a command and the rest.

>>> split("load birds.delp"), split("load(truck)"), split("ask quit")
(('load', 'birds.delp'), (None, 'load(truck)'), ('ask', 'quit'))
>>> split_file(r"my\ expert.delp p(a, b)"), terminated("p(1) % and a comment.")
(('my expert.delp', 'p(a, b)'), 'p(1).')
"""

from __future__ import annotations

import os
import re

from delpasp.language.tokens import QUOTED, TOKEN

USAGE = {
    "ask": ("LITERAL", "Answer it, or list its instances. A literal alone does the same."),
    "explain": ("[LITERAL]", "Say why. Without a literal, explain the last answer."),
    "full": ("[LITERAL]", "Explain with every argument and defeater."),
    "add": ("STATEMENT...", "Add facts, rules or directives."),
    "retract": ("STATEMENT...", "Remove them, or one ground instance of a rule."),
    "consult": ("EXPERT LITERAL", "Learn from an expert's file or URL. Options may follow; see help consult."),
    "undo": ("", "Take back the last add, retract or consult."),
    "show": ("", "Print the program."),
    "load": ("[FILE]", "Replace the program, or read its file again."),
    "save": ("[FILE]", "Write the program, by default to its own file."),
    "help": ("[COMMAND]", "List the commands."),
    "quit": ("", "Leave. So do exit and Ctrl-D."),
}
_SYNONYMS = {"exit": "quit", "?": "help"}

FILE = r"""(?:"([^"]*)"|'([^']*)'|((?:\\ |\S)+))"""
"""A file's name is quoted, or has a backslash before each space."""


def split(line: str) -> tuple[str | None, str]:
    """The command and what follows it. A word with a bracket or a dot after it is a predicate, and no command."""
    word, rest = [*line.split(None, 1), "", ""][:2]
    name = _SYNONYMS.get(word, word)
    return (name, rest.strip()) if name in USAGE and not rest.startswith("(") else (None, line.strip())


def split_file(text: str) -> tuple[str, str]:
    """The file's name that starts the text, and the rest."""
    found = re.match(FILE, text)
    if found is None:
        return "", ""
    name = found[1] or found[2] or (found[3] or "").replace("\\ ", " ")
    return os.path.expanduser(name), text[found.end() :].strip()


def whole_file(text: str) -> str:
    """A file's name that is all of the text, and so needs no quotes."""
    name, rest = split_file(text)
    return os.path.expanduser(text.replace("\\ ", " ")) if rest else name


def split_options(text: str) -> tuple[str, str]:
    """The text before the first word that starts with `--`, and the rest. Quoted text is passed over."""
    found = (one.start() for one in re.finditer(rf"{QUOTED}|(?<!\S)--[a-z]", text) if one[0].startswith("--"))
    start = next(found, len(text))
    return text[:start].strip(), text[start:]


def tokens(text: str) -> list[re.Match[str]]:
    return [token for token in re.finditer(TOKEN, text) if token[1]]


def terminated(text: str) -> str:
    """Statements with their last dot, which may be left out."""
    found = tokens(text)
    return text if not found or found[-1][1] == "." else f"{text[: found[-1].end()]}."
