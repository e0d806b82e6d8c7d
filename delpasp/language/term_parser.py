"""The part of the grammar below clauses: tokens, terms and literals."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NoReturn

from delpasp.errors import DelpError, DelpSyntaxError, LimitError
from delpasp.language import advice, dates
from delpasp.language.constants import BOOLEANS, constant
from delpasp.language.numbers import read_number
from delpasp.language.operators import AGGREGATES, INFIX, IS
from delpasp.language.source import Span
from delpasp.language.terms import LIST, Lit, Term, Var
from delpasp.language.tokens import (
    KEYWORDS,
    MOMENT,
    NUMBER,
    QUOTED,
    SYNONYMS,
    TOKEN,
    is_name,
    starts_number,
    starts_variable,
    unquote,
)
from delpasp.limits import MAX_NESTING, check_time

BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}


class TermParser:
    """A cursor over the tokens of a span. The empty token stands for its end."""

    def __init__(self, span: Span) -> None:
        self.span = span
        tokens = re.compile(TOKEN).findall(span.source.text, span.start, span.end)
        self.tokens: list[str] = [SYNONYMS.get(token, token) for token in tokens] + ["", ""]
        self.at = 0
        self.has_aggregates = not AGGREGATES.keys().isdisjoint(tokens)
        self._blanks = 0
        self._height = 0
        """How deeply the term or expression that was read last is nested."""
        self._offsets: list[tuple[int, int]] = []
        self._matches: Iterator[re.Match[str]] | None = None

    def offsets(self, at: int) -> tuple[int, int]:
        """Where a token starts and ends in the source."""
        source, start, end = self.span
        self._matches = self._matches or re.compile(TOKEN).finditer(source.text, start, end)
        self._offsets += (found.span(1) for found in islice(self._matches, max(0, at + 1 - len(self._offsets))))
        return self._offsets[at] if at < len(self._offsets) else (end, end)

    def fail(self, message: str, at: int | None = None, kind: type[DelpError] = DelpSyntaxError) -> NoReturn:
        at = self.at if at is None else at
        offset = self.offsets(at)[0] if self.tokens[at] or not at else self.offsets(at - 1)[1]
        raise kind(message, self.span.source.place(offset))

    def unexpected(self, wanted: str, hint: str = "") -> NoReturn:
        self.fail(advice.about(self.span.source.text[slice(*self.offsets(self.at))], wanted, hint))

    def take(self, token: str) -> bool:
        found = self.tokens[self.at] == token
        self.at += found
        return found

    def expect(self, token: str, wanted: str = "", hint: str = "") -> None:
        if not self.take(token):
            self.unexpected(wanted or f"`{token}`", hint)

    def name(self, wanted: str, hint: str = "") -> str:
        word = self.tokens[self.at]
        if not is_name(word):
            self.unexpected(wanted, "put spaces around the `-`" if word[:1].isupper() else hint)
        self.at += 1
        return word

    def literal(self) -> Lit:
        name = self.predicate()
        return (name, *self.terms(")", 0)) if self.take("(") and not self.take(")") else (name,)

    def predicate(self) -> str:
        """The name that starts a literal, with its sign."""
        sign = ""
        while self.take("~"):
            sign = "" if sign else "~"
        hint = "negate it with `~`" if self.tokens[self.at] in ("-", "!") else ""
        if self.tokens[self.at][:1] in ('"', "'"):
            name = self.quoted()
            if not name[:1].isalnum() or not name.isprintable():
                self.fail("a quoted predicate starts with a letter or a digit, and stays on one line", self.at - 1)
        else:
            name = self.name("a literal, such as flies(tina) or ~flies(X)", hint)
        if name in KEYWORDS:
            hint = "for a negative literal write `~`" if name == "not" else "choose another name"
            self.fail(f"`{name}` is a reserved word, and cannot start a literal; {hint}", self.at - 1)
        if name == IS:
            self.fail("`is` is a built-in, written as `Y is X + 1`; choose another name for a predicate", self.at - 1)
        return sign + name

    def terms(self, closer: str, depth: int) -> list[Term]:
        self._check_nesting(depth)
        if self.tokens[self.at] == ")" == closer:
            self.fail("there is nothing between these brackets; leave them out", self.at - 1)
        items = [self.term(depth)]
        height = self._height
        while self.take(","):
            if not len(items) % 10_000:
                check_time()
            items.append(self.term(depth))
            height = max(height, self._height)
        if self.tokens[self.at] == "/" == self.tokens[self.at + 2]:
            self.fail("write a date as 2024-06-30, with the year first", self.at - 1)
        if dates.kind(self.tokens[self.at]) == "time" and dates.kind(self.tokens[self.at - 1]):
            self.fail("join a date and its time with a T, as in 2024-06-30T09:30")
        if self.tokens[self.at] in INFIX:
            self.fail(
                "arithmetic is not allowed inside a term; compute it first, as in `Y is X + 1`, or quote the text"
            )
        if not self.take(closer):
            token, end = self.tokens[self.at], self.offsets(self.at)[1]
            is_final_dot = token == "." and not self.span.source.text[end : end + 1].strip()
            is_open = is_final_dot or token in ("", "<-", "-<", ")", "]")
            self.unexpected(f"`,` or `{closer}`", "close the bracket" if is_open else advice.QUOTE_IT)
        self._height = height + 1
        return items

    def term(self, depth: int = 0) -> Term:
        token = self.tokens[self.at]
        self._height = 0
        if token == "-" and starts_number(self.tokens[self.at + 1]):
            self.at += 1
            if isinstance(number := self._number(), str):
                self.fail("a date or a time has no negative; remove the `-`", self.at - 2)
            return -number
        if starts_number(token):
            return self._number()
        if token[:1] in ('"', "'"):
            return constant(self.quoted())
        if self.take("["):
            return (LIST,) if self.take("]") else (LIST, *self.terms("]", depth + 1))
        word = self.name('a term, such as tina, X, 0.5 or "some text"')
        if starts_variable(word):
            if self.tokens[self.at] == "(":
                self.fail("a compound term starts in lower case; a capital starts a variable", self.at - 1)
            if word in BOOLEANS:
                return BOOLEANS[word]
            self._blanks += word == "_"
            return Var(f"_#{self._blanks}" if word == "_" else word)
        if self.take("("):
            if word == IS:
                self.fail("`is` is a built-in, and cannot name a compound term; choose another name", self.at - 2)
            return (word, *self.terms(")", depth + 1))
        return word

    def _number(self) -> Term:
        """A number, a date or a time."""
        token = self.tokens[self.at]
        self.at += 1
        if not (token.isascii() and token.isdigit()) and not re.fullmatch(rf"{NUMBER}|[0-9]++r0*+[0-9]++", token):
            if dates.kind(token):
                return dates.normal(token)
            text = advice.shown(token)
            if re.match(MOMENT, token):
                forms = "write one as 2024-06-30, 09:30 or 2024-06-30T09:30, or put spaces around a minus sign"
                self.fail(f"`{text}` is not a date or a time; {forms}", self.at - 1)
            self.fail(
                f'`{text}` is not a number; write one as 42, 0.1 or 1r3, or quote it as text: "{text}"', self.at - 1
            )
        try:
            return read_number(token)
        except LimitError as error:
            self.fail(error.message, self.at - 1, type(error))

    def quoted(self) -> str:
        token = self.tokens[self.at]
        if not re.fullmatch(QUOTED, token):
            self.fail(advice.UNCLOSED_QUOTE)
        if advice.is_undecoded(token):
            self.fail(advice.BAD_BYTES)
        self.at += 1
        try:
            return unquote(token)
        except ValueError as error:
            self.fail(f"`{advice.shown(str(error))}` is no escape; write a backslash as `\\\\`", self.at - 1)

    def _check_nesting(self, depth: int) -> None:
        if depth > MAX_NESTING:
            self.fail(f"this term is nested more than {MAX_NESTING} deep, which is the limit", kind=LimitError)
