"""The text of a program, and the places in it."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple, TextIO

from delpasp.errors import DataError, Place, printable

FilePath = str | os.PathLike[str]


def composed(text: str) -> str:
    """The text in Unicode's composed form, so that `ñ` is one constant however it was typed."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


@contextmanager
def open_text(path: FilePath, encoding: str | None = None) -> Iterator[TextIO]:
    """A file's text with its line ends as they are. Bytes that do not decode become lone surrogates.

    The path `-` is standard input.
    """
    name = printable(os.fspath(path))
    try:
        file = open(0 if path == "-" else path, encoding=encoding or "utf-8-sig", errors="surrogateescape", newline="")  # noqa: SIM115
    except OSError as error:
        raise DataError(f"cannot read {name}: {error.strerror}") from None
    except LookupError:
        raise DataError(f"there is no encoding {encoding!r}; try utf-8, latin-1, cp1252 or utf-16") from None
    try:
        with file:
            yield file
    except UnicodeError as error:
        raise DataError(f"cannot read {name} ({error}); name its encoding with --encoding") from None


class Source:
    """A named text."""

    def __init__(self, text: str, name: str = "<text>", encoding: str | None = None) -> None:
        self.text = composed(text.removeprefix("\ufeff"))
        self.name = name
        self.encoding = encoding

    @classmethod
    def read(cls, path: FilePath, encoding: str | None = None, name: str | None = None) -> Source:
        with open_text(path, encoding) as file:
            return cls(file.read(), name or os.fspath(path), encoding)

    @cached_property
    def newline(self) -> str:
        """How the first line ends."""
        found = re.search(r"\r\n?|\n", self.text)
        return found[0] if found else "\n"

    @cached_property
    def _lines(self) -> str:
        """The text with a line feed at the end of every line, and every offset unchanged."""
        return re.sub(r"\r(?!\n)", "\n", self.text) if "\r" in self.text else self.text

    @cached_property
    def _milestones(self) -> tuple[range, list[int]]:
        """Evenly spaced offsets, and the line that each is on."""
        offsets, lines = range(0, len(self.text) + 1, 4096), [1]
        for offset in offsets:
            lines.append(lines[-1] + self._lines.count("\n", offset, offset + offsets.step))
        return offsets, lines

    def place(self, offset: int) -> Place:
        text = self._lines
        offsets, lines = self._milestones
        nearest = bisect_right(offsets, offset) - 1
        start, end = text.rfind("\n", 0, offset) + 1, text.find("\n", offset)
        line = lines[nearest] + text.count("\n", offsets[nearest], offset)
        return Place(self.name, line, offset - start + 1, text[start : end if end >= 0 else None].rstrip("\r"))


class Span(NamedTuple):
    """Where a statement stands, from its first character to just after its dot."""

    source: Source
    start: int
    end: int

    @property
    def place(self) -> Place:
        return self.source.place(self.start)
