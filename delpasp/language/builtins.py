"""Evaluating the built-ins that `operators` lists.

>>> evaluate(("+", ("/", 1, 2), ("/", 3, 2))), holds(("<", "apple", "pear"))
(2, True)
>>> solve(("is", Var("Due"), ("+", "2024-06-30", 30)))
[('is', '2024-07-30', ('+', '2024-06-30', 30))]
"""

from __future__ import annotations

import re
from collections.abc import Container
from typing import Any

from delpasp.errors import LimitError
from delpasp.language import dates
from delpasp.language.constants import looks_like
from delpasp.language.numbers import read_number
from delpasp.language.operators import (
    BUILT_INS,
    EQUAL,
    FUNCTIONS,
    IN,
    IS,
    OPERATIONS,
    UNEQUAL,
    is_operation,
    looks_like_call,
)
from delpasp.language.spelling import spell
from delpasp.language.terms import LIST, Binding, Lit, Term, Var, is_ground, match, substitute, unify, variables
from delpasp.language.tokens import DECIMAL
from delpasp.limits import MAX_TERM_SIZE

_MAX_BITS = MAX_TERM_SIZE * 10 // 3
_QUANTITY = rf"(-?{DECIMAL})( [^\W\d]+|)"
"""Figures, and perhaps a unit, as in "9 kg"."""
_SORTS = {"n": "a number", "d": "a date", "t": "a time"}
_REMEDIES = {
    "an amount": "write it as a plain number, or give its column the type number",
    "a date or a time": 'write it as 2024-06-30 or 09:30, or give its column a type such as date("%d/%m/%Y")',
}


class Undefined(Exception):
    """A built-in has no value for these terms."""


def inputs(literal: Lit) -> Lit:
    """The arguments of a built-in that must be ground before it is solved. `=` has none, but see `is_ready`."""
    places = BUILT_INS[literal[0]].inputs
    return tuple([literal[n] for n in (1, 2) if n in places or is_operation(literal[n])])


def is_ready(literal: Lit, known: Container[Term] = ()) -> bool:
    """Whether `solve` can take the built-in once the known variables have their values."""
    choices = [literal[1:2], literal[2:]] if literal[0] == EQUAL else [inputs(literal)]
    return any(all(var in known for var in variables(*terms)) for terms in choices)


def solve(literal: Lit) -> list[Lit]:
    """The instances that hold of a built-in which is ready."""
    if is_ground(literal):
        return [literal] if holds(literal) else []
    name, left, right = literal
    if name == EQUAL:
        return [] if (equal := unify([(left, right)])) is None else [substitute(literal, equal)]
    values = _members(right) if name == IN else [evaluate(right)]
    return [(name, value, right) for value in dict.fromkeys(values) if type(left) is Var or _fits(left, value)]


def _fits(pattern: Term, value: Term) -> bool:
    binding: Binding = {}
    return match(pattern, value, binding)


def holds(literal: Lit) -> bool:
    """Whether a ground built-in holds."""
    name, left, right = literal
    if order := BUILT_INS[name].order:
        if type(left) is not int or type(right) is not int:
            left, right = _value(left), _value(right)
            check_order(left, right)
        return bool(order(left, right))
    if name == IN:
        return _value(left) in _members(right)
    return bool((left == (evaluate(right) if name == IS else right)) != (name == UNEQUAL))


def _members(term: Term) -> Lit:
    if not isinstance(term, tuple) or term[0] != LIST:
        raise Undefined(f"{spell(term)} is not a list")
    return term[1:]


def _value(term: Term) -> Term:
    return evaluate(term) if is_operation(term) else term


def _sort(value: Term) -> str:
    """`n` for a number, `d` for a date, `t` for a time, and otherwise the empty text."""
    if isinstance(value, str):
        return (dates.kind(value) or "")[:1]
    return "" if isinstance(value, tuple) else "n"


def _hint(*values: Term) -> str:
    """What to do about a value that was probably meant as a number or a date."""
    for value in values:
        if isinstance(value, str) and (guess := looks_like(value)):
            return f"; {spell(value)} looks like {guess} but is text, so {_REMEDIES[guess]}"
        if looks_like_call(value):
            return f"; `=` does no arithmetic, so compute it with `is`, as in `Y is {spell(value)}`"
    return ""


def check_order(left: Term, right: Term) -> None:
    """Raise Undefined unless the two values have an order that can be trusted."""
    if (sort := _sort(left)) and sort == _sort(right):
        return
    hint = _hint(left, right) or _text_problem(left, right)
    if hint:
        raise Undefined(f"{spell(left)} and {spell(right)} have no order{hint}")


def _text_problem(left: Term, right: Term) -> str:
    if isinstance(left, str) and isinstance(right, str):
        if not ("-" <= left < ":" or "-" <= right < ":"):  # Neither starts with a digit or a minus sign.
            return ""
        sorts = {_sort(left), _sort(right)}
        first, second = (re.fullmatch(_QUANTITY, side) for side in (left, right))
        if first and second and first[2] == second[2]:
            agrees = (left < right) == (read_number(first[1]) < read_number(second[1]))
            return "" if agrees else "; they look like amounts but are text, so " + _REMEDIES["an amount"]
        # A year or a month alone, such as "2024-06", sorts just before its days.
        is_period = "d" in sorts and any(re.fullmatch("[0-9]{4}(-[0-9]{2})?", side) for side in (left, right))
        if sorts == {""} or is_period:
            return ""
    return "; compare two numbers, two dates, two times or two texts"


def evaluate(term: Term) -> Any:
    """The number, date or time that a ground expression stands for."""
    if not isinstance(term, str | tuple):
        return term
    if not is_operation(term):
        if not _sort(term):
            is_call = isinstance(term, tuple) and term[0] != LIST
            hint = _hint(term) or is_call * f"; the functions are {', '.join(FUNCTIONS)}"
            raise Undefined(f"{spell(term)} is not a number{hint}")
        return term
    operation, values = OPERATIONS[term[0]], [part if type(part) is int else evaluate(part) for part in term[1:]]
    sorts = "".join(["n" if type(value) is int else _sort(value) for value in values])
    compute = operation.form_for(sorts)
    if not compute:
        given = " and ".join(_SORTS[sort] for sort in sorts)
        raise Undefined(f"{spell(term)} has no value, as `{operation.symbol}` does not take {given}")
    try:
        value = compute(*values)
    except ZeroDivisionError:
        raise Undefined(f"{spell(term)} divides by zero") from None
    except OverflowError:
        raise Undefined(f"{spell(term)} is outside the years 1 to 9999") from None
    except ValueError as error:
        raise Undefined(f"{spell(term)} {error}") from None
    if isinstance(value, str):
        return value
    if value.numerator.bit_length() > _MAX_BITS or value.denominator.bit_length() > _MAX_BITS:
        raise LimitError(f"a computed number has more than {MAX_TERM_SIZE:,} digits, which is the limit")
    return value.numerator if value.denominator == 1 else value
