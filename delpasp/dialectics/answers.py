"""The four answers to a query."""

from __future__ import annotations

from enum import StrEnum


class Answer(StrEnum):
    YES = "yes"
    """The literal is warranted: some argument for it is marked U at the root of its own tree."""
    NO = "no"
    """Its complement is warranted."""
    UNDECIDED = "undecided"
    """Neither is."""
    UNKNOWN = "unknown"
    """Its predicate, with that arity, appears nowhere in the program or its tables."""
