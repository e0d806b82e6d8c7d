"""Answers for a whole table of cases at once.

The cases fall into a few kinds of dispute. The rules are grounded for all of them together (`database`, `joins`), as
far as that can bear on an answer (`layers`, `relevance`). The disputes are walked in step, to find those that are the
same up to renaming (`graph`, `walk`). The ordinary engine then solves one of each kind (`miniatures`, `kinds`).

Whatever this cannot vouch for is left to the ordinary engine, case by case, and so the answers are always the same.
This module imports neither NumPy nor Polars until a batch is large enough to repay that.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from delpasp.engine.answers import Criteria, Finding
from delpasp.knowledge.program import Program
from delpasp.language.operators import COMPUTED
from delpasp.language.terms import Lit, Var, opposite
from delpasp.stackless import reachable

_FEWEST_CASES = 3000
"""So many ordinary answers take about as long as importing NumPy and starting up."""
_WITHOUT_TABLES = 4
"""A program that has no tables must import Polars too, which takes that many times as long."""
_ROWS_PER_ANSWER = 500
"""One ordinary answer takes about as long as coding so many rows."""


def findings(
    program: Program, criteria: Criteria, literals: Sequence[Lit], timeout: float | None = None
) -> list[Finding | None]:
    """The finding for each literal, or None for those to ask one at a time. `timeout` is for each kind of case."""
    found: list[Finding | None] = [None] * len(literals)
    if len(literals) < _FEWEST_CASES:
        return found
    by_name: dict[tuple[str, int], list[int]] = {}
    for position, literal in enumerate(literals):
        by_name.setdefault((literal[0], len(literal)), []).append(position)
    fewest = _fewest(program) + sum(block.size for _, block in program.table_blocks()) // _ROWS_PER_ANSWER
    batches = [some for (name, _), some in by_name.items() if len(some) >= fewest and _is_derived(program, name)]
    if batches:
        from delpasp.engine.bulk.listing import LiteralBatch
        from delpasp.engine.bulk.unsupported import Unsupported

        with suppress(Unsupported):
            listing = LiteralBatch(program, criteria, timeout)
            for positions in batches:
                with suppress(Unsupported):
                    some = listing.findings([literals[position] for position in positions])
                    for position, finding in zip(positions, some, strict=True):
                        found[position] = finding
    return found


def instances(
    program: Program, criteria: Criteria, pattern: Lit, timeout: float | None = None
) -> list[tuple[Lit, Finding | None]] | None:
    """What `AnswerCache.instances` lists, each with its finding or None. None if that is better asked the ordinary way.

    A constant in the pattern may leave few instances, so list those first, and then try `findings`.
    """
    is_open = len(pattern) > 1 and all(type(term) is Var for term in pattern[1:])
    if is_open and _is_derived(program, pattern[0]) and _rows_beneath(program, pattern[0]) >= _fewest(program):
        from delpasp.engine.bulk.listing import LiteralBatch
        from delpasp.engine.bulk.unsupported import Unsupported

        with suppress(Unsupported):
            return LiteralBatch(program, criteria, timeout).instances(pattern)
    return None


def _fewest(program: Program) -> int:
    return _FEWEST_CASES * (1 if any(program.table_blocks()) else _WITHOUT_TABLES)


def _is_derived(program: Program, name: str) -> bool:
    return any(program.predicate(one).schematic for one in (name, opposite(name)))


def _rows_beneath(program: Program, name: str) -> int:
    """The size of the largest table or run of facts that the rules for a name read."""

    def conditions(one: str) -> list[str]:
        return [read[0] for rule in program.predicate(one).schematic for read in rule.body if read[0] not in COMPUTED]

    names = reachable([name, opposite(name)], conditions)
    return max((block.size for one in names for block in program.predicate(one).blocks), default=0)
