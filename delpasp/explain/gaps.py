"""Why a literal has no argument: the rules that came closest, and what they lack.

Take `ok(P) -< fair(P).  ok(P) -< good(P).`, where fair needs a score of 550 and good one of 700, and ann has 500. Both
rules for ok(ann) lack one literal. Those are followed in turn, down to `500 >= 550` and `500 >= 700`. The first is
the nearer miss, so the rule that uses fair comes closest.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from delpasp.explain.citations import Citation, cite, cite_directive
from delpasp.explain.probes import MAX_ROWS, Probe
from delpasp.grounding.conditions import next_condition
from delpasp.grounding.recursion import is_recursive
from delpasp.knowledge.program import Program
from delpasp.language.builtins import Undefined, evaluate
from delpasp.language.clauses import Argument, Clause
from delpasp.language.operators import AGGREGATES, BUILT_INS, COMPUTED, IN
from delpasp.language.spelling import Literal
from delpasp.language.terms import Binding, Lit, Var, complement, is_ground, nesting, opened, unify, variables
from delpasp.limits import check_time

_EFFORT = 60_000
"""How many conditions are tried in all. That follows a chain of 10,000 rules to its end within a second or so."""
_EFFORT_A_RULE = 500
"""How many are tried for one rule, so that one wide join leaves enough for the others."""
_EFFORT_AN_ERROR = 6_000
"""An error costs a new dispute, and may have come from reaching a limit, which is slow."""
_MATCHES = 50
"""How many values are tried for a condition that has variables. More than this suggests a whole table."""
_GROWTH = 4
"""A lacking literal is not followed if it is nested so much deeper than the query, as that may never end."""
_INSTEAD = 3
"""With more values than this, a predicate is a relation and no attribute, so its other values tell nothing."""


class Miss(NamedTuple):
    """The instance of a rule that comes closest to firing."""

    source: Clause
    """The rule as it was written. Its conditions are in the same order as the instance's."""
    rule: Clause
    lacks: Sequence[Literal]
    instead: Sequence[Literal]
    """What holds in place of the first of those, with another value."""
    denied: Sequence[Literal]
    """Each L of a `not L` that the facts and strict rules derive."""
    exception: Citation | None
    """The `#except` that removes it."""
    steps: Sequence[Citation] = ()
    """For the miss that a trail ends in: the facts that it meets, and the clauses that deny its assumption."""


class Gap(NamedTuple):
    """A literal without an argument. With no misses and no clash, no clause has it as its head."""

    literal: Literal
    misses: Sequence[Miss] = ()
    """The closest comes first."""
    more: int = 0
    """How many further rules have it as their head."""
    clash: Literal | None = None
    """What its derivation contradicts or assumes to be absent."""
    is_assumed: bool = False
    is_refuted: bool = False
    """Whether the facts and strict rules derive its complement."""
    steps: Sequence[Citation] = ()
    """The clauses that lead to the clash."""


class Lack(NamedTuple):
    gaps: Sequence[Gap]
    """The literal's own gap, and then those of what it lacks, the nearest first."""
    missing: Sequence[Literal]
    """The literals at which the search ends, because nothing could give them."""
    cut: bool
    trail: Sequence[Gap]
    """From the literal's own gap downwards, each time to the first thing that the closest rule lacks."""


