"""Terms as JSON text. Numbers keep every digit, which they would not on their way through a float.

>>> from delpasp.language.reader import read_query
>>> print(bindings_writer(read_query("p(A, B, C, _)"))(read_query('p([0.1, true, "Acme Corp"], 1r3, f(x), y)')))
{"A": [0.1, true, "Acme Corp"], "B": "1r3", "C": "f(x)"}
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from json.encoder import encode_basestring_ascii as quoted
from operator import getitem

from delpasp.language.spelling import spell
from delpasp.language.terms import LIST, Lit, Term, Var, is_ground

__all__ = ["bindings_writer", "quoted", "term_json"]


def term_json(term: Term) -> str:
    """What JSON has no form for, such as a third or a compound term, is written as program text."""
    if type(term) is str:
        return term if term in ("true", "false") else quoted(term)
    if not isinstance(term, tuple):
        return quoted(text) if "r" in (text := spell(term)) else text
    return f"[{', '.join(map(term_json, term[1:]))}]" if term[0] == LIST else quoted(spell(term))


@lru_cache(maxsize=64)
def bindings_writer(pattern: Lit) -> Callable[[Lit], str]:
    """A function that gives the value of each named variable of the pattern in an instance, as a JSON object."""
    paths = {variable: path for variable, path in _variable_paths(pattern, ()) if "#" not in variable.name}
    keys = [(f"{quoted(variable.name)}: ", path) for variable, path in paths.items()]

    def write(instance: Lit) -> str:
        values = [(key, reduce(getitem, path, instance)) for key, path in keys]
        # An instance whose built-in failed may have variables left.
        return f"{{{', '.join([key + term_json(value) for key, value in values if is_ground(value)])}}}"

    return write


def _variable_paths(term: Term, path: tuple[int, ...]) -> Iterator[tuple[Var, tuple[int, ...]]]:
    if type(term) is Var:
        yield term, path
    for position, part in enumerate(term) if isinstance(term, tuple) else ():
        yield from _variable_paths(part, (*path, position))
