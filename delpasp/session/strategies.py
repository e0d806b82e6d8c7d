"""The strategies that need only the expert's own tree, and its preference for what it can defend in the open."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from math import inf

from delpasp.limits import check_time
from delpasp.session.moves import Move
from delpasp.stackless import Procedure, run

_LOOKAHEAD = 2000
"""So many moves are looked at to find a defence that needs no private clause, before one is taken on trust."""


class Smallest:
    """An undefeated argument with the fewest rules."""

    def choose(self, options: Iterator[Move]) -> Move:
        return next(options)


class WorstCase:
    """The least cost, where an argument costs 1 plus the cheapest undefeated answer to each of its defeaters."""

    def choose(self, options: Iterator[Move]) -> Move:
        first = next(options)
        return run(_cheapest(chain([first], options), inf))[1] or first


def _cheapest(options: Iterator[Move], bound: float) -> Procedure[tuple[float, Move | None]]:
    """The first option of least cost. A cost that is not below the bound counts as infinite."""
    least, best = inf, None
    for option in options:
        check_time()
        cost = 1.0
        for objection in option.replies():
            cost += inf if cost + 1 >= bound else (yield _cheapest(objection.replies(), bound - cost))[0]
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
            if len(others) == 64:
                break
    if not has_found:
        yield from others
        yield from options


def _is_defensible(move: Move, budget: Iterator[int]) -> Procedure[bool]:
    for _, objection in zip(budget, move.replies(), strict=False):
        for answer in islice(objection.replies(), 64):
            if (yield _is_defensible(answer, budget)):
                break
        else:
            return False
    return True
