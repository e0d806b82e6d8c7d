"""The spelling of tokens. The parser, the bulk reader and the writer all build on these patterns.

Each takes linear time on any text. Groups repeat inside atomic groups, because Python 3.11.2 gets `(...)*+` wrong.
"""

from __future__ import annotations

import re

from delpasp.language.dates import TIME

COMMENT = r"%[^\r\n]*+|/\*(?s:.*?)\*/"
GAP = rf"(?>(?:[\s\x1a]++|{COMMENT}|\ufeff\s*+|\u200b\s*+)*)"
NAME_TAIL = r"\w*+(?:-\w++(?>(?:-\w++)*)|)"
DECIMAL = r"[0-9]++(?:\.[0-9]++|)"
QUOTED = r""""(?>(?:[^"\\\r\n]++|\\.)*)"|'(?>(?:[^'\\\r\n]++|\\.|'')*)'"""
NUMBER = r"(?:[0-9]++(?:\.[0-9]++|)|\.[0-9]++)(?:[eE][-+]?+[0-9]++|)"
MOMENT = rf"(?:(?:19|20)[0-9]{{2}}-[0-9]{{1,2}}-[0-9]{{1,2}}|[0-9]{{4}}-[01][0-9]-[0-3][0-9])(?:T{TIME}|)|{TIME}"
"""What is taken for a date or a time, so that a slip such as 2024-13-01 is refused and not subtracted."""
_UNCLOSED = r"""["'][^\r\n]*+|/\*(?s:.*)"""
_SYMBOL = r"-<|<-|=<|<=|>=|\\=|!=|//|:-|::"

TOKEN = (
    rf"{GAP}([A-Z_]\w*+|[^\W\d]{NAME_TAIL}|(?:(?:{MOMENT})(?![0-9])|{NUMBER})\w*+"
    rf"|{QUOTED}|{_UNCLOSED}|\#\w++|{_SYMBOL}|(?s:.)|\Z)"
)
"""A gap, and in a group the token after it."""
STATEMENT = rf"""{GAP}((?>(?:[^.%/"']++|\.(?=[0-9])|{COMMENT}|{QUOTED}|/(?!\*))*)(?:\.|{_UNCLOSED}|\Z))"""
"""A gap, and in a group everything up to the dot that ends a statement, whether or not it can be parsed."""

DIGITS = frozenset("0123456789")
SYNONYMS = {"⤙": "-<", "←": "<-", "∼": "~", "¬": "~", "<=": "=<", "!=": "\\="}
KEYWORDS = frozenset({"true", "not", "use_criterion", "has_priority", "is_a_built_in"})
ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", '"': '"', "'": "'"}

_NAME = rf"[^\W\d]{NAME_TAIL}"
_ESCAPE = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)"


def is_name(text: str) -> bool:
    """Whether the text is one word, as predicates, labels, variables and unquoted constants are."""
    if text.isascii() and "-" not in text:
        return text.isidentifier()
    return re.fullmatch(_NAME, text) is not None and not (starts_variable(text) and "-" in text)


def starts_variable(word: str) -> bool:
    return word[0] == "_" or word[0].isupper()


def starts_number(token: str) -> bool:
    """Whether the token is a number, a date or a time, or a slip for one."""
    return token.removeprefix(".")[:1] in DIGITS


def unquote(token: str) -> str:
    r"""The constant that a quoted token spells. Raises ValueError, with the culprit, for an unknown escape.

    >>> unquote(r"'it''s \x41'")
    "it's A"
    """
    text, doubled = token[1:-1], "|''" if token[0] == "'" else ""
    return re.sub(_ESCAPE + doubled, _unescape, text) if "\\" in text or "''" in text else text


def _unescape(found: re.Match[str]) -> str:
    code = found[0][1:]
    if code in ESCAPES:
        return ESCAPES[code]
    if len(code) == 1 or int(code[1:], 16) > 0x10FFFF:
        raise ValueError(found[0])
    return chr(int(code[1:], 16))
