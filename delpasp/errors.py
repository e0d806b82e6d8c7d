"""The errors that delpasp raises, and the place in a file that each can point to."""

from __future__ import annotations

from typing import Any, NamedTuple

_SHOWN = 100

LIKENESS = 0.75
"""How alike two names must be for one to be taken for the other. Four letters with two swapped just reach it."""


def printable(text: str) -> str:
    """Spell out control characters, so that the text cannot act on a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


class Place(NamedTuple):
    """A line and column of a program, or a row of a table (whose column is 0)."""

    file: str
    line: int
    column: int = 0
    text: str = ""

    def __str__(self) -> str:
        file = printable(self.file)
        if self.column:
            return f"{file}:{self.line}:{self.column}"
        return f"{file}, row {self.line}" if self.line else file

    def excerpt(self) -> str:
        """The line, cut to a readable width, with a caret under the column."""
        start = max(0, self.column - _SHOWN)
        text = self.text[start : start + 2 * _SHOWN].replace("\t", " ")
        before = printable(text[: max(0, self.column - 1 - start)])
        return f"  {printable(text)}" + (f"\n  {' ' * len(before)}^" if self.column else "")


class Notice(NamedTuple):
    """A warning about something that is legal but probably unintended."""

    message: str
    place: Place | None = None

    def __str__(self) -> str:
        return f"{self.place}: warning: {self.message}" if self.place else f"warning: {self.message}"


class DelpError(Exception):
    """The root of every error that delpasp raises."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message, place)
        self.message = message
        self.place = place

    def _render_traceback_(self) -> list[str]:
        """In a notebook, show the message alone."""
        return [f"{type(self).__name__}: {self}"]

    def __str__(self) -> str:
        if self.place is None:
            return self.message
        first, newline, rest = self.message.partition("\n")
        excerpt = f"\n{self.place.excerpt()}" if self.place.text else ""
        return f"{self.place}: {first}{excerpt}{newline}{rest}"


class DelpSyntaxError(DelpError):
    """Text that is not in the language."""


class ProgramError(DelpError):
    """A program that reads well but has no meaning, or a request that makes no sense for it."""


class DataError(ProgramError):
    """A file or table that cannot be read or written."""


class FileChangedError(DataError):
    """An agent's file has changed since it was read, so saving over it would lose that change."""


class LimitError(DelpError):
    """A limit on time or size was reached. The agent stays usable."""


class TimeLimitError(LimitError):
    """The time allowed ran out."""


class ExpertError(DelpError):
    """An expert that cannot be reached, or whose replies break the protocol."""


def expect(value: object, kinds: Any, wanted: str) -> None:
    """Refuse an argument of the wrong type. `kinds` is what `isinstance` takes, and `wanted` says it in words."""
    if not isinstance(value, kinds):
        raise ProgramError(f"expected {wanted}, not {type(value).__name__}: {printable(f'{value!r:.60}')}")
