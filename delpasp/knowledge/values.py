"""Python values as terms, and Python functions as built-ins."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from delpasp.errors import DelpError, ProgramError
from delpasp.knowledge.facts import Goal
from delpasp.language.numbers import ratio, read_number
from delpasp.language.source import composed
from delpasp.language.spelling import Literal, spell
from delpasp.language.terms import LIST, Lit, Term
from delpasp.limits import MAX_NESTING, MAX_TERM_SIZE


def to_term(value: Any, depth: int = 0) -> Term:
    """The term for a value, or None for one that is missing. Raises ValueError if there is no such term.

    >>> [spell(to_term(value)) for value in ("Acme Corp", 0.1, 2.0, True, [1, "a"])]
    ['"Acme Corp"', '0.1', '2', 'true', '[1, a]']
    """
    if type(value) is int or value is None:
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return composed(str.__str__(value))
    if isinstance(value, Literal):
        return tuple(value)
    if isinstance(value, list | tuple):
        if depth == MAX_NESTING:
            raise ValueError(f"a list is nested more than {MAX_NESTING} deep, which is the limit")
        items = [to_term(item, depth + 1) for item in value]
        return None if None in items else (LIST, *items)
    if getattr(value, "shape", ()) != ():  # a NumPy array
        return to_term(value.tolist(), depth)
    if type(value).__name__ == "NAType" or value != value:  # NaN, and the NA and NaT of pandas
        return None
    if hasattr(value, "as_integer_ratio") and value not in (float("inf"), float("-inf")):
        return _exact(value)
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if hasattr(value, "shape") and type(value.item()) is not type(value):  # a NumPy scalar
        return to_term(value.item(), depth)
    raise ValueError(f"{value!r:.60} is not text, a finite number, a date or a list of those")


def _exact(number: Any) -> Term:
    """A float is the decimal that it prints as, and not the nearest binary fraction."""
    if hasattr(number, "denominator"):
        return ratio(int(number.numerator), int(number.denominator))
    digits, _, exponent = (float.__repr__(number) if isinstance(number, float) else str(number)).lower().partition("e")
    if not exponent:
        return read_number(digits)
    if abs(power := int(exponent)) > MAX_TERM_SIZE:
        raise ValueError(f"{number} has more than {MAX_TERM_SIZE:,} digits, which is the limit")
    return ratio(read_number(digits) * 10 ** max(power, 0), 10 ** max(-power, 0))


def from_term(term: Term) -> Any:
    """The value that a function is given: a list for a list, a Literal for a compound term, or the term itself."""
    if not isinstance(term, tuple):
        return term
    return [from_term(item) for item in term[1:]] if term[0] == LIST else Literal(term)


class Function:
    """A function that is a test if it takes all of a literal's arguments, and otherwise computes the last one."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self._inputs: dict[int, int] = {}

    def inputs(self, arity: int) -> int:
        """How many arguments must be known before the call."""
        if arity not in self._inputs:
            import inspect

            self._inputs[arity] = arity
            try:
                inspect.signature(self.function).bind(*range(arity))
            except TypeError:
                self._inputs[arity] = max(0, arity - 1)
            except ValueError:  # Some functions written in C have no signature, and count as tests.
                pass
        return self._inputs[arity]

    def select(self, goal: Goal) -> list[Lit]:
        known = goal[: 1 + self.inputs(len(goal) - 1)]
        if None in known:
            return []
        try:
            result = self.function(*map(from_term, known[1:]))
            if len(known) == len(goal):
                return [goal] if result else []
            term = to_term(result)
        except DelpError:
            raise
        except Exception as error:
            raise ProgramError(f"the Python function failed on {spell(known)}: {error!r}") from error
        return [(*known, term)] if term is not None and goal[-1] in (None, term) else []
