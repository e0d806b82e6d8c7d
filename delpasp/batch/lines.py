"""The lines that a batch prints. A worker makes them itself, so that the command has only to pass them on.

>>> from delpasp.language.reader import read_query
>>> literal, pattern = read_query("owes(jon, 12.50)"), read_query("owes(jon, Sum)")
>>> print(Style(as_json=False).answer(literal, pattern, "yes", 0).text, end="")
owes(jon, 12.5): YES
>>> print(Style(as_json=True).answer(literal, pattern, "yes", 0).text, end="")
{"query": "owes(jon, 12.5)", "answer": "yes", "bindings": {"Sum": 12.5}, "seconds": 0.0}
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from delpasp.errors import DelpError, LimitError, Notice, TimeLimitError, printable
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit


class Printout(NamedTuple):
    """Text for standard output, how many queries it settles, and what there is to say on standard error."""

    text: str = ""
    queries: int = 0
    problem: DelpError | Notice | None = None


class Style(NamedTuple):
    """How results are written. `program` is named on each line if a batch has many."""

    as_json: bool
    paint: Callable[[str], str] = str
    program: str | None = None

    def answer(self, literal: Lit, pattern: Lit | None, answer: str, seconds: float) -> Printout:
        if self.as_json:
            return Printout(self._json(literal, pattern, f'"{answer}"', seconds), 1)
        return Printout(self._text(literal, answer), 1)

    def failure(self, literal: Lit | None, pattern: Lit | None, error: DelpError, seconds: float = 0) -> Printout:
        """Without a literal, it is the failure of a whole program or of `--all`."""
        kind = "timeout" if isinstance(error, TimeLimitError) else "limit" if isinstance(error, LimitError) else None
        if self.as_json:
            from json import dumps

            details = f', "error": "{kind or "invalid"}", "message": {dumps(str(error))}'
            return Printout(self._json(literal, pattern, "null", seconds, details), 1, error)
        return Printout(self._text(literal, kind or "error") if literal else "", 1, error)

    def _text(self, literal: Lit, word: str) -> str:
        line = f"{spell(literal)}: {self.paint(word.upper())}\n"
        return f"{printable(self.program)}: {line}" if self.program else line

    def _json(self, literal: Lit | None, pattern: Lit | None, answer: str, seconds: float, details: str = "") -> str:
        from delpasp.batch.json_terms import bindings_json, quoted

        program = f'"program": {quoted(self.program)}, ' if self.program else ""
        query = quoted(spell(literal)) if literal else "null"
        bindings = bindings_json(pattern, literal) if pattern and literal else "{}"
        timed = f'"seconds": {round(float(seconds), 6)}'
        return f'{{{program}"query": {query}, "answer": {answer}, "bindings": {bindings}, {timed}{details}}}\n'
