"""The lines that a batch prints. A worker makes them itself, so that the command has only to pass them on.

>>> from delpasp.language.reader import read_query
>>> literal, pattern = read_query("owes(jon, 12.50)"), read_query("owes(jon, Sum)")
>>> print(Style(as_json=False).writer(pattern)(literal, "yes", 0), end="")
owes(jon, 12.5): YES
>>> print(Style(as_json=True).writer(pattern)(literal, "yes", 0), end="")
{"query": "owes(jon, 12.5)", "answer": "yes", "bindings": {"Sum": 12.5}, "seconds": 0.000000}
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from delpasp.errors import DelpError, LimitError, Notice, TimeLimitError, printable
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit

LineFormat = Callable[[Lit, str, float], str]
"""It gives the line for a literal, its answer, and the seconds that finding it took."""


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

    def writer(self, pattern: Lit | None) -> LineFormat:
        """If a query listed the literals that are to be written, that is the `pattern`."""
        if not self.as_json:
            start, paint = f"{printable(self.program)}: " if self.program else "", self.paint
            return lambda literal, answer, _: f"{start}{spell(literal)}: {paint(answer.upper())}\n"
        from delpasp.batch.json_terms import bindings_writer, quoted

        start = f'{{"program": {quoted(self.program)}, ' if self.program else "{"
        bindings = bindings_writer(pattern or ())
        return lambda literal, answer, seconds: (
            f'{start}"query": {quoted(spell(literal)) if literal else "null"}, '
            f'"answer": {quoted(answer) if answer else "null"}, '
            f'"bindings": {bindings(literal)}, "seconds": {seconds:.6f}}}\n'
        )

    def failure(self, literal: Lit | None, pattern: Lit | None, error: DelpError, seconds: float = 0) -> Printout:
        """Without a literal, it is the failure of a whole program or of `--all`."""
        kind = "timeout" if isinstance(error, TimeLimitError) else "limit" if isinstance(error, LimitError) else None
        write = self.writer(pattern)
        if not self.as_json:
            return Printout(write(literal, kind or "error", seconds) if literal else "", 1, error)
        from json import dumps

        fields = write(literal or (), "", seconds).removesuffix("}\n")
        return Printout(f'{fields}, "error": "{kind or "invalid"}", "message": {dumps(str(error))}}}\n', 1, error)
