"""The terms that an unbound variable ranges over."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from delpasp.grounding.reads import ReadLog
from delpasp.grounding.state import GroundingState
from delpasp.grounding.tabling import Evaluator, OnFailure
from delpasp.knowledge.outline import makes_terms
from delpasp.knowledge.program import Program, terms_in
from delpasp.language.operators import AGGREGATES, EQUAL, IN, IS
from delpasp.language.terms import Term


def universe(program: Program, query_terms: Iterable[Term]) -> Collection[Term]:
    """Every ground term of the program, its tables and the query, and those that rules compute from them."""
    known = program.terms | terms_in([("", *query_terms)])
    evaluator = Evaluator(GroundingState(program, lambda: known, ReadLog(kept=False)), False, OnFailure.SKIP)
    rules = [rule for rule in program.outline.schematic if makes_terms(rule, program.functions)]
    # The order of the terms decides the order of arguments, and so which one an expert sends.
    found = [instance for rule in reversed(rules) for instance in evaluator.all_instances(rule)]
    computing = {IS, EQUAL, IN, *AGGREGATES, *program.functions}
    conditions = (literal for _, body, _, _ in found for literal in body if literal[0] in computing)
    results = (literal[:2] if literal[0] in (IN, *AGGREGATES) else literal for literal in conditions)
    return known | terms_in([*(instance[0] for instance in found), *results])
