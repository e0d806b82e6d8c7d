"""Warnings about rules that can never fire, because of their own conditions or of a cycle."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from delpasp.checks.inventory import Inventory, signed
from delpasp.errors import LimitError, Notice
from delpasp.grounding.chaining import derive
from delpasp.language.builtins import Undefined, holds
from delpasp.language.clauses import Clause
from delpasp.language.operators import BUILT_INS, EQUAL, UNEQUAL
from delpasp.language.source import place_of
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, Term, Var, complement, is_ground, substitute, unify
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
    """A built-in that is false as it stands, or two that leave no number between them."""
    lower: dict[Term, tuple[Term, bool, str]] = {}
    upper: dict[Term, tuple[Term, bool, str]] = {}
    for original, test in zip(written, tests, strict=True):
        name, left, right = test
        order = BUILT_INS[name].order
        text = f"`{spell(original)}`"
        if is_ground(test):
            try:
                if not holds(test):
                    return f"{text} is false"
            except (Undefined, LimitError) as error:
                return str(error)
        elif left == right and (name == UNEQUAL or (order and not order(0, 0))):
            return f"{text} is false"
        elif order:
            small, large = (left, right) if order(0, 1) else (right, left)
            is_strict = not order(0, 0)
            if _is_number(small):
                lower[large] = max(bound := (small, is_strict, text), lower.get(large, bound))
            elif _is_number(large):
                upper[small] = min(bound := (large, not is_strict, text), upper.get(small, bound))
    for term, (low, excludes_low, first) in lower.items():
        if term in upper:
            high, includes_high, second = upper[term]
            if low > high or (low == high and (excludes_low or not includes_high)):
                return f"{first} and {second} exclude each other"
    return None


def _is_number(term: Term) -> bool:
    return not isinstance(term, str | tuple | Var)
