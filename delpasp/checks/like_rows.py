"""Sparing the search for slips when rows are added a few at a time.

A slip depends on what kind of thing a cell is, and on the cell itself only if the policy names something like it. So
once `("ann", 700)` has passed for `score`, so will `("bo", 510)`, but `("cy", "700")` is looked at afresh.
"""

from __future__ import annotations

import re
from collections.abc import Hashable
from itertools import chain, islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from delpasp.checks.inventory import LISTED, Inventory, is_short
from delpasp.checks.mismatches import sort_of
from delpasp.knowledge.facts import Block
from delpasp.knowledge.program import Program
from delpasp.language.constants import FIGURES, looks_like
from delpasp.language.terms import Term, subterms

_MOST_ROWS = 500
"""To sort more rows than this one by one would cost more than the search itself."""


class _CheckedRows(NamedTuple):
    named: frozenset[str]
    """The texts that the policy names, without regard to case."""
    kinds: frozenset[Hashable]


_PASSED: WeakKeyDictionary[Program, _CheckedRows] = WeakKeyDictionary()
"""It is handed on only from one addition of rows to the next, so any other change to a program starts it anew."""


def are_like_earlier_rows(before: Program, after: Program, name: str, block: Block) -> bool:
    """Whether the block, which is all that `after` has gained, can bring no slip. If not, the caller must look."""
    table = block.table
    if not table or table.is_file or block.size > _MOST_ROWS:
        return False
    named, kinds = _PASSED.get(before) or (_named(Inventory(before)), frozenset())
    columns = ((one.is_open, *dict.fromkeys(_kind(term, named) for term in one.terms())) for one in table.columns)
    kind = (name, *columns)
    _PASSED[after] = _CheckedRows(named, kinds if kind in kinds else kinds | {kind})
    if is_short(after.predicate(name)) and after.has_table_files:
        return False  # Each value of a short list is compared with the files' cells.
    earlier = before.predicate(name).blocks
    return kind in kinds and not table.twins and not any(fact in one.rows for fact in block.rows for one in earlier)


def _kind(term: Term, named: frozenset[str]) -> Hashable:
    if type(term) is not str:
        return term is None, isinstance(term, tuple)
    if term.strip().lower() in named:
        return term
    return sort_of(term), looks_like(term), bool(re.fullmatch(FIGURES, term))


def _named(inventory: Inventory) -> frozenset[str]:
    lists = (islice(inventory.stated(condition), LISTED) for condition in inventory.conditions)
    terms = subterms(chain(*(rule.literals for rule in inventory.rules), *lists))
    tables = (table for table in chain(*inventory.tables.values()) if table.has_assumed_header)
    headers = (column.name for table in tables for column in table.columns)
    return frozenset(text.strip().lower() for text in chain(terms, headers) if type(text) is str)
