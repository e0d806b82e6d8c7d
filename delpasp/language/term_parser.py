"""The part of the grammar below clauses: tokens, terms, literals and built-ins."""

from __future__ import annotations

import re
from itertools import islice
from typing import NoReturn

from delpasp.errors import DelpError, DelpSyntaxError, LimitError, printable
from delpasp.language.numbers import read_number
from delpasp.language.source import Span
from delpasp.language.spelling import MOD, PRECEDENCE, is_operation
from delpasp.language.terms import BUILT_INS, LIST, Lit, Term, Var, nesting
from delpasp.language.tokens import DECIMAL, ESCAPES, KEYWORDS, SYNONYMS, TOKEN, is_name, starts_variable
from delpasp.limits import MAX_NESTING

BAD_BYTES = "these bytes are not valid in the file's encoding; name it with --encoding, such as latin-1 or utf-16"
WEIGHTS = (
    "weights belong to other formalisms; give the rules labels and order those, as in `r1: a -< b.` and `r1 > r2.`"
)
_ADVICE = {
    ";": "`;` is not supported; write one rule for each alternative, or register a Python function as a built-in",
    ":-": "Prolog clauses are not run; write `<-` for a strict rule or `-<` for a defeasible one, use the built-ins "
    "=, \\=, <, =<, >, >= and is, or register a Python function with functions=",
    "@": WEIGHTS,
    "::": WEIGHTS,
    "|": "a list has no `|`; write out its items, as in [a, b]",
    "/*": "this comment is never closed; end it with */",
    "\x00": BAD_BYTES,
    "#": "`#` starts a directive, such as #prefer; a comment starts with %",
    "//": "a comment starts with %, not //",
    **dict.fromkeys("\"'", "this quoted text is never closed; end it on the same line with the same quote"),
    **dict.fromkeys("“”‘’", "this is a curly quote; use \" or '"),
}


