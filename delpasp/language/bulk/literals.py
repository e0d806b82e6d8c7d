"""Literals from the checked text of their arguments. Many that have one shape are made a column at a time.

>>> list(literals("at", ["box, cell(1, 2)", "'big box', cell(3, 4)"]))
[('at', 'box', ('cell', 1, 2)), ('at', 'big box', ('cell', 3, 4))]
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any

from delpasp.language.constants import BOOLEANS, constant
from delpasp.language.numbers import read_number, read_numbers
from delpasp.language.terms import LIST, Lit, Term, Var
from delpasp.language.tokens import QUOTED, starts_variable, unquote

_BRACKETS = frozenset("()[]")
_END = ";"
_MASK = '"'
_FEW = 16


def _masked(text: str) -> tuple[str, list[str]]:
    """The text with a mask in place of each quoted constant, and those constants."""
    quotes = [quote for quote in "\"'" if quote in text]
    if not quotes:
        return text, []
    if "\\" not in text and "''" not in text:
        quote = min(quotes, key=text.index)
        pieces = text.split(quote)
        outside = "".join(pieces[::2])
        if "'" not in outside and '"' not in outside:
            return _MASK.join(pieces[::2]), list(map(constant, pieces[1::2]))
    pieces = re.split(f"({QUOTED})", text)
    return _MASK.join(pieces[::2]), [constant(unquote(piece)) for piece in pieces[1::2]]


def _tokens(masked: str) -> list[str]:
    """The cells and brackets. Commas say nothing more, once the text is known to be valid."""
    if "(" in masked or "[" in masked:
        for bracket in _BRACKETS:
            masked = masked.replace(bracket, f" {bracket} ")
    return masked.replace(",", " ").split()


def _term(cell: str) -> Term:
    """The term for a word, a number or a date. A bracket stays as it is."""
    if cell < "A":  # Digits and the minus sign sort before every letter.
        return cell if cell in "();" or cell[4:5] == "-" else read_number(cell)
    return BOOLEANS.get(cell) or Var(cell) if starts_variable(cell) else cell


def shared(cells: Sequence[str], term: Callable[[str], Term]) -> Iterable[Term] | None:
    """The terms of a column in which cells repeat, with one object for each. None if they hardly do."""
    sample = cells[:: len(cells) // 200 + 1]
    if len(set(sample)) > 0.9 * len(sample):
        return None
    return map({cell: term(cell) for cell in set(cells)}.__getitem__, cells)


def _column(cells: list[str]) -> Iterable[Term]:
    """Columns of one kind, which most are, need no Python for each cell."""
    if terms := shared(cells, _term):
        return terms
    if min(cells) >= "a":
        return cells
    return (
        read_numbers(cells)
        if max(cells) < "A" and not re.search("-(?<=[0-9]-)", " ".join(cells))
        else map(_term, cells)
    )


def _nested(shape: list[str], leaf: Callable[[int], Any], functor: Any, join: Callable[[list[Any]], Any]) -> list[Any]:
    """The arguments, given the tokens of one literal, the leaf for the token at a position, and a list's functor."""
    outer: list[list[Any]] = []
    items: list[Any] = []
    for position, token in enumerate(shape):
        if token not in _BRACKETS:
            items.append(leaf(position))
        elif token in "([":
            outer.append(items)
            items = [items.pop() if token == "(" else functor]
        else:
            inner, items = join(items), outer.pop()
            items.append(inner)
    return items


def _terms(tokens: list[str], quoted: list[str]) -> list[Term]:
    """The term for each token. Any will do for a bracket."""
    texts = iter(quoted)
    return [token if "a" <= token < "{" else next(texts) if token == _MASK else _term(token) for token in tokens]


def _literal(name: str, tokens: list[str], terms: list[Term]) -> Lit:
    return (name, *(terms if _BRACKETS.isdisjoint(tokens) else _nested(tokens, terms.__getitem__, LIST, tuple)))


def literal(name: str, arguments: str | None) -> Lit:
    if not arguments:
        return (name,)
    if "a" <= arguments < "{" and arguments.isidentifier():
        return name, arguments
    masked, quoted = _masked(arguments) if '"' in arguments or "'" in arguments else (arguments, [])
    tokens = _tokens(masked)
    return _literal(name, tokens, _terms(tokens, quoted))


def literals(name: str, arguments: Sequence[str]) -> Iterable[Lit]:
    """Many literals with one name. The empty text stands for no arguments."""
    count = len(arguments)
    if count < _FEW:
        return map(literal, repeat(name), arguments)
    masked, quoted = _masked(f",{_END},".join(arguments))
    tokens = _tokens(f"{masked},{_END}")
    shape = tokens[: tokens.index(_END) + 1]
    columns = [tokens[n :: len(shape)] for n in range(len(shape))] if len(tokens) == len(shape) * count else []
    marks = [column for column in columns if column[0] in _BRACKETS or column[0] == _END]
    if len(columns) < 2 or not _are_all(marks, count + sum(map(masked.count, _BRACKETS))):
        return _one_by_one(name, tokens, _terms(tokens, quoted))
    masks = {n: column for n, column in enumerate(columns) if column[0] == _MASK}
    if _are_all(list(masks.values()), len(quoted)):
        texts = {n: quoted[k :: len(masks)] for k, n in enumerate(masks)}
    else:
        terms = _terms(tokens, quoted)
        texts = {n: terms[n :: len(shape)] for n in range(len(shape))}
    parts = _nested(shape[:-1], lambda n: texts.get(n) or _column(columns[n]), repeat(LIST), _zipped)
    return zip(repeat(name, count), *parts, strict=False)


def _are_all(columns: list[list[str]], total: int) -> bool:
    """Whether each column repeats one token, and together they hold as many as there are."""
    return sum(map(len, columns)) == total and all(column.count(column[0]) == len(column) for column in columns)


def _zipped(columns: list[Iterable[Term]]) -> Iterable[Term]:
    return zip(*columns, strict=False)


def _one_by_one(name: str, tokens: list[str], terms: list[Term]) -> Iterable[Lit]:
    start = 0
    while start < len(tokens):
        end = tokens.index(_END, start)
        yield _literal(name, tokens[start:end], terms[start:end])
        start = end + 1
