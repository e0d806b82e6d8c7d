"""The strategies that need only the expert's own tree, and its preference for what it can defend in the open."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from math import inf

from delpasp.limits import check_time
from delpasp.session.expert.moves import Move
from delpasp.stackless import Procedure, run

_LOOKAHEAD = 2000
"""So many moves are looked at to find a defence that needs no private clause, before one is taken on trust."""
_ALTERNATIVES = 64
"""So many are tried at each choice of that search, which would otherwise spend all of its moves on the first."""
_MOVES_COSTED = 2000
"""A tree can be exponential. After so many moves `worst-case` takes the cheapest so far, or else the smallest."""


class Smallest:
    """An undefeated argument with the fewest rules."""

    def choose(self, options: Iterator[Move]) -> Move:
        return next(options)


class WorstCase:
    """The least cost, where an argument costs 1 plus the cheapest undefeated answer to each of its defeaters."""

    def choose(self, options: Iterator[Move]) -> Move:
        first = next(options)
        return run(_cheapest(chain([first], options), inf, iter(range(_MOVES_COSTED))))[1] or first


def _cheapest(options: Iterator[Move], bound: float, budget: Iterator[int]) -> Procedure[tuple[float, Move | None]]:
    """The first option of least cost. A cost that reaches the bound, or outlasts the budget, counts as infinite."""
    least, best = inf, None
    for _, option in zip(budget, options, strict=False):
        check_time()
        cost = 1.0
        for objection in option.replies():
            is_hopeless = cost + 1 >= bound or next(budget, None) is None
            cost += inf if is_hopeless else (yield _cheapest(objection.replies(), bound - cost, budget))[0]
            if cost >= bound:
                break
        if cost < bound:
            least, best, bound = cost, option, cost
        if bound <= 1:
            break
    return least, best


def defensible_first(options: Iterator[Move]) -> Iterator[Move]:
    """Only the options whose every objection has an answer that can be sent, and so on down, if there are any."""
    others: list[Move] = []
    has_found = False
    for option in options:
        if run(_is_defensible(option, iter(range(_LOOKAHEAD)))):
            has_found = True
            yield option
        elif not has_found:
            others.append(option)
            if len(others) == _ALTERNATIVES:
                break
    if not has_found:
        yield from others
        yield from options


def _is_defensible(move: Move, budget: Iterator[int]) -> Procedure[bool]:
    for _, objection in zip(budget, move.replies(), strict=False):
        for answer in islice(objection.replies(), _ALTERNATIVES):
            if (yield _is_defensible(answer, budget)):
                break
        else:
            return False
    return True
