"""Which rules fit a goal, each with its join plan. All versions of a program that have the same rules share this."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from operator import itemgetter
from typing import Any
from weakref import WeakKeyDictionary

from delpasp.grounding.plans import plan_for, shared_plan, started_from
from delpasp.grounding.recursion import wider_mode
from delpasp.grounding.steps import JoinPlan
from delpasp.knowledge.facts import Goal, Mode
from delpasp.knowledge.outline import Outline
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.operators import EQUAL
from delpasp.language.terms import Lit, Var, complement, is_ground, variables

Planned = list[tuple[Clause, JoinPlan]]
PlanMaker = Callable[[Program, Clause, int | None, Mode], JoinPlan | None]

LONG_BODY = 8
"""A plan for each condition takes the square of a body's length. Beyond this one, conditions share their plans."""


class _Candidates:
    """The rules that goals of one name and mode can trigger, by their heads or by a body literal at some position.

    They are indexed by the constants in that literal, so `ok(a, k7)` finds `ok(X, k7) -< ...` without trying the rules
    for other keys. A rule is planned when it is first found.
    """

    def __init__(self, triggers: Sequence[tuple[Clause, int | None]], mode: Mode, plan: PlanMaker) -> None:
        self._triggers, self._mode, self._plan = triggers, mode, plan
        self._planned: dict[int, Planned] = {}
        self.all: Planned | None = None
        """Every rule, once a goal has found them, if no constant tells them apart."""
        by_places: dict[tuple[int, ...], dict[Any, list[int]]] = {}
        for number, (rule, position) in enumerate(triggers):
            literal = rule.head if position is None else rule.body[position]
            if len(literal) == len(mode):
                places = tuple(n for n, term in enumerate(literal) if mode[n] and is_ground(term))
                by_places.setdefault(places, {}).setdefault(itemgetter(*places)(literal), []).append(number)
        self._is_indexed = any(len(places) > 1 for places in by_places)
        self._indexes: list[tuple[Callable[[Goal], Any], dict[Any, list[int]]]] = [
            (itemgetter(*places), index) for places, index in by_places.items()
        ]

    def fitting(self, program: Program, goal: Goal) -> Planned:
        found: Planned = []
        for number in sorted([number for key, index in self._indexes for number in index.get(key(goal), ())]):
            if number not in self._planned:
                rule, position = self._triggers[number]
                plan = self._plan(program, rule, position, self._mode)
                self._planned[number] = [(rule, plan)] if plan else []
            found += self._planned[number]
        if not self._is_indexed:
            self.all = found
        return found


class Catalogue:
    def __init__(self) -> None:
        self._by_head: dict[tuple[str, Mode], _Candidates] = {}
        self._by_condition: dict[tuple[str, int], _Candidates] = {}
        self._wider: dict[tuple[str, int], Mode | None] = {}
        self._shared: dict[tuple[int, frozenset[Var]], tuple[Sequence[Var], JoinPlan, Collection[Lit]] | None] = {}

    def for_goal(self, program: Program, goal: Goal, mode: Mode) -> Planned:
        """The schematic clauses whose heads could fit a goal, in their written order."""
        candidates = self._by_head.get((goal[0], mode))
        if candidates is None:
            triggers = [(rule, None) for rule in program.predicate(goal[0]).schematic]
            candidates = self._by_head[goal[0], mode] = _Candidates(triggers, mode, plan_for)
        return candidates.all or candidates.fitting(program, goal)

    def from_condition(self, program: Program, literal: Lit) -> Planned:
        """The schematic strict rules that could have a ground literal in their bodies."""
        candidates = self._by_condition.get((literal[0], len(literal)))
        if candidates is None:
            triggers = program.outline.schematic_uses.get(literal[0], ())
            candidates = _Candidates(triggers, (True,) * len(literal), self._plan_forwards)
            self._by_condition[literal[0], len(literal)] = candidates
        return candidates.all or candidates.fitting(program, literal)

    def _plan_forwards(self, program: Program, rule: Clause, position: int | None, mode: Mode) -> JoinPlan | None:
        """A head that nothing else uses matters only where its complement is derivable too."""
        name, outline = rule.head[0], program.outline
        also = complement if name not in outline.feeds and name not in outline.assumed else None
        if len(rule.body) > LONG_BODY and position is not None:
            condition = rule.body[position]
            known = variables(condition)
            if (key := (id(rule), frozenset(known))) not in self._shared:
                is_plain = all(literal[0] != EQUAL for literal in rule.body)
                self._shared[key] = (known, *shared_plan(program, rule, known, also)) if is_plain else None
            if (shared := self._shared[key]) and condition in shared[2]:
                return started_from(shared[1], condition, shared[0])
        return plan_for(program, rule, position, mode, also)

    def wider_mode(self, program: Program, name: str, size: int) -> Mode | None:
        if (name, size) not in self._wider:
            self._wider[name, size] = wider_mode(program, name, size)
        return self._wider[name, size]


_catalogues: WeakKeyDictionary[Outline, Catalogue] = WeakKeyDictionary()


def catalogue_of(program: Program) -> Catalogue:
    """It lasts as long as the program's outline does, and so must not hold on to a program."""
    return _catalogues.get(program.outline) or _catalogues.setdefault(program.outline, Catalogue())
