"""Settling what lies beneath a recursion first, so that the recursion itself is plain Datalog.

    reaches(Y) -< reaches(X), link(X, Y), not out(Y).      out(X) -< alarm(X).      ~out(X) -< alarm(X), drill(X).

The dispute about one node spans the whole graph. But nothing about `out` depends on `reaches`, so `out` is decided
first, for all nodes, and the instances with a warranted `out(Y)` are left out. Nothing attacks those that remain.

An argument may be left out if it is marked D wherever it stands. Take the first such argument in a line. Each function
below has conditions under which its proper defeater can always follow it, and has the same tree there as by itself.
They also ensure that a defeater which fails by itself fails against every argument that remains.

The arguments that are left out still exist. To find out whether a literal has any, use the rule set `for_arguments`.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from delpasp.engine.bulk.rule_sets import Name, Rule, RuleSet, name_of, opposite_of
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, complement, has_locals


class StandIn(StrEnum):
    """The start of the name of a relation that stands in for some literals of a predicate. No program can have it."""

    WARRANTED = "\0w"
    SUPPORTED = "\0a"
    """Those that have an argument."""
    STRICT = "\0s"
    OVERRULING = "\0o"
    """The facts, and those that a strict or an overriding rule gives."""

    def of(self, literal: Lit) -> Lit:
        return self + literal[0], *literal[1:]


def stands_for(name: Name) -> tuple[StandIn | None, Name]:
    return (StandIn(name[0][:2]), (name[0][2:], name[1])) if name[0][0] == "\0" else (None, name)


class Layers(NamedTuple):
    for_warrant: RuleSet
    for_arguments: RuleSet
    obstacles: Sequence[str] = ()
    """The conditions at which the arguments that are left out fail."""


def layered(book: RuleSet, root: Name, criteria: Sequence[str]) -> Layers:
    roots = root, opposite_of(root)
    disputed = book.dispute(*roots)
    if not any(map(book.circle, disputed)):
        return Layers(book, book)
    assumed = dict.fromkeys(name for rule in book.rules(*disputed) for name in book.unsettled(rule.assumed))
    while (fewer := _separate_assumptions(book, roots, assumed, criteria)) != assumed:
        assumed = fewer
    upper = _rewritten(book, assumed, (), {})
    overruled = {
        name: rules
        for name in upper.dispute(*roots)
        if criteria[0] == "priority" and (rules := _overruling(upper, name)) is not None
    }
    needed = [] if overruled else _separate_conditions(book, upper, roots, assumed)
    if not (assumed or overruled or needed):
        return Layers(book, book)
    for_warrant = _rewritten(book, assumed, needed, overruled)
    obstacles = [
        spell(complement(rules[0].head)) for rules in overruled.values() if any(not rule.strict for rule in rules)
    ]
    for rule in book.rules(*for_warrant.dispute(*roots)):
        obstacles += [spell(one) for one in rule.body if name_of(one) in needed]
        obstacles += [f"not {spell(one)}" for one in rule.assumed if name_of(one) in assumed]
    strict = {name: [rule for rule in rules if rule.strict] for name, rules in overruled.items()}
    for_arguments = _rewritten(book, assumed, needed, strict, StandIn.STRICT, StandIn.SUPPORTED)
    return Layers(for_warrant, for_arguments, list(dict.fromkeys(obstacles)))


def _rewritten(
    book: RuleSet,
    assumed: Collection[Name],
    needed: Collection[Name],
    overruled: dict[Name, list[Rule]],
    absent: StandIn = StandIn.WARRANTED,
    present: StandIn = StandIn.WARRANTED,
) -> RuleSet:
    rules = [
        replace(
            rule,
            body=tuple(present.of(one) if name_of(one) in needed else one for one in rule.body),
            assumed=tuple(absent.of(one) if name_of(one) in assumed else one for one in rule.assumed),
            barred=(StandIn.OVERRULING.of(complement(rule.head)),)
            * (name_of(rule.head) in overruled and not rule.strict),
        )
        for rule in book.all
    ]
    rivals = [rule for some in overruled.values() for rule in some]
    rules += [replace(rule, head=StandIn.OVERRULING.of(rule.head), strict=True) for rule in rivals]
    return RuleSet(book.program, rules, overruled)


def _mentions(book: RuleSet, names: Collection[Name]) -> set[Name]:
    """The unsettled names in the conditions of the rules for these."""
    return {name for rule in book.rules(*names) for name in book.unsettled([*rule.body, *rule.assumed])}


def _is_apart(book: RuleSet, lower: Collection[Name], upper: Collection[Name]) -> bool:
    """Whether two disputes share only names that are quiet in both, and from which no strict rule leads out of those.

    Then no argument in the one holds or derives an attacker from the other.
    """
    every, shared = {*lower, *upper}, set(lower).intersection(upper)
    steps = {name for rule in book.rules(*every - shared) if rule.strict for name in book.unsettled(rule.body)}
    return shared <= book.quiet(every) - steps


def _separate_assumptions(
    book: RuleSet, roots: Sequence[Name], assumed: dict[Name, None], criteria: Sequence[str]
) -> dict[Name, None]:
    """Those of the assumed names that can be decided first, if all of them are.

    An attack on `not L` leads into the dispute about L, and the line never comes back. The arguments above could still
    bar a move down there, by holding its rules or by assuming that something in it is absent. So the two disputes must
    be apart, and no argument down there, but one for L, may derive a name that is assumed above.
    """
    upper = _rewritten(book, assumed, (), {}).dispute(*roots)
    lowers = {name: book.dispute(name) for name in assumed}
    separate: dict[Name, None] = {}
    for name, lower in lowers.items():
        if name in upper or book.has_strict_steps(name) or not _is_apart(book, lower, upper):
            continue
        if any(name in other for one, other in lowers.items() if one != name):
            continue
        if not _mentions(book, lower).isdisjoint((name, opposite_of(name))):
            own = layered(book, name, criteria).for_warrant if len(lower) < len(book.dispute(*roots)) else book
            if name not in own.quiet(own.dispute(name)):
                continue
        separate[name] = None
    return separate


def _overruling(book: RuleSet, name: Name) -> list[Rule] | None:
    """For a recursive name whose every conflict one priority settles: the rules against it that win.

    Those rules rest on strict truths alone and feed nothing, so no line can have used one before, and nothing can
    defeat it. The other rules against the name lose to all of its arguments, and so defeat none.
    """
    other = opposite_of(name)
    if not book.circle(name) or not book.is_supplied(other) or book.is_entangled(name) or book.is_entangled(other):
        return None
    own, rivals = [rule for rule in book.rules(name) if not rule.strict], book.rules(other)
    if any(book.unsettled([*rule.body, *rule.assumed]) for rule in rivals):
        return None
    if other in _mentions(book, {name_of(rule.head) for rule in book.all}):
        return None
    winners = [rival for rival in rivals if rival.strict or all(book.overrides(rival, rule) for rule in own)]
    losers = [rival for rival in rivals if rival not in winners]
    return winners if all(book.overrides(rule, rival) for rule in own for rival in losers) else None


def _separate_conditions(book: RuleSet, upper: RuleSet, roots: Sequence[Name], assumed: Collection[Name]) -> list[Name]:
    """The opposed names that the rules for the query need, if all can be decided first and nothing else is in dispute.

    An argument for the query is then attacked only at those literals. Each has a dispute of its own, about its own
    arguments alone, so the tree below one of them is the tree of that sub-argument.
    """
    opposed = [name for name in upper.dispute(*roots) if upper.is_supplied(opposite_of(name)) and name not in roots]
    above = _rewritten(book, assumed, opposed, {})
    calm = above.dispute(*roots)
    needed = [name for name in opposed if name in _mentions(book, calm)]
    if above.quiet(calm) != calm.keys() or any(name_of(one) in opposed for r in book.rules(*calm) for one in r.assumed):
        return []
    for name in needed:
        lower = book.dispute(name)
        others = [calm, *(book.dispute(other) for other in (*needed, *assumed) if other != name)]
        if not all(_is_apart(book, lower, other) for other in others) or name in _mentions(book, lower):
            return []
        quiet = book.quiet(lower)
        for rule in book.rules(*lower):
            steps = [one for one in (*rule.body, *rule.assumed) if name_of(one) in lower]
            steps = [one for one in steps if rule.strict or name_of(one) not in quiet]
            if any(one[1:] != rule.head[1:] or has_locals(one) for one in steps):
                return []
    return needed
