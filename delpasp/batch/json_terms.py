"""Terms as JSON text. Numbers keep every digit, which they would not on their way through a float.

>>> from delpasp.language.reader import read_query
>>> print(bindings_json(read_query("p(A, B, C, _)"), read_query('p([0.1, true, "Acme Corp"], 1r3, f(x), y)')))
{"A": [0.1, true, "Acme Corp"], "B": "1r3", "C": "f(x)"}
"""

from __future__ import annotations

from json.encoder import encode_basestring_ascii as quoted

from delpasp.language.spelling import spell
from delpasp.language.terms import LIST, Binding, Lit, Term, is_ground, match

__all__ = ["bindings_json", "quoted", "term_json"]


def term_json(term: Term) -> str:
    """What JSON has no form for, such as a third or a compound term, is written as program text."""
    if type(term) is str:
        return term if term in ("true", "false") else quoted(term)
    if not isinstance(term, tuple):
        return quoted(text) if "r" in (text := spell(term)) else text
    return f"[{', '.join(map(term_json, term[1:]))}]" if term[0] == LIST else quoted(spell(term))


def bindings_json(pattern: Lit, instance: Lit) -> str:
    """The value that the instance gives to each named variable of the pattern."""
    binding: Binding = {}
    match(pattern, instance, binding)
    named = ((variable.name, value) for variable, value in binding.items() if "#" not in variable.name)
    return f"{{{', '.join(f'{quoted(name)}: {term_json(value)}' for name, value in named if is_ground(value))}}}"
