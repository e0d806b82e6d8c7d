"""Reading a program's file, and those that it includes."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from delpasp.errors import DataError, DelpError, ProgramError, printable
from delpasp.knowledge.text import ProgramFile, ProgramText
from delpasp.language.directives import Drop, Include, Statement, TableDirective
from delpasp.language.reader import read_program
from delpasp.language.source import FilePath, Source, Span, place_of


class Origin(NamedTuple):
    """A text, with the `path` and `folder` of a `ProgramFile`."""

    source: Source
    path: str | None = None
    folder: str | None = None

    @classmethod
    def read(cls, path: FilePath, encoding: str | None = None, name: str | None = None) -> Origin:
        """Standard input and pipes are in no folder. A link counts as the file that it leads to."""
        source = Source.read(path, encoding_of(path, encoding), name)
        source.encoding = source.encoding or encoding
        if path == "-" or not os.path.isfile(path):
            return cls(source)
        return cls(source, real := os.path.realpath(path), os.path.dirname(real))


def encoding_of(path: FilePath, encoding: str | None) -> str | None:
    """The bundled examples are in UTF-8, whatever the user's files are in."""
    return None if encoding and os.path.realpath(path).startswith(_examples_folder()) else encoding


@cache
def _examples_folder() -> str:
    from delpasp import examples

    return os.path.join(os.path.dirname(os.path.realpath(examples.__file__)), "")


def shown_path(file: ProgramFile, written: str) -> str:
    """The path of what a file names, starting as the user's path to that file does, if that leads to it."""
    path = os.path.join(file.folder or "", written)
    near = os.path.normpath(os.path.join(os.path.dirname(file.source.name), written))
    return near if _real(near) == _real(path) else path


def cited(path: str) -> str:
    """A bundled file is named as a command names it."""
    return f"example:{path.removeprefix(_examples_folder())}" if path.startswith(_examples_folder()) else path


def names_a_file(statement: Statement, span: Span | None) -> ProgramError:
    """Text from anywhere but a file must not make us read one."""
    advice = "put it in a file and load that, or in Python give parse() a folder="
    return ProgramError(f"only a program in a file may have {str(statement).split()[0]}; {advice}", place_of(span))


class Includes:
    """Reads each file once, however it is spelled and however often it is named."""

    def __init__(self, functions: Collection[str], encoding: str | None) -> None:
        self.errors: list[DelpError] = []
        self.broken_labels: set[str] = set()
        """The labels of statements that could not be read."""
        self._functions, self._encoding = functions, encoding
        self._seen: set[str | None] = set()
        self._named: set[str | None] = set()

    def text(self, main: Origin, others: Sequence[Origin] = ()) -> ProgramText:
        """The others are read as if the main one included them."""
        self._seen.add(main.path)
        listed: list[str] = []
        first = self._file(main)
        if not first.directives and not others:
            return ProgramText([first])
        files, pending = [], [(first, self._included(first, others, listed))]
        while pending:
            if origin := next(pending[-1][1], None):
                pending.append((file := self._file(origin), self._included(file)))
            else:
                files.append(pending.pop()[0])
        return ProgramText(files, listed, is_included=main.path in self._named)

    def _file(self, origin: Origin) -> ProgramFile:
        plain, reading = read_program(origin.source, self._functions)
        self.errors += reading.errors
        self.broken_labels |= reading.broken_labels
        return ProgramFile(plain, reading.statements, origin.path, origin.folder)

    def _included(
        self, file: ProgramFile, others: Sequence[Origin] = (), listed: list[str] | None = None
    ) -> Iterator[Origin]:
        naming = [(one, span) for one, span in file.directives if isinstance(one, Include | TableDirective | Drop)]
        if file.folder is None:
            self.errors += [names_a_file(one, span) for one, span in naming]
            return
        for directive, _ in naming:
            if isinstance(directive, Drop) and isinstance(directive.statement, Include):
                self._seen.add(_real(os.path.join(file.folder, directive.statement.path)))
        for directive, span in naming:
            if isinstance(directive, Include):
                yield from self._read(file, directive.path, span)
        for origin in others:
            if listed is not None and origin.path and self._is_new(origin.path):
                listed.append(origin.path)
                yield origin

    def _is_new(self, path: str) -> bool:
        is_new = (real := _real(path)) not in self._seen
        self._seen.add(real)
        return is_new

    def _read(self, file: ProgramFile, written: str, span: Span) -> Iterator[Origin]:
        path = os.path.join(file.folder or "", written)
        try:
            if not os.path.isfile(path):
                why = "it is not a file" if os.path.exists(path) else f"there is no such file in {file.folder}"
                raise DataError(printable(f"cannot include {written}: {why}"))
            self._named.add(_real(path))
            if self._is_new(path):
                yield Origin.read(path, self._encoding, cited(shown_path(file, written)))
        except DataError as error:
            self.errors.append(DataError(error.message, place_of(span)))


def _real(path: str) -> str:
    return path if "\0" in path else os.path.realpath(path)