def what_lacks(program: Program, literal: Lit, most: int = 12) -> Lack:
    """Up to so many gaps, with a quarter as many rules in each."""
    finder = _Finder(Probe.about(program, literal))
    gaps: dict[Lit, Gap] = {}
    missing: list[Literal] = []
    pending, seen = [Literal(literal)], {literal}
    for wanted in pending:
        if finder.is_tired:
            break
        gap = finder.gap(wanted) if is_ground(wanted) else None
        if gap and (gap.misses or gap.clash or not gaps):
            gaps[wanted] = gap
            for lacking in (one for miss in gap.misses for one in miss.lacks if one[0] not in COMPUTED):
                if lacking not in seen and nesting(lacking) <= nesting(literal) + _GROWTH:
                    seen.add(lacking)
                    pending.append(lacking)
        elif gap or not program.predicate(wanted[0]).has_rules:
            missing.append(wanted)
    gaps = _closest_first(gaps, max(2, most // 4))
    last = _trail(gaps, literal)[-1]
    if last.misses:
        gaps[last.literal] = last._replace(misses=[finder.with_steps(last.misses[0]), *last.misses[1:]])
    cut = finder.is_tired or len(gaps) > most or any(gap.more for gap in gaps.values())
    return Lack(list(islice(gaps.values(), most)), missing, cut, _trail(gaps, literal))


def _closest_first(gaps: dict[Lit, Gap], most: int) -> dict[Lit, Gap]:
    """Order each gap's misses, from the deepest gaps upwards. A literal that leads back to itself is far away."""
    distances: dict[Lit, float] = dict.fromkeys(gaps, 10.0)
    for literal, gap in reversed(gaps.items()):
        misses = sorted(gap.misses, key=lambda miss: (_distance(miss, distances), -len(miss.rule.body)))
        distances[literal] = _distance(misses[0], distances) if misses else 1
        gaps[literal] = gap._replace(misses=misses[:most], more=gap.more + len(misses[most:]))
    return gaps


def _distance(miss: Miss, distances: Mapping[Lit, float]) -> float:
    """About how many facts would have to change. A wrong value counts for less than none, unless it is far off."""
    lacking = sum(distances[one] if one in distances else _shortfall(one) for one in miss.lacks)
    return lacking + len(miss.denied) - 0.1 * bool(miss.instead)


def _shortfall(condition: Lit) -> float:
    if condition[0] not in BUILT_INS or not is_ground(condition):
        return 1
    try:
        left, right = evaluate(condition[1]), evaluate(condition[2])
    except Undefined:
        return 0.9
    if isinstance(left, str) or isinstance(right, str) or left == right:
        return 0.5
    return 0.5 + 0.55 * float(abs(left - right) / (abs(left) + abs(right)))


def _trail(gaps: Mapping[Lit, Gap], literal: Lit | None) -> list[Gap]:
    trail: dict[Lit, Gap] = {}
    while literal is not None and literal in gaps and literal not in trail:
        gap = trail[literal] = gaps[literal]
        literal = gap.misses[0].lacks[0] if gap.misses and gap.misses[0].lacks else None
        if literal is not None and literal in gaps and any(is_recursive(miss.source) for miss in gaps[literal].misses):
            break  # One of the many paths that are not there would tell nothing.
    return list(trail.values())


class _Finder:
    def __init__(self, probe: Probe) -> None:
        self._probe, self._program = probe, probe.program
        self._effort = _EFFORT

    @property
    def is_tired(self) -> bool:
        return self._effort <= self._probe.errors * _EFFORT_AN_ERROR

    def gap(self, literal: Literal) -> Gap:
        predicate, denial = self._program.predicate(literal[0]), complement(literal)
        if self._probe.holds(denial) and self._probe.dispute.is_strict(denial):
            steps = self._cited(self._probe.steps(Argument(denial)))
            return Gap(literal, clash=literal, is_refuted=True, steps=steps)
        if self._probe.holds(literal) and (clash := self._probe.dispute.incoherent_derivation(literal)):
            steps = self._cited(reversed(clash.clauses))
            return Gap(literal, clash=clash.literals[0], is_assumed=len(clash.literals) == 1, steps=steps)
        clauses = [*predicate.ground.get(literal, ()), *predicate.schematic]
        clauses += [Clause(literal)] * predicate.stores(literal)
        fitting = [(one, binding) for one in clauses if (binding := unify([(one.head, literal)])) is not None]
        misses = [self._closest(one, binding) for one, binding in fitting[: max(2, self._effort // 4)]]
        return Gap(literal, misses, len(fitting) - len(misses))

    def with_steps(self, miss: Miss) -> Miss:
        met = [one for one in (*miss.rule.body, *miss.instead) if is_ground(one) and one not in miss.lacks]
        met += [row for one in met if one[0] in AGGREGATES for row in self._probe.counted(one)[:MAX_ROWS]]
        facts = [Clause(Literal(one)) for one in dict.fromkeys(met) if self._program.predicate(one[0]).has(one)]
        denial = [step for one in miss.denied[:1] for step in self._probe.steps(Argument(one))]
        return miss._replace(steps=self._cited([*facts, *denial]))

    def _cited(self, clauses: Iterable[Clause]) -> list[Citation]:
        return [cite(self._program, clause) for clause in clauses]

    def _closest(self, source: Clause, binding: Binding) -> Miss:
        """Search the values of the body's variables for the instance that lacks least."""
        pending: list[tuple[Clause, list[int], list[int]]] = []
        pending.append((source.substitute(binding), [*range(len(source.body))], []))
        best: tuple[Clause, list[int]] | None = None
        stop = self._effort - _EFFORT_A_RULE
        while pending and (best is None or self._effort > stop):
            check_time()
            instance, goals, lacks = pending.pop()
            self._effort -= max(1, len(goals))
            body = instance.body
            lacks = lacks + [n for n in goals if is_ground(body[n]) and not self._probe.holds(body[n])]
            goals = [n for n in goals if not is_ground(body[n])]
            if best and len(lacks) >= len(best[1]):
                continue
            # `S in [a, b]` is tried last, so that S is the case's own value and not one of the list's.
            condition = next_condition(self._program, [body[n] for n in goals if body[n][0] != IN])
            if condition is None and not lacks:
                condition = next_condition(self._program, [body[n] for n in goals])
            if condition is None:
                best = instance, sorted(lacks or goals)
                continue
            goal = next(n for n in goals if body[n] == condition)
            goals.remove(goal)
            found = [unify([(condition, one)]) for one in islice(self._probe.solutions(condition), _MATCHES)]
            options = [(instance.substitute(one), goals, lacks) for one in reversed(found) if one is not None]
            rest = [n for n in goals if not self._is_adrift(body[n], condition)]
            pending += options or [(instance, rest, [*lacks, goal])]
        assert best is not None
        instance, lacks = best
        instance.label = source.label
        lacking = list(dict.fromkeys(Literal(instance.body[n]) for n in lacks))
        instead = self._instead(source.body[lacks[0]], lacking[0]) if lacks else []
        return Miss(source, instance, lacking, instead, list(self._denied(instance)), self._exception(instance))

    def _is_adrift(self, condition: Lit, lacking: Lit) -> bool:
        """Whether only the lacking literal would have narrowed it down. To try it would derive its whole predicate."""
        is_open = not any(map(is_ground, condition[1:])) and not set(variables(condition)).isdisjoint(lacking)
        return is_open and self._program.predicate(condition[0]).has_rules

    def _instead(self, written: Lit, lacking: Lit) -> list[Literal]:
        """For `fare(C, free)` it is the case's own fare, and for `2 = #count{...}` the true count."""
        if lacking[0] in AGGREGATES:
            loose = {1}
        elif lacking[0] in COMPUTED or len(lacking) < 3 or lacking[0] in self._program.functions:
            return []
        else:
            loose = {n for n in range(2, len(written)) if is_ground(written[n])} or {len(written) - 1}
        pattern = tuple(Var(f"_#instead{n}") if n in loose else term for n, term in enumerate(lacking))
        found = list(map(Literal, islice(self._probe.solutions(pattern), _INSTEAD + 1)))
        is_attribute = is_ground(written[max(loose)]) or (len(lacking) == 3 and len(found) == 1)
        return found if is_attribute and len(found) <= _INSTEAD and any(map(is_ground, pattern[1:])) else []

    def _denied(self, instance: Clause) -> Iterator[Literal]:
        for assumption in filter(is_ground, instance.assumed):
            derived = islice(self._probe.solutions(opened(assumption)), _MATCHES)
            yield from islice((Literal(one) for one in derived if self._probe.dispute.is_strict(one)), 1)

    def _exception(self, instance: Clause) -> Citation | None:
        exemption = instance.is_ground and self._program.predicate(instance.head[0]).exception_to(instance)
        return cite_directive(exemption, next(iter(self._program.text.spans(exemption)), None)) if exemption else None
