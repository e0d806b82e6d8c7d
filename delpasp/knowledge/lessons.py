"""The comment that says which expert the statements under it were learned from.

>>> note("head office", ("lend", "ann"))
'Learned from "head office", about lend(ann)'
>>> expert_of(_)
'head office'
"""

from __future__ import annotations

import re
from typing import NamedTuple

from delpasp.language.spelling import quote, spell
from delpasp.language.terms import Lit
from delpasp.language.tokens import QUOTED, unquote

_NOTE = rf"Learned from ({QUOTED}|an expert), about "
"""Release 0.1 wrote `an expert`, since experts had no names."""
_LINE_END = r"(?:\r\n|\r|\n|\Z)"
_HEADING = rf"(?<![^\r\n])% (?:{_NOTE}[^\r\n]*+|Added)(?>{_LINE_END})"
_STATEMENTS = r"[ \t]*+[^\s%][^\r\n]*+"

FIRST_RELEASE = "% Tables are read as in delpasp 0.1."
"""This comment marks an agent of that release that has no lesson to show it."""


class Lesson(NamedTuple):
    """The lines under such a comment, up to the next that is blank or a comment."""

    start: int
    end: int
    expert: str


def note(expert: str, about: Lit | str) -> str:
    return f"Learned from {quote(expert)}, about {about if isinstance(about, str) else spell(about)}"


def expert_of(comment: str) -> str | None:
    found = re.match(_NOTE, comment)
    return found and _name(found[1])


def is_heading(comment: str) -> bool:
    """Whether saving wrote the comment, which is then no citation."""
    return comment == "Added" or re.search(_NOTE, comment) is not None


def lessons_in(text: str) -> list[Lesson]:
    if "% Learned from " not in text:
        return []
    found = re.finditer(rf"{_HEADING}(?>(?:{_STATEMENTS}{_LINE_END})*)", text)
    return [Lesson(*one.span(), _name(one[1])) for one in found if one[1]]


def is_of_first_release(text: str) -> bool:
    """Whether release 0.1 saved the text after a session, or it says that it is to be read so."""
    marks = ("% Learned from an expert, about ", FIRST_RELEASE)
    return any(mark in text and re.search(rf"(?<![^\r\n]){re.escape(mark)}", text) for mark in marks)


def without_empty_headings(text: str) -> str:
    """Such a comment goes when all of its statements have, and so do the blank lines after it."""
    if "% Learned from " not in text and "% Added" not in text:
        return text
    return re.sub(rf"{_HEADING}(?!{_STATEMENTS})[\r\n]*+", "", text)


def _name(written: str) -> str:
    try:
        return unquote(written) if written[0] in "\"'" else written
    except ValueError:  # A comment may hold anything.
        return written[1:-1]
