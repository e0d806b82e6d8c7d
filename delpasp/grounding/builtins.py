"""Exact arithmetic and comparisons on ground terms.

>>> evaluate(("+", ("/", 1, 2), ("/", 3, 2))), compare(("<", "apple", "pear"))
(2, True)
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from delpasp.errors import LimitError
from delpasp.language.numbers import ratio
from delpasp.language.spelling import MOD, is_operation, spell
from delpasp.language.terms import Lit, Term, Var
from delpasp.limits import MAX_TERM_SIZE

STRANGERS = {(f"\0{name}",): Var(name) for name in "XYZ"}
"""Terms that no program has, which stand for all those that a query could bring. No order holds for them."""

_ORDERS = {"<": operator.lt, "=<": operator.le, ">": operator.gt, ">=": operator.ge}
_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": ratio,
    "//": operator.floordiv,
    MOD: operator.mod,
}
_MAX_BITS = MAX_TERM_SIZE * 10 // 3


class Undefined(Exception):
    """A built-in has no value for these terms."""


def evaluate(term: Term) -> Any:
    if not isinstance(term, str | tuple):
        return term
    if not is_operation(term):
        raise Undefined(f"{spell(term)} is not a number")
    if len(term) == 2:
        return -evaluate(term[1])
    try:
        value = _OPERATIONS[term[0]](evaluate(term[1]), evaluate(term[2]))
    except ZeroDivisionError:
        raise Undefined(f"{spell(term)} divides by zero") from None
    if value.numerator.bit_length() > _MAX_BITS or value.denominator.bit_length() > _MAX_BITS:
        raise LimitError(f"a computed number has more than {MAX_TERM_SIZE:,} digits, which is the limit")
    return value.numerator if value.denominator == 1 else value


def compare(literal: Lit) -> bool:
    """Whether a ground built-in holds."""
    name, left, right = literal
    if name in _ORDERS:
        if type(left) is not type(right) or type(left) is tuple:
            left, right = (evaluate(side) if is_operation(side) else side for side in (left, right))
            if isinstance(left, tuple) or isinstance(right, tuple) or isinstance(left, str) != isinstance(right, str):
                raise Undefined(f"{spell(left)} and {spell(right)} have no order; compare two numbers or two texts")
        return bool(_ORDERS[name](left, right))
    return bool(left == (evaluate(right) if name == "is" else right)) != bool(name == "\\=")
