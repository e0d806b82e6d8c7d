"""Terms as Python values, and Python functions as built-ins."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from delpasp.errors import DelpError, ProgramError
from delpasp.knowledge.facts import Goal
from delpasp.language.spelling import Literal, spell
from delpasp.language.terms import LIST, Lit, Term


def from_term(term: Term) -> Any:
    """The value that a function is given: a list for a list, a Literal for a compound term, or the term itself."""
    if not isinstance(term, tuple):
        return term
    return [from_term(item) for item in term[1:]] if term[0] == LIST else Literal(term)


class Function:
    """A function that is a test if it takes all of a literal's arguments, and otherwise computes the last one."""

    def __init__(self, function: Callable[..., Any], barred: frozenset[int] = frozenset()) -> None:
        self.function, self._barred = function, barred
        self._inputs: dict[int, int] = {}

    def without_sizes(self, sizes: Iterable[int]) -> Function:
        """One that gives nothing for goals of these lengths."""
        return Function(self.function, self._barred.union(sizes))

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
        from delpasp.tables.python_values import to_term

        if len(goal) in self._barred:
            return []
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
