"""The terms that an unbound variable ranges over."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from delpasp.grounding.context import Context
from delpasp.grounding.reads import ReadLog
from delpasp.grounding.tabling import Evaluator
from delpasp.knowledge.program import Program, terms_in
from delpasp.language.clauses import Clause
from delpasp.language.terms import Term, is_ground


def universe(program: Program, query_terms: Iterable[Term]) -> Collection[Term]:
    """Every ground term of the program, its tables and the query, and those that rules compute from them."""
    known = program.terms | terms_in([("", *query_terms)])
    evaluator = Evaluator(Context(program, lambda: known, ReadLog(kept=False)), strict=False)
    rules = [rule for rule in program.outline.schematic if _computes(program, rule)]
    # The order of the terms decides the order of arguments, and so which one an expert sends.
    found = [instance for rule in reversed(rules) for instance in evaluator.all_instances(rule)]
    computing = ("is", "=", *program.functions)
    results = (literal for _, body, _, _ in found for literal in body if literal[0] in computing)
    return known | terms_in([*(instance[0] for instance in found), *results])


def _computes(program: Program, rule: Clause) -> bool:
    """Whether the rule can produce a term that is written nowhere."""
    built = [rule.head, *(literal for literal in rule.body if literal[0] == "=")]
    return any(literal[0] == "is" or literal[0] in program.functions for literal in rule.body) or any(
        isinstance(term, tuple) and not is_ground(term) for literal in built for term in literal[1:]
    )
