"""What to tell someone who wrote a thing that is not in the language."""

from __future__ import annotations

from delpasp.errors import printable
from delpasp.language.operators import AGGREGATES, RELATIONS

BAD_BYTES = "these bytes are not valid in the file's encoding; name it with --encoding, such as latin-1 or utf-16"
WEIGHTS = (
    "weights belong to other formalisms; give the rules labels and order those, as in `r1: a -< b.` and `r1 > r2.`"
)
ARROWS = "write `<-` for a strict rule or `-<` for a defeasible one, with the head on the left"
OPERATORS = f"the built-ins {', '.join([*RELATIONS][:-1])} and {[*RELATIONS][-1]}"
UNCLOSED_QUOTE = "this quoted text is never closed; end it on the same line with the same quote"
QUOTE_IT = 'quote text that is more than one plain word, as in "Acme Corp."'
NAME_THE_AGGREGATE = "give the aggregate's value a name first, as in `N = #count{C : child(C)}, M is N + 1`"
A_LIST = "`in` takes a list, as in `X in [a, b]`; for a range, write `X >= 1, X =< 5`"
TWO_COMPARISONS = "a condition has one comparison; write `1 < X, X < 5` for `1 < X < 5`"
AN_AGGREGATE = f"an aggregate is written as `N = #count{{C : child(P, C)}}`, with one of {', '.join(AGGREGATES)}"
COMMA_FOR_DOT = "a rule has only one arrow; if a new rule starts here, end the one before it with a dot"

_BY_TOKEN = {
    ";": f"`;` is not supported; write one rule for each alternative, use {OPERATORS}, "
    "or register a Python function with functions=",
    ":-": f"Prolog clauses are not run; write a rule with `<-` (strict) or `-<` (defeasible), use {OPERATORS}, "
    "or register a Python function with functions=",
    "@": WEIGHTS,
    "::": WEIGHTS,
    "|": "`|` is not supported; write out a list's items, as in [a, b], or one rule for each alternative",
    "^": "there are no powers; multiply, or register a Python function with functions=",
    "&": "`&` is not supported; put a comma between the conditions of a rule",
    "\\": "`\\` is not supported here; write `not a` to assume that a does not hold, and `\\=` for not equal",
    "#": "`#` starts a directive, such as #prefer; a comment starts with %",
    "//": "a comment starts with %, not //",
    "\x1b": "this starts a terminal's colour code; save the text without colours",
    "≤": "write `=<` for `≤`",
    "≥": "write `>=` for `≥`",
    "≠": "write `\\=` for `≠`",
    **dict.fromkeys("“”‘’„«»", "this is a curly quote; use \" or '"),
    **dict.fromkeys("–—−‐‑", "this is a typographic dash; use the plain `-`"),
}


def is_undecoded(text: str) -> bool:
    """Whether the text holds bytes that were read in the wrong encoding."""
    try:
        return b"\0" in text.encode()
    except UnicodeEncodeError:
        return True


def shown(token: str) -> str:
    return printable(token[:40]) + "..." * (len(token) > 40)


def about(token: str, wanted: str, hint: str = "") -> str:
    """The message for a token that stands where something else was wanted."""
    if token.startswith("/*"):
        return "this comment is never closed; end it with */"
    if is_undecoded(token):
        return BAD_BYTES
    if token in _BY_TOKEN and not (hint == QUOTE_IT and token in ("@", "^", "&", "\\", "#", "//", "::")):
        return _BY_TOKEN[token]
    found = f"`{shown(token)}`" if token else "nothing more"
    return f"expected {wanted}, but found {found}" + (f"; {hint}" if hint else "")
