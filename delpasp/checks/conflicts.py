"""Warnings about conflicts that nothing ranks, and priorities that rank no conflict. They rest on the rules alone.

>>> import delpasp
>>> text = "a: pay(C) -< late(C). b: ~pay(C) -< free(C). c: ~pay(C) -< claim(C). a > c."
>>> for notice in conflicts(Inventory(delpasp.parse(text).program)):
...     print(notice.message)
a and b can conflict, and nothing ranks them, so b can save c from a; add `a > b.` or `b > a.`
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, count, islice, permutations, product

from delpasp.checks.dead_rules import exclusive_bounds
from delpasp.checks.inventory import Inventory
from delpasp.engine.bulk.rule_sets import Name, Rule, RuleSet, may_coincide, name_of, opposite_of
from delpasp.engine.bulk.unsupported import Unsupported
from delpasp.errors import Notice, printable
from delpasp.language.directives import Priority
from delpasp.language.operators import BUILT_INS, COMPUTED
from delpasp.language.source import place_of
from delpasp.language.terms import (
    Binding,
    Lit,
    Var,
    complement,
    denies,
    match,
    substitute,
    unify,
    variables,
)
from delpasp.limits import check_time

_DEPTH = 3
"""A condition is followed through so many rules."""
_MOST_WARNINGS = 50
"""Pairs of rules grow as the square of a program. An author who has settled these can check again."""

_fresh = count()


def conflicts(inventory: Inventory) -> list[Notice]:
    """Only for a program that has priorities or tables. In others, a tie is as likely to be the point."""
    settings = inventory.program.settings
    if not (settings.priorities.ranks or inventory.tables):
        return []
    try:
        rivalry = _Rivalry(inventory)
    except Unsupported:
        return []
    kinds = rivalry.ties(), rivalry.idle_priorities(), rivalry.shared_instances()
    return [notice for kind in kinds for notice in islice(kind, _MOST_WARNINGS)]


def _renamed(rule: Rule) -> Rule:
    new = {var: Var(f"#{next(_fresh)}") for var in variables(rule.head, *rule.body, *rule.assumed)}
    return _instance(rule, new)


def _instance(rule: Rule, binding: Binding) -> Rule:
    head, body, assumed = substitute((rule.head, rule.body, rule.assumed), binding)
    return Rule(rule.written, head, body, assumed, rule.strict)


def _name(rule: Rule) -> str:
    label, place = rule.written.label, place_of(rule.written.span)
    return label or (f"{printable(place.file)}:{place.line}" if place else f"`{rule.written}`")


class _Rivalry:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory, self._settings = inventory, inventory.program.settings
        self._book = RuleSet(inventory.program)
        self._rules = [rule for rule in self._book.all if not rule.strict]
        self._rules.sort(key=lambda rule: inventory.position(place_of(rule.written.span)))
        self._positions = {rule: position for position, rule in enumerate(self._rules)}
        self._is_keyed: dict[Name, bool] = {}

    def _rivals(self, rule: Rule) -> Iterator[tuple[Rule, Rule, Rule]]:
        """Each rule against this one, directly or through one strict rule, with an instance of both that clashes."""
        for other in self._book.rules(opposite_of(name_of(rule.head))):
            theirs = _renamed(other)
            if (equal := unify([(theirs.head, complement(rule.head))])) is None:
                continue
            if not other.strict:
                yield other, _instance(rule, equal), _instance(theirs, equal)
                continue
            for condition in substitute(theirs.body, equal):
                for source in self._book.rules(name_of(condition)):
                    lower = _renamed(source)
                    if not source.strict and (more := unify([(lower.head, condition)])) is not None:
                        yield source, _instance(_instance(rule, equal), more), _instance(lower, more)

    def ties(self) -> Iterator[Notice]:
        seen: set[frozenset[Rule]] = set()
        for rule in self._rules:
            for other, own, theirs in self._rivals(rule):
                check_time()
                if other is rule or frozenset((rule, other)) in seen:
                    continue
                seen.add(frozenset((rule, other)))
                if not self._winner(rule, other, own, theirs) and self._can_meet(own, theirs, by_data=True):
                    yield self._tie(*sorted((rule, other), key=self._positions.__getitem__))

    def _tie(self, first: Rule, second: Rule) -> Notice:
        message = f"{_name(first)} and {_name(second)} can conflict, and nothing ranks them"
        for blocker, exception, saved in islice(self._rescues(first, second), 1):
            message += f", so {_name(blocker)} can save {_name(saved)} from {_name(exception)}"
        a, b = first.written.label, second.written.label
        advice = f"add `{a} > {b}.` or `{b} > {a}.`" if a and b else "label both, and add a priority such as `a > b.`"
        return Notice(f"{message}; {advice}", place_of(second.written.span))

    def _rescues(self, first: Rule, second: Rule) -> Iterator[tuple[Rule, Rule, Rule]]:
        """If one of two tied rules is an exception to a third, the other blocks it, and so saves that third."""
        for blocker, exception in ((first, second), (second, first)):
            for other, own, theirs in self._rivals(exception):
                if other is not blocker and self._winner(exception, other, own, theirs) is exception:
                    yield blocker, exception, other

    def _winner(self, rule: Rule, other: Rule, own: Rule, theirs: Rule) -> Rule | None:
        """The rule that the criteria can be seen to prefer, given clashing instances of the two."""
        book = self._book
        for criterion in self._settings.criteria:
            forwards = backwards = False
            if criterion == "priority":
                sides = [[one, *book.rules(*book.unsettled_beneath(one))] for one in (rule, other)]
                forwards, backwards = book.outranks([rule], [other]), book.outranks([other], [rule])
                if not (forwards or backwards):
                    forwards, backwards = book.outranks(*sides), book.outranks(*sides[::-1])
            elif criterion != "none":
                forwards, backwards = self._activates(own, theirs), self._activates(theirs, own)
            if forwards != backwards:
                return rule if forwards else other
        return None

    def _activates(self, own: Rule, theirs: Rule) -> bool:
        """Whether the conditions of the first give those of the second. Its variables count as constants."""
        frozen = {var: ("", var.name) for var in variables(own.head, *own.body)}
        given, goals = substitute(own.body, frozen), substitute(theirs.body, frozen)
        return self._follows([(goal, _DEPTH) for goal in goals], given)

    def _follows(self, goals: Sequence[tuple[Lit, int]], given: Sequence[Lit]) -> bool:
        if not goals:
            return True
        check_time()
        (goal, depth), *rest = goals
        rules = map(_renamed, self._book.rules(name_of(goal)) if depth else ())
        for head, body in (*((fact, ()) for fact in given), *((rule.head, rule.body) for rule in rules if rule.body)):
            if head[0] == goal[0] and (equal := unify([(goal, head)])) is not None:
                remaining = [*((one, depth - 1) for one in body), *rest]
                if self._follows([(substitute(one, equal), left) for one, left in remaining], given):
                    return True
        return False

    def _unfolded(self, conditions: Sequence[Lit], depth: int = _DEPTH) -> list[Lit]:
        """The conditions, with those of the one rule that can give each, if there is just one."""
        found = list(conditions)
        for condition in conditions if depth else ():
            rules = self._book.rules(name_of(condition))
            if len(rules) == 1 and not self._inventory.has_facts(name_of(condition)):
                rule = _renamed(rules[0])
                binding: Binding = {}
                if match(rule.head, condition, binding):
                    found += self._unfolded(substitute(rule.body, binding), depth - 1)
        return found

    def _has_one_value(self, name: Name) -> bool:
        """Whether its tables have one row for each first argument."""
        if name not in self._is_keyed:
            firsts = [table.columns[0] for table in self._inventory.tables.get(name[0], ()) if table.arity == name[1]]
            series = firsts[0].series if len(firsts) == 1 and not self._book.rules(name) else None
            self._is_keyed[name] = series is not None and series.n_unique() == len(series)
        return self._is_keyed[name]

    def _can_meet(self, own: Rule, theirs: Rule, by_data: bool) -> bool:
        """False if both bodies cannot hold together.

        `by_data` also takes a predicate to have one value for each individual, if its table does or a rule compares it.
        """
        needed, assumed = self._unfolded([*own.body, *theirs.body]), [*own.assumed, *theirs.assumed]
        compared = variables(*(one for one in needed if one[0] in BUILT_INS and BUILT_INS[one[0]].order))
        for first, second in combinations(range(len(needed)), 2) if by_data else ():
            one, other = needed[first], needed[second]
            if len(one) > 2 and one[:2] == other[:2] and len(one) == len(other) and one[0] not in COMPUTED:
                is_measure = len(one) == 3 and one[2] in compared and one[0] not in self._inventory.tables
                if is_measure or self._has_one_value(name_of(one)):
                    if (equal := unify([(one, other)])) is None:
                        return False
                    needed, assumed, compared = (list(substitute(tuple(x), equal)) for x in (needed, assumed, compared))
        if any(denies(one, assumption) for one, assumption in product(needed, assumed)):
            return False
        return not exclusive_bounds([one for one in needed if one[0] in BUILT_INS])

    def _opposed(self) -> set[tuple[Rule, Rule]]:
        """The pairs of rules that can be parts of two arguments which are compared."""
        book = self._book
        tangle = [rule for rule in book.all if any(map(book.is_entangled, _both_signs(rule)))]
        pairs = set(permutations({one for rule in tangle for one in book.with_rules_beneath(rule)}, 2))
        for rule in self._rules:
            for other, own, theirs in self._rivals(rule):
                check_time()
                if self._can_meet(own, theirs, by_data=False):
                    pairs.update(product(book.with_rules_beneath(rule), book.with_rules_beneath(other)))
        return pairs

    def idle_priorities(self) -> Iterator[Notice]:
        """A priority is not idle if it is a link in a chain between two rules that do meet."""
        settings, is_above = self._settings, self._settings.priorities.is_above
        if not settings.priorities.ranks or "priority" not in settings.criteria:
            return
        used = [(a.written, b.written) for a, b in self._opposed() if is_above(a.written, b.written)]
        rules, direct = {rule.written for rule in self._rules}, set(used)
        for priority, span in settings.of_kind(Priority).items():
            check_time()
            higher, lower = map(settings.rule_of, priority.parts)
            if not (higher and lower) or not {higher, lower} <= rules or (higher, lower) in direct:
                continue
            if not any((a == higher or is_above(a, higher)) and (b == lower or is_above(lower, b)) for a, b in used):
                yield Notice(f"`{priority}` has no effect, because the two rules never conflict", place_of(span))

    def shared_instances(self) -> Iterator[Notice]:
        """A ground rule that is an instance of two has the priorities of both, and these can cancel out."""
        book = self._book
        for higher in (rule for rule in self._rules if rule.written in self._settings.priorities.ranks):
            name = name_of(higher.head)
            for lower in book.rules(name):
                if lower is not higher and may_coincide(higher, lower) and book.outranks([higher], [lower]):
                    for rival in book.rules(opposite_of(name)):
                        if book.outranks([higher], [rival]) and book.outranks([rival], [lower]):
                            own, other = _name(higher), _name(lower)
                            message = (
                                f"{own} and {other} can have the same instance, which is then both above and below "
                                f"{_name(rival)}; give {own} a condition that {other} lacks"
                            )
                            yield Notice(message, place_of(higher.written.span))
                            break


def _both_signs(rule: Rule) -> tuple[Name, Name]:
    return name_of(rule.head), opposite_of(name_of(rule.head))
