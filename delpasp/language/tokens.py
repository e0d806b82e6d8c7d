"""The spelling of tokens. The parser, the bulk reader and the writer all build on these patterns."""

from __future__ import annotations

import re

SPACE = r"[\s\ufeff\u200b\x1a]*+"
COMMENT = r"%[^\r\n]*+|/\*(?s:.*?)\*/"
GAP = rf"{SPACE}(?>(?:(?:{COMMENT}){SPACE})*)"
NAME_TAIL = r"\w*+(?>(?:-\w++)*)"
DECIMAL = r"[0-9]++(?:\.[0-9]++)?"
QUOTED = r""""(?>(?:[^"\\\r\n]++|\\.)*)"|'(?>(?:[^'\\\r\n]++|\\.|'')*)'"""

TOKEN = re.compile(
    rf"{GAP}([A-Z_]\w*+|[^\W\d]{NAME_TAIL}|{DECIMAL}\w*+|{QUOTED}|\#\w++|-<|<-|=<|<=|>=|\\=|!=|//|/\*|:-|::|(?s:.)|\Z)"
)
STATEMENT = rf"(?>(?:[^.%/\"'0-9A-Za-z_]++|[A-Za-z_]\w*+|{DECIMAL}|{COMMENT}|{QUOTED}|/\*(?s:.*)|[/\"'])*)(?:\.|\Z)"
"""Everything up to the dot that ends a statement, whether or not it can be parsed."""

SYNONYMS = {"⤙": "-<", "←": "<-", "∼": "~", "¬": "~", "<=": "=<", "!=": "\\="}
KEYWORDS = frozenset({"true", "not", "use_criterion", "has_priority", "is_a_built_in"})
ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", '"': '"', "'": "'"}

_NAME = re.compile(rf"[^\W\d]{NAME_TAIL}")


def is_name(text: str) -> bool:
    """Whether the text is one word, as predicates, labels, variables and unquoted constants are."""
    return _NAME.fullmatch(text) is not None and not (starts_variable(text) and "-" in text)


def starts_variable(word: str) -> bool:
    return word[0] == "_" or word[0].isupper()
