"""Join plans: the steps that solve a rule's body, given what is known at the start."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from delpasp.grounding.conditions import in_join_order, inputs
from delpasp.grounding.recursion import is_symmetric, is_transitive, wider_mode
from delpasp.grounding.slots import Slots, is_pattern
from delpasp.grounding.steps import (
    Absent,
    Choose,
    Compute,
    Fallback,
    FromRow,
    JoinPlan,
    JoinRow,
    JoinStep,
    Lookup,
    Range,
    Resumed,
    Total,
)
from delpasp.knowledge.facts import Goal, Mode
from delpasp.knowledge.outline import makes_terms, tuple_rule
from delpasp.knowledge.program import Program
from delpasp.language.builtins import evaluate, holds, solve
from delpasp.language.clauses import Clause
from delpasp.language.operators import AGGREGATES, BUILT_INS, COMPUTED, EQUAL, IS
from delpasp.language.terms import (
    Binding,
    Lit,
    Var,
    match,
    nesting,
    substitute,
    unify,
    variables,
)

_DEEP_GOAL = 4
"""A rule that builds a deeper goal than this, and than its own, asks for every answer instead. So goals stay few."""
_MEMBER = Var("#member")


def plan_for(
    program: Program, rule: Clause, trigger: int | None, mode: Mode, also: Callable[[Lit], Lit] | None = None
) -> JoinPlan | None:
    """Plan a rule, starting from its head or from the body literal at `trigger`. None if it can never fire.

    `also` turns the head into one more literal that must be derivable.
    """
    equal = _equations(rule)
    if equal is None:
        return None
    rule = rule.substitute(equal) if equal else rule
    goals = [literal for n, literal in enumerate(rule.body) if n != trigger and literal[0] != EQUAL]
    start = rule.head if trigger is None else rule.body[trigger]
    return _Planner(program, rule, goals, also(rule.head) if also else None).plan(start, mode)


def shared_plan(
    program: Program, rule: Clause, known: Sequence[Var], also: Callable[[Lit], Lit] | None
) -> tuple[JoinPlan, Collection[Lit]]:
    """One plan for all the conditions with these variables, and those of them that it may start from.

    It leaves out no condition, so it suits only those that it takes on trust.
    """
    planner = _Planner(program, rule, rule.body, also(rule.head) if also else None)
    plan = planner.resume(known)
    plan.is_shared = True
    return plan, set(planner.order[len(planner.order) - planner.deferred :])


def started_from(plan: JoinPlan, condition: Lit, known: Sequence[Var]) -> JoinPlan:
    """A shared plan, made to take an instance of one condition."""
    from copy import copy

    constants, started = plan.constants, copy(plan)

    def accept(row: JoinRow) -> JoinRow | None:
        binding: Binding = {}
        return (*constants, "", *map(binding.get, known)) if match(condition, row[len(constants) :], binding) else None

    started.accept = accept
    return started


def plan_tuples(program: Program, aggregate: Lit) -> JoinPlan | None:
    """Plan an aggregate's conditions. It starts from the values of the variables that they share with the rule."""
    rule = tuple_rule(aggregate)
    equal = _equations(rule)
    if equal is None:
        return None
    rule, start = rule.substitute(equal), substitute(("", *variables(*aggregate[2:])), equal)
    goals = [literal for literal in rule.body if literal[0] != EQUAL]
    planner = _Planner(program, Clause(rule.head, rule.body), goals, absent=rule.assumed)
    return planner.plan(start, (True,) * len(start))


def _equations(rule: Clause) -> Binding | None:
    return unify(literal[1:] for literal in rule.body if literal[0] == EQUAL)


