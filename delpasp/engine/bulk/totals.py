"""The values of an aggregate for many groups of tuples at once."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from delpasp.engine.bulk.arithmetic import Irregular, codes_of, over_one_bottom, ratios_of
from delpasp.engine.bulk.codes import EMPTY, LARGEST, Codes, magnitude
from delpasp.engine.bulk.vectors import Flags, Ints, distinct
from delpasp.errors import LimitError
from delpasp.language.aggregates import total
from delpasp.language.builtins import Undefined
from delpasp.language.operators import COUNT, MAX, MIN, SUM
from delpasp.language.terms import Term


def totals(codes: Codes, name: str, size: int, groups: Ints, terms: Sequence[Ints]) -> tuple[Ints, Flags]:
    """Each group's value, or EMPTY if it has none, and whether that is an error. A tuple may come more than once."""
    groups, *terms = distinct([groups, *terms])[0]
    counts, failed = np.bincount(groups, minlength=size), np.zeros(size, bool)
    if name == COUNT:
        return counts, failed
    try:
        values = over_one_bottom(ratios_of(codes, terms[0]))
        tops = values.tops if magnitude(values.tops) * int(counts.max()) < LARGEST else values.tops.astype(object)
        results = np.zeros(size, tops.dtype)
        if name != SUM:
            results[groups] = tops
        elif values.sort != "n":
            raise Irregular
        {SUM: np.add, MIN: np.minimum, MAX: np.maximum}[name].at(results, groups, tops)
        return np.where((counts > 0) | (name == SUM), codes_of(codes, values._replace(tops=results)), EMPTY), failed
    except Irregular:
        members: list[list[tuple[Term]]] = [[] for _ in range(size)]
        for group, term in zip(groups.tolist(), codes.terms(terms[0]), strict=True):
            members[group].append((term,))
        found = [None] * size
        for group, tuples in enumerate(members):
            try:
                found[group] = total(name, tuples)
            except (Undefined, LimitError):
                failed[group] = True
        return codes.of_terms(found), failed
