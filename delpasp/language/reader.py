"""A source, read into statements."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import repeat
from typing import TYPE_CHECKING

from delpasp.errors import DelpError, DelpSyntaxError, TimeLimitError
from delpasp.language.bulk import patterns
from delpasp.language.bulk.literals import literal
from delpasp.language.bulk.statements import PlainStatements
from delpasp.language.clauses import Clause
from delpasp.language.directives import Statement
from delpasp.language.parser import Parser, parse_literal
from delpasp.language.source import Source, Span
from delpasp.language.term_parser import BRACKETS
from delpasp.language.terms import Lit
from delpasp.language.tokens import GAP, STATEMENT
from delpasp.limits import check_time

if TYPE_CHECKING:
    from delpasp.language.bulk.rules import RuleReader

MAX_ERRORS = 1000
"""Reading stops at this many errors, since the file is then probably no program at all."""
_MANY = 150
"""Parsing so many statements takes as long as compiling the patterns that would read them faster."""


class ParsedStatements:
    """The parsed statements of some spans, and every error in them."""

    def __init__(self, spans: Iterable[Span], functions: Collection[str] = (), quick: RuleReader | None = None) -> None:
        self.statements: list[tuple[Statement, Span]] = []
        self.errors: list[DelpError] = []
        self.broken_labels: set[str] = set()
        """The labels of statements that could not be read."""
        self._left_open = False
        for span in spans:
            if quick and (statement := quick.read(span)):
                check_time()
                self.statements.append((statement, span))
                continue
            self._read(Parser(span, functions))
            if len(self.errors) >= MAX_ERRORS:
                message = f"reading stopped here, after {MAX_ERRORS:,} errors; mend those first"
                self.errors.append(DelpSyntaxError(message, self.errors[-1].place))
                break

    def _read(self, parser: Parser) -> None:
        while parser.tokens[parser.at] and len(self.errors) < MAX_ERRORS:
            check_time()
            try:
                for statement in parser.statement():
                    self.statements.append((statement, parser.span))
            except TimeLimitError:
                raise
            except DelpError as error:
                self.broken_labels.add(parser.label or "")
                if not self._is_aftermath(parser):
                    self.errors.append(error.with_traceback(None))
                if not parser.lacks_dot:
                    return

    def _is_aftermath(self, parser: Parser) -> bool:
        """A dot inside brackets, as in `site(acme.com).`, breaks a statement in two, but is one error."""
        unclosed = 0 if parser.lacks_dot else sum(map(BRACKETS.get, parser.tokens, repeat(0)))
        was_open, self._left_open = self._left_open, unclosed > 0
        return was_open and unclosed < 0


def read_program(source: Source, functions: Collection[str] = ()) -> tuple[PlainStatements, ParsedStatements]:
    """A whole program: its plain statements, still unread, and the rest."""
    plain = PlainStatements(source)
    if len(plain.others) < _MANY:
        return plain, ParsedStatements(plain.others, functions)
    from delpasp.language.bulk.rules import RuleReader

    return plain, ParsedStatements(plain.others, functions, RuleReader(plain.features))


def read_statements(source: Source, functions: Collection[str] = ()) -> list[tuple[Statement, Span]]:
    """Every statement of a short text, in order. Raises the first error."""
    if source.text[-1:] == "." and (fact := plain_query(source.text[:-1])):
        span = Span(source, 0, len(source.text))
        return [(Clause(fact, span=span), span)]
    found = re.finditer(STATEMENT, source.text)
    reading = ParsedStatements((Span(source, *statement.span(1)) for statement in found), functions)
    if reading.errors:
        raise reading.errors[0]
    return reading.statements


def plain_query(text: str) -> Lit | None:
    """A plain literal in ASCII without quotes, or None for any other text."""
    found = patterns.query().fullmatch(text)
    return literal(found[1], found[2][1:-1]) if found else None


def read_query(text: str) -> Lit:
    """One literal, as `parse_literal` reads it, but several times as fast if it is plain."""
    return plain_query(text) or parse_literal(text)


def read_queries(lines: Iterable[str], name: str) -> Iterator[Lit]:
    """One literal for each line that is not blank or a comment."""
    for number, line in enumerate(lines, 1):
        try:
            if query := plain_query(line.strip()) or (
                not re.fullmatch(GAP, line) and parse_literal(line.rstrip(), name)
            ):
                yield query
        except DelpError as error:
            raise type(error)(error.message, error.place and error.place._replace(line=number)) from None
