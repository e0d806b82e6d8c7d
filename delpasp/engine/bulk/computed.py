"""Built-ins and Python functions as steps of a join. Each gives the rows that pass, and then the doubtful ones."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from delpasp.engine.bulk.arithmetic import Arithmetic, Irregular
from delpasp.engine.bulk.rows import Rows
from delpasp.engine.bulk.vectors import Flags, Groups
from delpasp.errors import LimitError, ProgramError
from delpasp.knowledge.facts import goal_of
from delpasp.knowledge.predicate import Predicate
from delpasp.language import builtins
from delpasp.language.operators import BUILT_INS, IN, IS, UNEQUAL, is_operation
from delpasp.language.terms import LIST, Binding, Lit, Term, Var, is_ground, match, substitute, variables
from delpasp.limits import check_time


def is_flat(term: Term) -> bool:
    """Whether a column of codes can stand for the term."""
    return type(term) is Var or (is_ground(term) and not is_operation(term))


def built_in(rows: Rows, literal: Lit) -> Iterator[Rows]:
    name, left, right = literal
    arithmetic = Arithmetic(rows)
    holds: Flags
    try:
        if order := BUILT_INS[name].order:
            holds = arithmetic.order(order, left, right)
        elif name == IS and is_flat(left):
            values = arithmetic.codes(right)
            holds = rows.column(left) == values if rows.knows(left) else np.ones(rows.size, bool)
            yield rows.where(arithmetic.failed).doubted()
            yield rows.with_columns({} if rows.knows(left) else {left: values}).where(holds & ~arithmetic.failed)
            return
        elif name == UNEQUAL and is_flat(left) and is_flat(right):
            holds = rows.column(left) != rows.column(right)
        elif name == IN and left in rows.columns and is_flat(right) and isinstance(right, tuple) and right[0] == LIST:
            holds = np.isin(rows.column(left), rows.codes.of_terms(right[1:]))
        else:
            raise Irregular
    except Irregular:
        yield from _one_by_one(rows, literal, builtins.solve)
        return
    yield rows.where(holds & ~arithmetic.failed)
    yield rows.where(arithmetic.failed).doubted()


def function(rows: Rows, literal: Lit, predicate: Predicate) -> Iterator[Rows]:
    def instances(pattern: Lit) -> Iterable[Lit]:
        if is_ground(pattern):
            return [pattern] if predicate.has(pattern) else []
        return predicate.select(goal_of(pattern))

    return _one_by_one(rows, literal, instances)


def _one_by_one(rows: Rows, literal: Lit, instances: Callable[[Lit], Iterable[Lit]]) -> Iterator[Rows]:
    """Ask Python once for each distinct input."""
    known = [variable for variable in variables(literal) if rows.knows(variable)]
    new = [variable for variable in variables(literal) if variable not in known]
    inputs, which = rows.distinct(known)
    failed = np.zeros(inputs.size, bool)
    owners: list[int] = []
    outputs: list[Binding] = []
    for number, binding in enumerate(inputs.bindings(known)):
        check_time()
        pattern = substitute(literal, binding)
        try:
            found = list(instances(pattern))
        except (builtins.Undefined, ProgramError, LimitError):
            failed[number], found = True, []
        for instance in found:
            output: Binding = {}
            if not new or match(pattern, instance, output):
                owners.append(number)
                outputs.append(output)
    columns = {variable: rows.codes.of_terms([output[variable] for output in outputs]) for variable in new}
    for left, right in Groups(np.array(owners, np.int64), inputs.size).pairs(which, rows.size):
        yield rows.take(left).with_columns({variable: column.take(right) for variable, column in columns.items()})
    yield rows.where(failed.take(which)).doubted()
