"""Terms and literals, as plain Python values.

A constant is a str, a number an int or a Fraction, and a compound term a tuple that starts with its functor.
A literal has the same form as a compound term, and its name carries the sign.

>>> substitute(("~flies", Var("X")), {Var("X"): "tina"})
('~flies', 'tina')
"""

from __future__ import annotations

from _thread import allocate_lock
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from delpasp.errors import LimitError
from delpasp.limits import MAX_NESTING, MAX_TERM_SIZE

Term = Any
Lit = tuple[Any, ...]
Binding = dict["Var", Term]

LIST = "[]"
"""The functor of lists."""


class Var:
    """A variable. There is one object for each name. The parser calls each `_` by a name with a `#` in it."""

    __slots__ = ("__weakref__", "name")
    _named: ClassVar[WeakValueDictionary[str, Var]] = WeakValueDictionary()
    _naming = allocate_lock()
    name: str

    def __new__(cls, name: str) -> Var:
        with cls._naming:
            known = cls._named.get(name)
            if known is None:
                known = cls._named[name] = super().__new__(cls)
                known.name = name
        return known

    def __reduce__(self) -> tuple[type[Var], tuple[str]]:
        return Var, (self.name,)

    def __repr__(self) -> str:
        return self.name.partition("#")[0]


class Local:
    """A variable that is local to one `not` or one aggregate, such as the `_` of `not owes(jon, _)`.

    An instance of the rule leaves it as it is, so it counts as ground. It is known by its number within its `not` or
    aggregate, and its name is only for writing it.
    """

    __slots__ = ("index", "name")

    def __init__(self, index: int, name: str = "_") -> None:
        self.index = index
        self.name = name

    def __eq__(self, other: object) -> bool:
        return type(other) is Local and other.index == self.index

    def __hash__(self) -> int:
        return self.index

    def __repr__(self) -> str:
        return self.name


def has_locals(literal: Lit) -> bool:
    return any(type(part) is Local or (type(part) is tuple and has_locals(part)) for part in literal)


def opened(term: Term) -> Term:
    """The term or literal with a variable for each local one, under a name that no rule can have."""
    if type(term) is Local:
        return Var(f"{term.name}#local{term.index}")
    return tuple([opened(part) for part in term]) if isinstance(term, tuple) else term


def denies(literal: Lit, assumption: Lit) -> bool:
    """Whether the literal is one that `not assumption` takes to be absent.

    >>> denies(("owes", "jon", "bar"), ("owes", "jon", Local(0)))
    True
    """
    return literal[0] == assumption[0] and (literal == assumption or match(opened(assumption), literal, {}))


def opposite(name: str) -> str:
    """The same predicate name with the other sign."""
    return name[1:] if name[0] == "~" else "~" + name


def complement(literal: Lit) -> Lit:
    return (opposite(literal[0]),) + literal[1:]


def atom(literal: Lit) -> Lit:
    """The literal without its sign."""
    return complement(literal) if literal[0][0] == "~" else literal


def subterms(terms: Iterable[Term]) -> Iterator[Term]:
    """The terms and everything inside them, from left to right."""
    for term in terms:
        yield term
        if isinstance(term, tuple):
            yield from subterms(term[1:])


def variables(*terms: Term) -> list[Var]:
    """The variables of the terms, each once, from left to right."""
    found: dict[Var, None] = {}
    _gather(terms, found)
    return list(found)


def _gather(terms: Iterable[Term], found: dict[Var, None]) -> None:
    for term in terms:
        if type(term) is Var:
            found[term] = None
        elif isinstance(term, tuple):
            _gather(term, found)


def is_ground(term: Term) -> bool:
    if not isinstance(term, tuple):
        return type(term) is not Var
    for part in term:  # noqa: SIM110 (a loop is twice as fast as all() here)
        if type(part) is not str and not is_ground(part):
            return False
    return True


def substitute(term: Term, binding: Mapping[Var, Term]) -> Term:
    if type(term) is Var:
        return binding.get(term, term)
    if isinstance(term, tuple):
        return tuple([part if type(part) is str else substitute(part, binding) for part in term])
    return term


def match(pattern: Term, term: Term, binding: Binding) -> bool:
    """Extend the binding so that the pattern becomes the term. After a failure the binding is spoilt."""
    if type(pattern) is Var:
        return bool(binding.setdefault(pattern, term) == term)
    if isinstance(pattern, tuple) and isinstance(term, tuple):
        return len(pattern) == len(term) and all(match(p, t, binding) for p, t in zip(pattern, term, strict=True))
    return bool(pattern == term)


def unify(pairs: Iterable[tuple[Term, Term]]) -> Binding | None:
    """The most general binding that makes the two sides of every pair equal."""
    binding: Binding = {}
    pending = list(pairs)
    while pending:
        left, right = (substitute(side, binding) for side in pending.pop())
        if type(right) is Var:
            left, right = right, left
        if left == right:
            continue
        if type(left) is Var and left not in variables(right):
            binding = {var: check_size(substitute(value, {left: right})) for var, value in binding.items()}
            binding[left] = right
        elif isinstance(left, tuple) and isinstance(right, tuple) and len(left) == len(right):
            pending += zip(left, right, strict=True)
        else:
            return None
    return binding


def nesting(term: Term) -> int:
    """How many levels of compound terms lie inside the term or literal."""
    depth, size = 0, 0
    level = [term] if isinstance(term, tuple) else []
    while level := [part for outer in level for part in outer if isinstance(part, tuple)]:
        depth += 1
        size += sum(map(len, level))
        if size > MAX_TERM_SIZE:
            raise LimitError(f"a term has more than {MAX_TERM_SIZE:,} symbols, which is the limit")
    return depth


def check_size(term: Term) -> Term:
    """Give the term back, unless it is past a limit."""
    if nesting(term) > MAX_NESTING:
        raise LimitError(f"a term is nested more than {MAX_NESTING} deep, which is the limit")
    return term


def order(term: Term) -> tuple[Any, ...]:
    """A sort key for any term or literal: numbers, then constants, then compound terms, then variables."""
    if type(term) is str:
        return 1, term
    if isinstance(term, tuple):
        return 2, *map(order, term)
    if type(term) is Local:
        return 4, term.index
    return (3, term.name) if type(term) is Var else (0, term)


def in_order(literals: Collection[Lit]) -> list[Lit]:
    """Sorted by `order`, which is Python's own order where each argument is always text or always an int."""
    if all(
        len(set(map(type, column))) == 1 and type(column[0]) in (str, int) for column in zip(*literals, strict=False)
    ):
        return sorted(literals)
    return sorted(literals, key=order)
