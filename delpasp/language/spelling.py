"""Terms and literals as text that reads back as the same value.

>>> spell(("~owns", "Acme Corp", ("[]", 1, "b")))
'~owns("Acme Corp", [1, b])'
"""

from __future__ import annotations

from delpasp.language.numbers import write_number
from delpasp.language.operators import AGGREGATES, BUILT_INS, OPERATIONS, is_operation
from delpasp.language.source import composed
from delpasp.language.terms import LIST, Lit, Local, Term, Var
from delpasp.language.tokens import ESCAPES, is_name, starts_variable

_ESCAPED = {character: "\\" + letter for letter, character in ESCAPES.items() if letter != "'"}


def spell(term: Term) -> str:
    """The text of a term or a literal."""
    if type(term) is str:
        return term if _is_bare(term) else quote(term)
    if not isinstance(term, tuple):
        return repr(term) if isinstance(term, Var | Local) else write_number(term)
    name = term[0]
    if name in BUILT_INS and len(term) == 3:
        left = spell(term[1])
        return f"{f'({left})' if left.startswith('not(') else left} {BUILT_INS[name].symbol} {spell(term[2])}"
    if name in AGGREGATES and len(term) == 5:
        return _spell_aggregate(term)
    if _precedence(term):
        return _spell_operation(term)
    inside = ", ".join(map(spell, term[1:]))
    if name == LIST:
        return f"[{inside}]"
    name = name if name.isascii() and name.isidentifier() else _spell_name(name)
    return f"{name}({inside})" if inside else name


def _spell_name(name: str) -> str:
    """A function, or a predicate with its sign. One such as 'works for' needs quotes."""
    if name in OPERATIONS:
        return OPERATIONS[name].symbol
    word = name.removeprefix("~")
    return name if is_name(word) and composed(word) == word else name.removesuffix(word) + quote(word)


def _spell_aggregate(literal: Lit) -> str:
    name, result, terms, conditions, absent = literal
    listed = [*map(spell, conditions[1:]), *(f"not {spell(one)}" for one in absent[1:])]
    return f"{spell(result)} = {name}{{{', '.join(map(spell, terms[1:]))} : {', '.join(listed) or 'true'}}}"


def _is_bare(text: str) -> bool:
    if text.isascii() and text.isidentifier():
        return text[0].islower() and text != "not"
    return is_name(text) and not starts_variable(text) and composed(text) == text


def quote(text: str) -> str:
    """The text in double quotes. Text that reading would compose differently is escaped down to ASCII."""
    if not text.isprintable() or '"' in text or "\\" in text:
        text = "".join([_ESCAPED.get(one) or (one if one.isprintable() else _code(one)) for one in text])
    if composed(text) != text:
        text = "".join([one if one.isascii() else _code(one) for one in text])
    return f'"{text}"'


def _code(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def _precedence(term: Term) -> int:
    return OPERATIONS[term[0]].precedence if is_operation(term) else 0


def _spell_operation(term: Lit) -> str:
    if len(term) == 2:
        return f"-{term[1]!r}" if type(term[1]) is Var else f"-({spell(term[1])})"
    operator, left, right = term
    own = _precedence(term)
    left_text = f"({spell(left)})" if 0 < _precedence(left) < own else spell(left)
    right_text = f"({spell(right)})" if 0 < _precedence(right) <= own else spell(right)
    return f"{left_text} {operator.strip()} {right_text}"


class Literal(tuple[Term, ...]):
    """A literal as users see it: a tuple of its signed name and its arguments, which prints as program text."""

    __slots__ = ()

    @property
    def predicate(self) -> str:
        return str(self[0].lstrip("~"))

    @property
    def negated(self) -> bool:
        return bool(self[0][0] == "~")

    @property
    def arguments(self) -> tuple[Term, ...]:
        return self[1:]

    def __repr__(self) -> str:
        return spell(self)
