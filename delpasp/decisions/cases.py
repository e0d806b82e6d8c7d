"""Which rows a table of decisions has, for one policy or for the difference between two."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from difflib import get_close_matches

import numpy as np
import polars as pl

from delpasp.checks.inventory import Inventory
from delpasp.checks.mismatches import mismatches
from delpasp.checks.query_keys import refuse_mistyped
from delpasp.decisions.decider import TableDecider
from delpasp.decisions.outcomes import ERROR, NO_ARGUMENT, Decision
from delpasp.decisions.table import Decisions
from delpasp.engine.bulk.codes import EMPTY, Codes
from delpasp.engine.bulk.rows import Rows, stacked
from delpasp.engine.bulk.vectors import Ints, RowNumbering, distinct
from delpasp.engine.dispute import Criteria
from delpasp.errors import ProgramError
from delpasp.grounding.assembly import collector_paused
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, Var, complement, variables

Reporter = Callable[[int, int], None]
"""It is told how many rows have been decided, and how many there are."""
Share = tuple[int, int]
"""Which of how many runs of the cases to decide, from 0."""


def decide(
    program: Program,
    criteria: Criteria,
    literal: Lit,
    cases: Lit | None = None,
    *,
    timeout: float | None = None,
    progress: Reporter | None = None,
    share: Share = (0, 1),
) -> Decisions:
    """A row for each case, with its answer and its reason. `timeout` is for each case."""
    decider = TableDecider(program, criteria, Codes(), timeout)
    rows, (numbers,) = _decided([decider], literal, cases, progress, share)
    return Decisions(literal, _frame(literal, rows), pl.Series(numbers), list(decider.outcomes), program.files)


def diff(
    old: tuple[Program, Criteria],
    new: tuple[Program, Criteria],
    literal: Lit,
    cases: Lit | None = None,
    *,
    timeout: float | None = None,
    progress: Reporter | None = None,
    share: Share = (0, 1),
) -> Decisions:
    """The rows whose answers differ, or that fail under either policy. The cases are those of both."""
    codes = Codes()
    deciders = [TableDecider(program, criteria, codes, timeout) for program, criteria in (old, new)]
    rows, numbers = _decided(deciders, literal, cases, progress, share)
    pairs, which = distinct(numbers)
    earlier, later = (list(decider.outcomes) for decider in deciders)
    changes = [_change(earlier[one], later[other]) for one, other in zip(*pairs, strict=True)]
    differs = np.array([one.before != one.answer or one.answer == ERROR for one in changes], bool).take(which)
    frame, files = _frame(literal, rows.where(differs)), (*old[0].files, *new[0].files)
    return Decisions(literal, frame, pl.Series(which[differs]), changes, files, compared=rows.size)


def _change(before: Decision, after: Decision) -> Decision:
    return (before if before.failure and not after.failure else after)._replace(
        answer=after.answer, before=before.answer
    )


def _frame(literal: Lit, rows: Rows) -> pl.DataFrame:
    """An anonymous variable gets the number of its column."""
    names = {var: f"_{n}" if repr(var) == "_" else repr(var) for n, var in enumerate(variables(literal), 1)}
    return pl.DataFrame({name: rows.codes.series(rows.columns[var]) for var, name in names.items()})


def _check(programs: Sequence[Program], literal: Lit, cases: Lit | None) -> None:
    for one in filter(None, (literal, cases)):
        if not any(program.mentions(one) for program in programs):
            known = {(name, arity) for program in programs for name, arity in program.mentioned}
            near = get_close_matches(one[0].lstrip("~"), {name for name, _ in known}, 1)
            hint = " or ".join(f"{name}/{arity}" for name, arity in sorted(known) if name in near)
            raise ProgramError(f"the policy has no {one[0]}/{len(one) - 1}" + f"; did you mean {hint}?" * bool(hint))
    for program in programs:
        refuse_mistyped(program, [literal])
        if cases and program.has_tables:  # The cases are joined with the literal, as two conditions of a rule are.
            joins = [(Clause(("case of",), (cases, one), strict=False), None) for one in (literal, complement(literal))]
            for error in mismatches(Inventory(program.changed(joins))):
                raise error
    if cases and not set(variables(literal)).intersection(variables(cases)):
        raise ProgramError(f"{spell(literal)} and its cases {spell(cases)} share no variable; name one in both")


def _part(rows: Rows, share: Share) -> Rows:
    start, end = (rows.size * (share[0] + step) // share[1] for step in (0, 1))
    return rows if end - start == rows.size else rows.take(np.arange(start, end))


def _decided(
    deciders: Sequence[TableDecider], literal: Lit, pattern: Lit | None, progress: Reporter | None, share: Share
) -> tuple[Rows, list[Ints]]:
    """The rows, and for each policy the number of each row's outcome."""
    _check([decider.program for decider in deciders], literal, pattern)
    codes, every = deciders[0].codes, variables(literal)
    given = [variable for variable in every if pattern and variable in variables(pattern)]
    cases = Rows(codes, 1, {})
    done = 0

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        if progress:
            progress(done // len(deciders), rows.size)

    with collector_paused():
        if pattern:
            cases = _part(stacked(codes, [one.cases(pattern) for one in deciders], given).distinct(given)[0], share)
        rows = cases
        if len(given) < len(every):
            rows = stacked(codes, [one.instances(literal, cases) for one in deciders], every).distinct(every)[0]
            rows = rows.take(codes.in_order([_case_of(rows, cases, given), *rows.columns.values()]))
        rows = rows if pattern else _part(rows, share)
    numbers = [decider.decide(literal, rows, advance) for decider in deciders]
    if len(given) == len(every):
        return rows, numbers
    is_argued = np.zeros(rows.size, bool)
    for decider, some in zip(deciders, numbers, strict=True):
        is_argued |= np.array([outcome.is_argued for outcome in decider.outcomes], bool).take(some)
    rows, numbers = rows.where(is_argued), [some[is_argued] for some in numbers]
    return _with_every_case(deciders, rows, numbers, cases, given) if pattern else (rows, numbers)


def _case_of(rows: Rows, cases: Rows, given: Sequence[Var]) -> Ints:
    if not given:
        return np.zeros(rows.size, np.int64)
    numbering = RowNumbering(len(given))
    numbering.add(list(map(cases.column, given)))
    return numbering.find(list(map(rows.column, given)))


def _with_every_case(
    deciders: Sequence[TableDecider], rows: Rows, numbers: list[Ints], cases: Rows, given: Sequence[Var]
) -> tuple[Rows, list[Ints]]:
    """A case for which no value has an argument still gets a row, with empty cells."""
    owners = _case_of(rows, cases, given)
    bare = np.flatnonzero(np.bincount(owners, minlength=cases.size) == 0)
    blank = cases.take(bare).with_columns({var: np.full(len(bare), EMPTY) for var in rows.columns if var not in given})
    order = np.argsort(np.concatenate([owners, bare]), kind="stable")
    filled = [
        np.append(some, np.full(len(bare), one.number(NO_ARGUMENT)))
        for one, some in zip(deciders, numbers, strict=True)
    ]
    return stacked(rows.codes, [rows, blank], list(rows.columns)).take(order), [some.take(order) for some in filled]
