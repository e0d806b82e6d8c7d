"""Comparing the literals of different rules, whose variables have nothing to do with each other."""

from __future__ import annotations

from collections.abc import Iterable

from delpasp.language.terms import Lit, Local, Term, Var


def overlap(first: Term, second: Term) -> bool:
    """Whether two patterns might have an instance in common."""
    if isinstance(first, Var | Local) or isinstance(second, Var | Local):
        return True
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(overlap, first, second))
    return bool(first == second)


def fits_any(literal: Lit, patterns: Iterable[Lit]) -> bool:
    return any(literal[0] == other[0] and overlap(literal, other) for other in patterns)
