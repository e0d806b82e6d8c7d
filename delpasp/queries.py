"""Queries as users give them, and the results that they get back."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from delpasp.engine.answers import Answer, AnswerCache
from delpasp.errors import ProgramError, expect, printable
from delpasp.language.reader import read_query
from delpasp.language.spelling import Literal, spell
from delpasp.language.terms import Lit, is_ground, match
from delpasp.limits import time_limit

if TYPE_CHECKING:
    from delpasp.render.explanation import Explanation


def as_literal(literal: str | Lit) -> Lit:
    """Program text, a Literal, or a tuple of a predicate's name and Python values, which are read as a row's are."""
    if isinstance(literal, str):
        return read_query(literal)
    if isinstance(literal, Literal):
        return tuple(literal)
    if (
        isinstance(literal, tuple)
        and literal
        and isinstance(literal[0], str)
        and len(name := read_query(literal[0])) == 1
    ):
        from delpasp.tables.python_values import to_term

        try:
            terms = list(map(to_term, literal[1:]))
        except (ValueError, TypeError, ArithmeticError) as error:
            raise ProgramError(printable(str(error))) from None
        if None not in terms:
            return *name, *terms
    raise ProgramError(
        f'{printable(repr(literal)[:80])} is no literal; write one as "owns(ann, 42)" or ("owns", "ann", 42)'
    )


def ground_literal(literal: str | Lit) -> Lit:
    query = as_literal(literal)
    if not is_ground(query):
        raise ProgramError(f"{spell(query)} has variables; put constants in their place, or list its answers()")
    return query


class Result:
    """The answer to one ground query, as the agent stood when it was asked."""

    __slots__ = ("_criteria", "_pattern", "_program", "answer", "literal")

    def __init__(self, literal: Lit, answer: Answer, cache: AnswerCache, pattern: Lit | None = None) -> None:
        self.literal = Literal(literal)
        self.answer = answer
        self._program, self._criteria, self._pattern = cache.program, cache.criteria, pattern

    @property
    def query(self) -> str:
        return spell(self.literal)

    @property
    def bindings(self) -> dict[str, Any]:
        """The value of each named variable of the query that this is an instance of."""
        from delpasp.knowledge.values import from_term

        binding: dict[Any, Any] = {}
        match(self._pattern or self.literal, self.literal, binding)
        return {variable.name: from_term(value) for variable, value in binding.items() if "#" not in variable.name}

    @property
    def reason(self) -> str:
        """What decided the answer, in a sentence or two."""
        from delpasp.explain.reasons import reason_for

        return reason_for(self._program, self._criteria, self.literal, self.answer).text

    def explain(self, full: bool = False, *, limit: int | None = None, timeout: float | None = None) -> Explanation:
        """Why: the part of the trees that proves the answer, or with `full` all of them, up to `limit` nodes."""
        from delpasp.render.explanation import explain

        expect(limit, int | None, "a number of nodes for limit=")
        with time_limit(timeout):
            return explain(self._program, self._criteria, self.literal, self.answer, full, limit)

    def _repr_html_(self) -> str:
        return self.explain()._repr_html_()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and (self.literal, self.answer) == (other.literal, other.answer)

    def __hash__(self) -> int:
        return hash((self.literal, self.answer))

    def __bool__(self) -> bool:
        return self.answer is Answer.YES

    def __repr__(self) -> str:
        return f"{self.query}: {self.answer.upper()}"