class _Planner:
    """`extra` is one more goal. The plan of a `doomed` rule only finds out whether its goals can hold."""

    def __init__(
        self,
        program: Program,
        rule: Clause,
        goals: Iterable[Lit],
        extra: Lit | None = None,
        absent: Sequence[Lit] = (),
        doomed: bool = False,
    ) -> None:
        self.program, self.rule, self.extra, self.doomed = program, rule, extra, doomed
        self.goals = dict.fromkeys([*goals, *([extra] if extra else [])])
        self.slots = Slots([*rule.literals, *self.goals])
        self.absent = list(absent)
        self.ranging: set[Var] = set()
        self.indexed: list[tuple[str, Mode]] = []
        self.is_flat = not makes_terms(rule, program.functions) and not any(map(_has_pattern, rule.literals))
        """The rule makes no new terms, so that a cone stays finite even where its body cannot be derived."""
        self.deferred = 0
        self.first: Lit | None = None
        self.order: list[Lit] = []
        self.queue: list[Lit] = []
        """The goals that are ready, the next one last. The order stands until another variable has a value."""

    def plan(self, start: Lit, mode: Mode) -> JoinPlan:
        self.start = slice(self.slots.width, self.slots.width + len(start))
        accept = self.slots.receive(start, [n for n, known in enumerate(mode) if known and n])
        steps: list[JoinStep] = []
        known = len(self.slots)
        while step := self._next_step():
            steps.append(step)
            if known < len(self.slots):
                known, self.queue = len(self.slots), []
        if self.doomed:
            return JoinPlan(self.slots.constants, accept, steps)
        if (
            is_transitive(self.rule)
            and not (self.extra or self.first)
            and len(steps) == 2
            and isinstance(steps[1], Lookup)
        ):
            steps[1].is_last_leg = True
        elif is_symmetric(self.rule) and len(steps) == 1 and isinstance(steps[0], Lookup):
            steps[0].is_reversal = True
        plan = JoinPlan(self.slots.constants, accept, steps, self.deferred)
        plan.head, plan.body = self.slots.builder(self.rule.head), self.slots.each(self.rule.body)
        plan.assumed, plan.indexed = self.slots.each(self.rule.assumed), self.indexed
        return plan

    def resume(self, known: Iterable[Var], first: Lit | None = None) -> JoinPlan:
        """A plan that starts from the values of some variables, and perhaps with a given goal."""
        start, self.first = ("", *known), first
        return self.plan(start, (True,) * len(start))

    def _next_step(self) -> JoinStep | None:
        for literal in self.absent:
            if not set(self.slots.unbound(literal)).intersection(variables(*self.rule.literals)):
                self.absent.remove(literal)
                return Absent(self.slots.substituter(literal))
        if self.first in self.goals:
            self.queue = [self.first]
        self.queue = self.queue or in_join_order(self.program, self.goals, self.slots, self.is_flat, self.extra)[::-1]
        if self.queue:
            goal = self.queue.pop()
            del self.goals[goal]
            self.order.append(goal)
            self.deferred = self.deferred + 1 if self._may_defer(goal) else 0
            return self._computed(goal) if goal[0] in COMPUTED else self._lookup(goal)
        awaited = [term for goal in self.goals for term in inputs(self.program, goal)]
        unbound = [] if self.doomed else self.slots.unbound(*awaited, *self.rule.literals)
        if not unbound:
            return None
        results = variables(*(term for goal in self.goals for term in goal if term not in inputs(self.program, goal)))
        variable = min(unbound, key=results.__contains__)
        self.ranging.add(variable)
        self.slots.bind(variable)
        self.deferred = 0
        return Range()

    def _may_defer(self, goal: Lit) -> bool:
        if not self.is_flat or goal is self.extra or self.slots.unbound(goal):
            return False
        return self.program.predicate(goal[0]).has_rules and not wider_mode(self.program, goal[0], len(goal))

    def _lookup(self, goal: Lit) -> Lookup:
        unknown = [n for n, term in enumerate(goal) if self.slots.unbound(term)]
        build = self.slots.builder(tuple(None if n in unknown else term for n, term in enumerate(goal)))
        built = [n for n, term in enumerate(goal) if n not in unknown and is_pattern(term)]
        if not unknown and not built:
            return Lookup(build, None, True)
        mode = tuple(n not in unknown for n in range(len(goal))) if unknown else None
        self.indexed += [(goal[0], mode)] if mode else []
        if built and self.program.predicate(goal[0]).has_rules:
            build = _shallow(build, built, self.start)
        detour = self._detour(goal) if unknown and goal is not self.first else None
        lookup = Lookup(build, mode, False, self.slots.receive(goal, unknown + built))
        lookup.detour = detour
        return lookup

    def _detour(self, goal: Lit) -> Callable[[Program, JoinRow, int], Resumed | None] | None:
        """The way round a goal, through another that gives values to one of its variables. It is planned later."""
        wanted = self.slots.unbound(goal)
        rivals = [one for one in self.goals if one[0] not in COMPUTED and any(var in one for var in wanted)]
        rivals = [one for one in rivals if self.slots.is_linked(one)]
        if not (rivals and self.slots.is_linked(goal)) or self.doomed or self.ranging:
            return None
        known, goals = self.slots.known(), [goal, *self.goals]
        rule, extra, absent, found = self.rule, self.extra, tuple(self.absent), list[tuple[float, JoinPlan]]()

        def detour(program: Program, row: JoinRow, facts: int) -> Resumed | None:
            if not found:
                from delpasp.grounding.estimates import solutions

                counts = {one: solutions(program, one, known) for one in rivals}
                planner = _Planner(program, rule, goals, extra, absent)
                first = min(counts, key=counts.__getitem__)
                found.append((counts[first], planner.resume(known, first)))
            count, plan = found[0]
            return (plan, _resumed(plan, known, row)) if 2 * count < facts else None

        return detour

    def _computed(self, goal: Lit) -> JoinStep:
        name, result, *_ = goal
        rest = None if self.doomed or self.ranging.intersection(variables(goal)) else self._rest()
        slots, width = [self.slots[var] for var in variables(goal) if var in self.slots], self.slots.width
        if name in BUILT_INS and not self.slots.unbound(result):
            build = self.slots.builder(goal)
            return Compute(lambda row: row if holds(build(row)) else None, Fallback(rest, slots, 0))
        build = self.slots.builder((name, None, *goal[2:]))
        start = self.slots.builder(("", *variables(*goal[2:])))
        accept = self.slots.receive((result,), [0])
        fallback = Fallback(rest, slots, self.slots.width - width)
        if name in AGGREGATES:
            tuples = plan_tuples(self.program, goal)
            self.indexed += tuples.indexed if tuples else ()
            return Total(build, tuples, start, accept, fallback)
        if name != IS:
            return Choose(lambda row: [one[1] for one in solve((name, _MEMBER, build(row)[2]))], accept, fallback)
        if accept:
            return Compute(lambda row: accept((*row, evaluate(build(row)[2]))), fallback)
        return Compute(lambda row: (*row, evaluate(build(row)[2])), fallback)

    def _rest(self) -> Callable[[Program, JoinRow], Resumed]:
        """It is seldom needed, so it is planned only then. A plan outlives its program, and may not hold on to it."""
        rule, known, goals, plans = self.rule, self.slots.known(), list(self.goals), list[JoinPlan]()

        def rest(program: Program, row: JoinRow) -> Resumed:
            if not plans:
                plans.append(_Planner(program, rule, goals, doomed=True).resume(known))
            return plans[0], _resumed(plans[0], known, row)

        return rest


def _resumed(plan: JoinPlan, slots: Mapping[Var, int], row: JoinRow) -> JoinRow:
    """The first row of a plan that goes on from another's."""
    return *plan.constants, "", *[row[slot] for slot in slots.values()]


def _has_pattern(condition: Lit) -> bool:
    return condition[0] not in COMPUTED and any(map(is_pattern, condition))


def _shallow(build: FromRow, places: list[int], start: slice) -> FromRow:
    def goal(row: JoinRow) -> Goal:
        built = build(row)
        if nesting(built) <= max(_DEEP_GOAL, nesting(row[start])):
            return tuple(built)
        return tuple(None if n in places else term for n, term in enumerate(built))

    return goal
