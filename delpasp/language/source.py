"""The text of a program, and the places in it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple, TextIO

from delpasp.errors import DataError, Place, printable

FilePath = str | os.PathLike[str]

_MOST_MARKS = 100
"""A longer pile of accents on one letter is left as it is, because ordering it takes quadratic time."""
_STRIDE = 4096
_RULE_ARROW = r"[\w)] *(?:-<|<-|⤙|←) *[\w~]"


def composed(text: str) -> str:
    """The text in Unicode's composed form, so that `ñ` is one constant however it was typed."""
    if text.isascii():
        return text
    import unicodedata

    if len(text) > _MOST_MARKS and not unicodedata.is_normalized("NFC", text):
        marks = "".join(c for c in beyond_ascii(text) if unicodedata.combining(unicodedata.normalize("NFD", c)[0]))
        pieces = re.split(f"([{marks}]{{{_MOST_MARKS},}})", text) if marks else [text]
        pieces[::2] = [unicodedata.normalize("NFC", piece) for piece in pieces[::2]]
        return "".join(pieces)
    return unicodedata.normalize("NFC", text)


def beyond_ascii(text: str) -> list[str]:
    """The characters of the text that are not ASCII, each once and in order."""
    rest = text.encode("utf-8", "surrogatepass").translate(None, bytes(range(128)))
    return sorted(set(rest.decode("utf-8", "surrogatepass")))


@contextmanager
def open_text(path: FilePath, encoding: str | None = None) -> Iterator[TextIO]:
    """A file's text with its line ends as they are. Bytes that do not decode become lone surrogates.

    The path `-` is standard input.
    """
    name, is_input = printable(os.fspath(path)), path == "-"
    try:
        file = open(  # noqa: SIM115
            0 if is_input else path,
            encoding=encoding or "utf-8-sig",
            errors="surrogateescape",
            newline="",
            closefd=not is_input,
        )
    except (OSError, ValueError) as error:
        raise DataError(f"cannot read {name}: {getattr(error, 'strerror', error)}") from None
    except LookupError:
        raise DataError(f"there is no encoding {encoding!r}; try utf-8, latin-1, cp1252 or utf-16") from None
    try:
        with file:
            yield file
    except UnicodeError as error:
        raise DataError(f"cannot read {name} ({error}); name its encoding with --encoding") from None


def program_files(folder: str) -> list[str]:
    """The `.delp` files at any depth of a folder, in order."""
    paths = [
        os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names if name.endswith(".delp")
    ]
    if not paths:
        raise DataError(f"there is no .delp file in {printable(folder)}")
    return sorted(paths)


class Source:
    """A named text."""

    def __init__(self, text: str, name: str = "<text>", encoding: str | None = None) -> None:
        if not isinstance(text, str):
            raise DataError(f"expected program text, not {type(text).__name__}; load() reads a file")
        self.text = composed(text.removeprefix("\ufeff"))
        self.name = name
        self.encoding = encoding
        self._shown: dict[int, str] = {}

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
    def _milestones(self) -> list[tuple[int, int]]:
        """For evenly spaced offsets, the number of the line that each is on, and where that line starts."""
        milestones = [(1, 0)]
        for offset in range(0, len(self.text), _STRIDE):
            milestones.append(self._advanced(milestones[-1], offset, offset + _STRIDE))
        return milestones

    def _advanced(self, line: tuple[int, int], start: int, end: int) -> tuple[int, int]:
        return line[0] + self._lines.count("\n", start, end), self._lines.rfind("\n", start, end) + 1 or line[1]

    def place(self, offset: int) -> Place:
        """This takes constant time, and places on one line share its text, however long it is."""
        line, start = self._advanced(self._milestones[offset // _STRIDE], offset - offset % _STRIDE, offset)
        if (text := self._shown.get(start)) is None:
            end = self._lines.find("\n", start)
            text = self._lines[start : end if end >= 0 else None].rstrip("\r")
            if len(text) > _STRIDE:
                self._shown[start] = text
        return Place(self.name, line, offset - start + 1, text)

    def comment_above(self, offset: int) -> str:
        """The words of the comment lines that end on the line before, if nothing else precedes the offset on its own.

        A blank line ends the comment, and so does a rule that was commented out.
        """
        text, column = self._lines, self.place(offset).column
        end = offset - column + 1
        if not re.compile(r"\s*").fullmatch(text, end, offset):
            return ""
        lines: list[str] = []
        while end:
            start = text.rfind("\n", 0, end - 1) + 1
            line = text[start:end].strip()
            if line.endswith("*/") and not line.startswith("%") and (opener := text.rfind("/*", 0, end)) >= 0:
                start = text.rfind("\n", 0, opener) + 1
                line = text[start:end].strip()
            is_comment = line.startswith("%") or (line.startswith("/*") and line.endswith("*/"))
            if not is_comment or re.search(_RULE_ARROW, line):
                break
            lines += reversed(line.removeprefix("/*").removesuffix("*/").splitlines())
            end = start
        words = (line.strip().lstrip("%*").split() for line in reversed(lines))
        return " ".join(word for line in words for word in line if len(word) < 3 or word.strip("%*-=_#"))


class Span(NamedTuple):
    """Where a statement stands, from its first character to just after its dot."""

    source: Source
    start: int
    end: int

    @property
    def place(self) -> Place:
        return self.source.place(self.start)

    @property
    def comment(self) -> str:
        """The comment just above the statement, on one line and without its marks, or else the empty text."""
        return self.source.comment_above(self.start)


def place_of(span: Span | None) -> Place | None:
    return span.place if span else None
