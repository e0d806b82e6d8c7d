"""Python values as terms, and Python functions as built-ins."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from delpasp.errors import DelpError, ProgramError
from delpasp.knowledge.facts import Goal
from delpasp.language.numbers import ratio
from delpasp.language.spelling import spell
from delpasp.language.terms import LIST, Lit, Term
from delpasp.limits import MAX_NESTING


def to_term(value: Any, depth: int = 0) -> Term:
    """The term for a value, or None for one that is missing. Raises ValueError if there is no such term.

    >>> [spell(to_term(value)) for value in ("Acme Corp", 0.1, 2.0, True, [1, "a"])]
    ['"Acme Corp"', '0.1', '2', 'true', '[1, a]']
    """
    if type(value) in (str, int) or value is None:
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, list | tuple) and depth < MAX_NESTING:
        items = [to_term(item, depth + 1) for item in value]
        return None if None in items else (LIST, *items)
    if value != value:
        return None
    if hasattr(value, "as_integer_ratio") and abs(value) != float("inf"):
        from fractions import Fraction

        return ratio(Fraction(float.__repr__(value) if isinstance(value, float) else value), 1)
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if getattr(value, "shape", None) == ():  # a NumPy scalar
        return to_term(value.item(), depth)
    raise ValueError(f"{value!r:.60} is not text, a finite number, a date or a list of those")


def from_term(term: Term) -> Any:
    """The value that a function is given: a list for a list, and otherwise the term itself."""
    return [from_term(item) for item in term[1:]] if isinstance(term, tuple) and term[0] == LIST else term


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
