"""The lines that a batch prints. A worker makes them itself, so that the command has only to pass them on.

>>> from delpasp.language.reader import read_query
>>> literal, pattern = read_query("owes(jon, 12.50)"), read_query("owes(jon, Sum)")
>>> print(Style(as_json=False).answers([(literal, "yes")], pattern, 0), end="")
owes(jon, 12.5): YES
>>> print(Style(as_json=True).answers([(literal, "yes")], pattern, 0), end="")
{"query": "owes(jon, 12.5)", "answer": "yes", "bindings": {"Sum": 12.5}, "seconds": 0.0}
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from delpasp.errors import DelpError, LimitError, Notice, TimeLimitError, printable
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit


class Printout(NamedTuple):
    """Text for standard output, how many queries it settles, and what there is to say on standard error."""

    text: str = ""
    queries: int = 0
    problem: DelpError | Notice | None = None
    last: Lit | None = None
    """The literal of the last answer in the text."""


class Style(NamedTuple):
    """How results are written. `program` is named on each line if a batch has many."""

    as_json: bool
    paint: Callable[[str], str] = str
    program: str | None = None

    def answers(self, results: Sequence[tuple[Lit, str]], pattern: Lit | None, seconds: float) -> str:
        """A line for each literal and its answer. If a query listed them, that is the `pattern`."""
        if self.as_json:
            return self._json([(literal, f'"{answer}"') for literal, answer in results], pattern, seconds)
        return self._text(results)

    def failure(self, literal: Lit | None, pattern: Lit | None, error: DelpError, seconds: float = 0) -> Printout:
        """Without a literal, it is the failure of a whole program or of `--all`."""
        kind = "timeout" if isinstance(error, TimeLimitError) else "limit" if isinstance(error, LimitError) else None
        if self.as_json:
            from json import dumps

            details = f', "error": "{kind or "invalid"}", "message": {dumps(str(error))}'
            return Printout(self._json([(literal or (), "null")], pattern, seconds, details), 1, error)
        return Printout(self._text([(literal, kind or "error")]) if literal else "", 1, error)

    def _text(self, results: Sequence[tuple[Lit, str]]) -> str:
        start, paint = f"{printable(self.program)}: " if self.program else "", self.paint
        return "".join([f"{start}{spell(literal)}: {paint(word.upper())}\n" for literal, word in results])

    def _json(self, results: Sequence[tuple[Lit, str]], pattern: Lit | None, seconds: float, more: str = "") -> str:
        from delpasp.batch.json_terms import bindings_writer, quoted

        start = f'{{"program": {quoted(self.program)}, "query": ' if self.program else '{"query": '
        bindings, end = bindings_writer(pattern or ()), f'"seconds": {round(float(seconds), 6)}{more}}}\n'
        return "".join(
            f'{start}{quoted(spell(one)) if one else "null"}, "answer": {answer}, "bindings": {bindings(one)}, {end}'
            for one, answer in results
        )