class TermParser:
    """A cursor over the tokens of one statement. The empty token stands for its end."""

    def __init__(self, span: Span) -> None:
        self.span = span
        self.tokens = [SYNONYMS.get(t, t) for t in TOKEN.findall(span.source.text, span.start, span.end)] + ["", ""]
        self.at = 0
        self._blanks = 0

    def offsets(self, at: int) -> tuple[int, int]:
        """Where a token starts and ends in the source."""
        source, start, end = self.span
        found = next(islice(TOKEN.finditer(source.text, start, end), at, None), None)
        return found.span(1) if found else (end, end)

    def fail(self, message: str, at: int | None = None, kind: type[DelpError] = DelpSyntaxError) -> NoReturn:
        at = self.at if at is None else at
        offset = self.offsets(at)[0] if self.tokens[at] or not at else self.offsets(at - 1)[1]
        raise kind(message, self.span.source.place(offset))

    def unexpected(self, wanted: str) -> NoReturn:
        token = self.tokens[self.at]
        if _undecoded(token):
            self.fail(BAD_BYTES)
        found = f"`{printable(token[:40])}`" if token else "nothing more"
        self.fail(_ADVICE.get(token) or f"expected {wanted}, but found {found}")

    def take(self, token: str) -> bool:
        found = self.tokens[self.at] == token
        self.at += found
        return found

    def expect(self, token: str, wanted: str = "") -> None:
        if not self.take(token):
            self.unexpected(wanted or f"`{token}`")

    def name(self, wanted: str) -> str:
        word = self.tokens[self.at]
        if not (word.isidentifier() and word.isascii()) and not is_name(word):
            self.unexpected(wanted)
        self.at += 1
        return word

    def literal(self) -> Lit:
        sign = "~" if self.take("~") else ""
        name = self.name("a literal, such as flies(tina) or ~flies(X)")
        if name in KEYWORDS:
            self.fail(f"`{name}` is a reserved word, and cannot name a predicate here", self.at - 1)
        arguments = self.terms(")", 0) if self.take("(") else []
        if name == "is" and len(arguments) == 2:
            self.fail("`is` is a built-in, written as `Y is X + 1`; choose another name for a predicate", self.at - 1)
        return (sign + name, *arguments)

    def terms(self, closer: str, depth: int) -> list[Term]:
        self._check_nesting(depth)
        items = [self.term(depth)]
        while self.take(","):
            items.append(self.term(depth))
        if self.tokens[self.at] in PRECEDENCE:
            self.fail(
                "arithmetic is not allowed inside a term; compute it first, as in `Y is X + 1`, or quote the text"
            )
        self.expect(closer, f"`,` or `{closer}`")
        return items

    def term(self, depth: int = 0) -> Term:
        token = self.tokens[self.at]
        if token == "-" and self.tokens[self.at + 1][:1].isdigit():
            self.at += 1
            return -self._number()
        if token[:1].isdigit():
            return self._number()
        if len(token) > 1 and token[0] in "\"'":
            return self._quoted()
        if self.take("["):
            return (LIST,) if self.take("]") else (LIST, *self.terms("]", depth + 1))
        word = self.name('a term, such as tina, X, 42 or "some text"')
        if starts_variable(word):
            if self.tokens[self.at] == "(":
                self.fail("a compound term starts in lower case; a capital starts a variable", self.at - 1)
            self._blanks += word == "_"
            return Var(f"_#{self._blanks}" if word == "_" else word)
        if self.take("("):
            if word == "is":
                self.fail("`is` is a built-in, and cannot name a compound term", self.at - 2)
            return (word, *self.terms(")", depth + 1))
        return word

    def _number(self) -> Term:
        token = self.tokens[self.at]
        if not re.fullmatch(rf"{DECIMAL}|[0-9]+r0*[1-9][0-9]*", token):
            self.fail(
                f'`{token[:40]}` is not a number; write one as 42, 0.1 or 1r3, or quote it as text: "{token[:40]}"'
            )
        self.at += 1
        return read_number(token)

    def _quoted(self) -> str:
        token = self.tokens[self.at]
        if _undecoded(token):
            self.fail(BAD_BYTES)

        def unescape(found: re.Match[str]) -> str:
            code = found[0][1:]
            if code in ESCAPES:
                return ESCAPES[code]
            if len(code) == 1 or int(code[1:], 16) > 0x10FFFF:
                self.fail(f"`\\{printable(code)}` is no escape; write a backslash as `\\\\`")
            return chr(int(code[1:], 16))

        doubled = "|''" if token[0] == "'" else ""
        text = re.sub(rf"\\(?:x[0-9a-fA-F]{{2}}|u[0-9a-fA-F]{{4}}|U[0-9a-fA-F]{{8}}|.){doubled}", unescape, token[1:-1])
        self.at += 1
        return text

    def at_built_in(self) -> bool:
        """Whether the condition that starts here has a built-in's operator outside all brackets."""
        depth, previous = 0, ""
        for at in range(self.at, len(self.tokens)):
            token = self.tokens[at]
            if depth == 0 and previous:
                if token in BUILT_INS or token == "<-":
                    return True
                if token not in PRECEDENCE and token != "(" and previous not in PRECEDENCE:
                    return False
            depth += (token in ("(", "[")) - (token in (")", "]"))
            if depth < 0 or (not previous and token in ("~", ".", ",")):
                return False
            previous = token
        return False

    def built_in(self) -> Lit:
        start = self.at
        left = self._expression(1, 0)
        operator = self.tokens[self.at]
        if operator == "<-":  # Inside a body, `A<-4` compares A with -4.
            operator, self.tokens[self.at] = "<", "-"
        elif operator in BUILT_INS:
            self.at += 1
        else:
            self.unexpected("one of =, \\=, <, =<, >, >= and is")
        if self.tokens[self.at] in ("=", ":", "\\=", ">"):
            self.fail("the built-ins are =, \\=, <, =<, >, >= and is", self.at - 1)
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
            value = MOD if operator == "mod" else operator, value, self._expression(PRECEDENCE[operator] + 1, depth + 1)
            self._check_nesting(depth + nesting(value))
        return value

    def _operand(self, depth: int) -> Term:
        if self.take("("):
            value = self._expression(1, depth + 1)
            self.expect(")")
            return value
        following = self.tokens[self.at + 1]
        if not following[:1].isdigit() and self.take("-"):
            if is_name(following) and not starts_variable(following):
                self.fail("a body cannot hold an arrow, or the negative of a name; is a dot missing before this rule?")
            return "-", self._expression(3, depth + 1)
        return self.term(depth)

    def _check_nesting(self, depth: int) -> None:
        if depth > MAX_NESTING:
            self.fail(f"this term is nested more than {MAX_NESTING} deep, which is the limit", kind=LimitError)


def _undecoded(token: str) -> bool:
    return not token.isascii() and any("\ud800" <= character <= "\udfff" for character in token)
