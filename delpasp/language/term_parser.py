"""The part of the grammar below clauses: tokens, terms, literals and built-ins."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NoReturn

from delpasp.errors import DelpError, DelpSyntaxError, LimitError
from delpasp.language import advice
from delpasp.language.numbers import read_number
from delpasp.language.source import Span
from delpasp.language.spelling import MOD, PRECEDENCE, is_operation
from delpasp.language.terms import BUILT_INS, LIST, Lit, Term, Var
from delpasp.language.tokens import (
    DECIMAL,
    DIGITS,
    KEYWORDS,
    QUOTED,
    SYNONYMS,
    TOKEN,
    is_name,
    starts_variable,
    unquote,
)
from delpasp.limits import MAX_NESTING, check_time

BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}
_SEPARATORS = frozenset({",", ".", ";", "}", "~", ""})


class TermParser:
    """A cursor over the tokens of a span. The empty token stands for its end."""

    def __init__(self, span: Span) -> None:
        self.span = span
        tokens = TOKEN.findall(span.source.text, span.start, span.end)
        self.tokens: list[str] = [SYNONYMS.get(token, token) for token in tokens] + ["", ""]
        self.at = 0
        self._blanks = 0
        self._height = 0
        """How deeply the term or expression that was read last is nested."""
        self._offsets: list[tuple[int, int]] = []
        self._matches: Iterator[re.Match[str]] | None = None

    def offsets(self, at: int) -> tuple[int, int]:
        """Where a token starts and ends in the source."""
        source, start, end = self.span
        self._matches = self._matches or TOKEN.finditer(source.text, start, end)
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
        return (name, *self.terms(")", 0)) if self.take("(") else (name,)

    def predicate(self) -> str:
        """The name that starts a literal, with its sign."""
        sign = "~" if self.take("~") else ""
        hint = "negate it with `~`" if self.tokens[self.at] in ("-", "!") else ""
        name = self.name("a literal, such as flies(tina) or ~flies(X)", hint)
        if name in KEYWORDS:
            hint = "for a negative literal write `~`" if name == "not" else "choose another name"
            self.fail(f"`{name}` is a reserved word, and cannot start a literal; {hint}", self.at - 1)
        if name == "is":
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
        if self.tokens[self.at] in PRECEDENCE:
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
        if token == "-" and self.tokens[self.at + 1][:1] in DIGITS:
            self.at += 1
            return -self._number()
        if token[:1] in DIGITS:
            return self._number()
        if token[:1] in ('"', "'"):
            return self.quoted()
        if self.take("["):
            return (LIST,) if self.take("]") else (LIST, *self.terms("]", depth + 1))
        word = self.name('a term, such as tina, X, 0.5 or "some text"')
        if starts_variable(word):
            if self.tokens[self.at] == "(":
                self.fail("a compound term starts in lower case; a capital starts a variable", self.at - 1)
            self._blanks += word == "_"
            return Var(f"_#{self._blanks}" if word == "_" else word)
        if self.take("("):
            if word == "is":
                self.fail("`is` is a built-in, and cannot name a compound term; choose another name", self.at - 2)
            return (word, *self.terms(")", depth + 1))
        return word

    def _number(self) -> Term:
        token = self.tokens[self.at]
        if not (token.isascii() and token.isdigit()) and not re.fullmatch(rf"{DECIMAL}|[0-9]++r0*+[0-9]++", token):
            text = advice.shown(token)
            self.fail(f'`{text}` is not a number; write one as 42, 0.1 or 1r3, or quote it as text: "{text}"')
        self.at += 1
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

    def at_built_in(self) -> bool:
        """Whether the condition that starts here has a built-in's operator outside all brackets."""
        tokens, depth, previous = self.tokens, 0, ""
        for at in range(self.at, len(tokens)):
            token = tokens[at]
            if depth == 0:
                if previous and (token in BUILT_INS or token == "<-"):
                    return True
                if token in _SEPARATORS:
                    return False
                if previous and token not in PRECEDENCE and token != "(" and previous not in PRECEDENCE:
                    return False
            depth += BRACKETS.get(token, 0)
            if depth < 0:
                return False
            previous = token
        return False

    def built_in(self) -> Lit:
        start = self.at
        if self.tokens[start][:1].isupper() and self.tokens[start + 1] == "(" and "<-" in self.tokens[start:]:
            self.fail(advice.COMMA_FOR_DOT)
        left = self._expression(1, 0)
        operator = self.tokens[self.at]
        if operator == "<-":  # Inside a body, `A<-4` compares A with -4.
            touches = self.offsets(self.at)[1] == self.offsets(self.at + 1)[0]
            is_named = isinstance(left, str | tuple) and not is_operation(left)
            if is_named or not (touches or self.tokens[self.at + 1][:1] in DIGITS):
                self.fail(advice.COMMA_FOR_DOT, start)
            operator, self.tokens[self.at] = "<", "-"
        elif operator in BUILT_INS:
            self.at += 1
        else:
            self.unexpected(f"one of {advice.OPERATORS}")
        if self.tokens[self.at] in ("=", ":", "\\=", ">", "<", "/"):
            self.fail(f"there is no such operator; use one of {advice.OPERATORS}", self.at - 1)
        right = self._expression(1, 0)
        unevaluated = {"is": [left], "=": [left, right], "\\=": [left, right]}.get(operator, [])
        if any(map(is_operation, unevaluated)):
            self.fail(f"`{operator}` does no arithmetic here; compute the value first, as in `Y is X + 1`", start)
        return operator, left, right

    def _expression(self, precedence: int, depth: int) -> Term:
        self._check_nesting(depth)
        value = self._operand(depth)
        while PRECEDENCE.get(operator := self.tokens[self.at], 0) >= precedence:
            self.at += 1
            height = self._height
            value = MOD if operator == "mod" else operator, value, self._expression(PRECEDENCE[operator] + 1, depth + 1)
            self._height = max(height, self._height) + 1
            self._check_nesting(self._height)
        return value

    def _operand(self, depth: int) -> Term:
        if self.take("("):
            value = self._expression(1, depth + 1)
            self.expect(")")
            return value
        following = self.tokens[self.at + 1]
        if following[:1] not in DIGITS and self.take("-"):
            if is_name(following) and not starts_variable(following):
                self.fail(
                    f"`{advice.shown(following)}` is no number, so it has no negative; for a variable, use a capital"
                )
            value = "-", self._expression(3, depth + 1)
            self._height += 1
            self._check_nesting(self._height)
            return value
        return self.term(depth)

    def _check_nesting(self, depth: int) -> None:
        if depth > MAX_NESTING:
            self.fail(f"this term is nested more than {MAX_NESTING} deep, which is the limit", kind=LimitError)
