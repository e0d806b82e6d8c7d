"""Warnings about rules that can never fire, because of their own conditions or of a cycle."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from delpasp.checks.inventory import Inventory, signed
from delpasp.errors import LimitError, Notice
from delpasp.grounding.chaining import derive
from delpasp.language.builtins import Undefined, holds
from delpasp.language.clauses import Clause
from delpasp.language.operators import BUILT_INS, EQUAL, UNEQUAL
from delpasp.language.source import place_of
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, Term, complement, is_ground, substitute, unify
from delpasp.limits import check_time


def dead_rules(inventory: Inventory, is_whole: bool) -> Iterator[Notice]:
    """A predicate that heads no rule may yet be given facts, so only those that do can be caught in a cycle."""
    heads = {head for head in inventory.heads if not inventory.has_facts(head) and not inventory.is_input(head)}
    needs = [
        (rule, signed(rule.head), [one for one in map(signed, rule.body) if one in heads]) for rule in inventory.rules
    ]
    started = derive(needs)
    for rule, _, needed in needs:
        check_time()
        reason = _obstacle(rule)
        if not reason and is_whole and (stuck := [one for one in needed if one not in started]):
            name, arity = stuck[0]
            reason = f"every rule for {name}/{arity} depends on a cycle that nothing starts; add a fact or a base case"
        if reason:
            yield Notice(f"this rule can never fire, because {reason}", place_of(rule.span))


def _obstacle(rule: Clause) -> str | None:
    """Why the rule gives nothing, whatever the rest of the program says."""
    tests = [literal for literal in rule.body if literal[0] in BUILT_INS]
    if tests:
        try:
            equal = unify(test[1:] for test in tests if test[0] == EQUAL)
        except LimitError as error:
            return error.message
        if equal is None:
            return "the two sides of its `=` cannot be made equal"
        if reason := _failing_test(tests, [substitute(test, equal) for test in tests]):
            return reason
        rule = rule.substitute(equal)
    needed = set(rule.body)
    for literal in rule.body:
        if literal[0][0] == "~" and complement(literal) in needed:
            return f"it needs both {spell(complement(literal))} and {spell(literal)}"
    for literal in rule.assumed:
        if literal in needed or literal == rule.head:
            verb = "needs" if literal in needed else "concludes"
            return f"it {verb} {spell(literal)} and also assumes `not {spell(literal)}`"
    if rule.head in needed:
        return f"it needs its own conclusion, {spell(rule.head)}"
    if not rule.strict and complement(rule.head) in needed:
        return f"it needs {spell(complement(rule.head))}, the opposite of its conclusion"
    return None


def _failing_test(written: Sequence[Lit], tests: Sequence[Lit]) -> str | None:
    """A built-in that is false as it stands, or two that leave no value between them."""
    texts = {test: f"`{spell(original)}`" for original, test in zip(written, tests, strict=True)}
    for test in tests:
        name, left, right = test
        order = BUILT_INS[name].order
        try:
            is_irreflexive = name == UNEQUAL or (order and not order(0, 0))
            if not holds(test) if is_ground(test) else left == right and is_irreflexive:
                return f"{texts[test]} is false"
        except (Undefined, LimitError) as error:
            return str(error)
    pair = exclusive_bounds(tests)
    return pair and f"{texts[pair[0]]} and {texts[pair[1]]} exclude each other"


def exclusive_bounds(tests: Sequence[Lit]) -> tuple[Lit, Lit] | None:
    """A lower and an upper bound on one expression that leave it no value, such as `S >= 700` and `S < 550`."""
    lower: list[tuple[Lit, Term, Term, bool]] = []
    upper: list[tuple[Lit, Term, Term, bool]] = []
    for test in tests:
        if (order := BUILT_INS[test[0]].order) and is_ground(test[1]) != is_ground(test[2]):
            small, large = test[1:] if order(0, 1) else test[:0:-1]
            (lower if is_ground(small) else upper).append((test, small, large, order(0, 0)))
    for (first, low, expression, has_low), (second, other, high, has_high) in product(lower, upper):
        with suppress(Undefined, LimitError):
            if expression == other and not holds(("=<" if has_low and has_high else "<", low, high)):
                return first, second
    return None
