"""The registry of built-ins: how each relation and operation is written, said and computed.

No other module lists them. `builtins` evaluates whole literals from these tables, and `spelling` writes them.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Mapping
from typing import Any

from delpasp.language import dates
from delpasp.language.numbers import ratio, rounded
from delpasp.language.terms import Lit, Term, is_ground

EQUAL, UNEQUAL, IS, IN, MOD = "=", "\\=", "is", " in ", " mod "
"""A functor in spaces can be mistaken for no name, so a program is free to have its own `in(a, b)` or `mod(a, b)`."""


class BuiltIn:
    """A relation between two terms. A literal with its name counts as a fact if it holds."""

    def __init__(
        self,
        name: str,
        words: str,
        denial: str,
        inputs: tuple[int, ...] = (1, 2),
        evaluated: tuple[int, ...] = (),
        order: Callable[[Any, Any], Any] | None = None,
    ) -> None:
        self.name, self.symbol, self.words, self.denial = name, name.strip(), words, denial
        self.inputs = inputs
        """The places in the literal that must be known. The relation gives values to the other."""
        self.evaluated = evaluated
        """The places at which arithmetic may stand."""
        self.order = order
        """Python's operator, if the relation orders its sides."""


BUILT_INS = {
    relation.name: relation
    for relation in (
        BuiltIn(EQUAL, "is", "is not", inputs=()),  # Either side will do: see `builtins.is_ready`.
        BuiltIn(UNEQUAL, "is not", "is"),
        BuiltIn("<", "is below", "is not below", evaluated=(1, 2), order=operator.lt),
        BuiltIn("=<", "is at most", "is above", evaluated=(1, 2), order=operator.le),
        BuiltIn(">", "is above", "is not above", evaluated=(1, 2), order=operator.gt),
        BuiltIn(">=", "is at least", "is below", evaluated=(1, 2), order=operator.ge),
        BuiltIn(IS, "is", "is not", inputs=(2,), evaluated=(2,)),
        BuiltIn(IN, "is one of", "is not one of", inputs=(2,), evaluated=(1,)),
    )
}


class Operation:
    """An operator or a function of arithmetic."""

    def __init__(self, functor: str, words: str, forms: Mapping[str, Callable[..., Any]], precedence: int = 0) -> None:
        self.functor, self.symbol = functor, functor.strip()
        self.words = words
        """How to say it, with `{0}` and `{1}` for its operands."""
        self.forms = forms
        """What to compute for each sequence of operands: `n` is a number, `d` a date and `t` a time.

        A form that ends in `+` is for one or more of that sort. A ValueError says why there is no value.
        """
        self.precedence = precedence
        """How tightly an operator binds. A function has 0."""

    def form_for(self, sorts: str) -> Callable[..., Any] | None:
        """What to compute for operands of these sorts, if it takes them."""
        return self.forms.get(sorts) or (self.forms.get(sorts[0] + "+") if len(set(sorts)) == 1 else None)

    @property
    def arities(self) -> range:
        lengths = [len(form) for form in self.forms]
        return range(2, sys.maxsize) if "n+" in self.forms else range(min(lengths), max(lengths) + 1)


def _whole(number: Term) -> int:
    if not isinstance(number, int):
        raise ValueError("needs a whole number as its second argument")
    return number


def _later_by(end: str, start: str) -> Term:
    return dates.days_between(start, end)


def _hours_between(start: str, end: str) -> Term:
    return 24 * dates.days_between(start, end)


OPERATIONS = {
    operation.functor: operation
    for operation in (
        Operation(
            "+",
            "{0} plus {1}",
            {"nn": operator.add, "dn": dates.add_days, "nd": lambda days, day: dates.add_days(day, days)},
            precedence=1,
        ),
        Operation(
            "-",
            "{0} minus {1}",
            {
                "nn": operator.sub,
                "n": operator.neg,
                "dd": _later_by,
                "tt": _later_by,
                "dn": lambda day, days: dates.add_days(day, -days),
            },
            precedence=1,
        ),
        Operation("*", "{0} times {1}", {"nn": operator.mul}, precedence=2),
        Operation("/", "{0} divided by {1}", {"nn": ratio}, precedence=2),
        Operation("//", "{0} divided by {1}, rounded down", {"nn": operator.floordiv}, precedence=2),
        Operation(MOD, "the remainder of {0} divided by {1}", {"nn": operator.mod}, precedence=2),
        Operation(" abs ", "the size of {0}", {"n": abs}),
        Operation(" min ", "the least of {0} and {1}", dict.fromkeys(("n+", "d+", "t+"), min)),
        Operation(" max ", "the greatest of {0} and {1}", dict.fromkeys(("n+", "d+", "t+"), max)),
        Operation(" round ", "{0} rounded", {"n": rounded, "nn": lambda value, places: rounded(value, _whole(places))}),
        Operation(" floor ", "{0} rounded down", {"n": lambda value: value // 1}),
        Operation(" ceiling ", "{0} rounded up", {"n": lambda value: -(-value // 1)}),
        Operation(" year ", "the year of {0}", {"d": lambda day: int(day[:4])}),
        Operation(" month ", "the month of {0}", {"d": lambda day: int(day[5:7])}),
        Operation(" day ", "the day of the month of {0}", {"d": lambda day: int(day[8:10])}),
        Operation(" weekday ", "the day of the week of {0}", {"d": dates.weekday}),
        Operation(" date_of ", "the date of {0}", {"d": lambda day: day[:10]}),
        Operation(" time_of ", "the time of {0}", {"d": lambda day: day[11:] or "00:00"}),
        Operation(" hours_between ", "the hours from {0} to {1}", dict.fromkeys(("dd", "tt"), _hours_between)),
        Operation(" add_months ", "{1} months after {0}", {"dn": lambda day, n: dates.add_months(day, _whole(n))}),
        Operation(" years_between ", "the whole years from {0} to {1}", {"dd": dates.years_between}),
    )
}

COUNT, SUM, MIN, MAX = "#count", "#sum", "#min", "#max"
AGGREGATES = {COUNT: "the number of", SUM: "the sum of", MIN: "the least", MAX: "the greatest"}
"""The name of each aggregate, and how to say it. `aggregates` has their form and their values."""

COMPUTED = frozenset({*BUILT_INS, *AGGREGATES})
"""The names of the conditions that are worked out, and not derived. One that holds counts as a fact."""

RELATIONS = {relation.symbol: relation for relation in BUILT_INS.values()}
INFIX = {operation.symbol: operation for operation in OPERATIONS.values() if operation.precedence}
FUNCTIONS = {operation.symbol: operation for operation in OPERATIONS.values() if not operation.precedence}
"""The same entries, by the token that spells each."""


def is_operation(term: Term) -> bool:
    """Whether the term is a piece of arithmetic."""
    return isinstance(term, tuple) and term[0] in OPERATIONS


def looks_like_call(term: Term) -> bool:
    """Whether the term is a compound term, such as `max(A, B)`, that would be a function's call in arithmetic."""
    return isinstance(term, tuple) and term[0] in FUNCTIONS and len(term) - 1 in FUNCTIONS[term[0]].arities


def uncomputed_calls(condition: Lit) -> list[Term]:
    """What looks like a call in `Pay = min(A, 600)` or `month(D) \\= M`, where it is only a compound term."""
    sides = condition[1:] if condition[0] in (EQUAL, UNEQUAL) else ()
    return [side for side in sides if looks_like_call(side) and not is_ground(side)]
