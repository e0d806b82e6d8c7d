"""Join plans: the order in which a rule's body is solved, given what is known at the start.

A partial solution is a *row*: a tuple that starts with the plan's constants and the triggering literal, and grows
by what each step finds. Every variable has a fixed slot in it, so that most literals are built by one itemgetter.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from delpasp.grounding.builtins import compare, evaluate
from delpasp.grounding.conditions import inputs
from delpasp.grounding.recursion import wider_mode
from delpasp.knowledge.facts import Goal, Mode
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.terms import (
    BUILT_INS,
    Binding,
    Lit,
    Term,
    Var,
    check_size,
    is_ground,
    match,
    nesting,
    substitute,
    unify,
    variables,
)

Row = tuple[Any, ...]
Builder = Callable[[Row], Any]
Filter = Callable[[Row], Row | None]

_DEEP_GOAL = 4
"""A rule that builds a deeper goal than this, and than its own, asks for every answer instead. So goals stay few."""


class Lookup(NamedTuple):
    """Find the literals that fit a goal."""

    goal: Builder
    mode: Mode | None
    """Which places of the goal are known, if some never are."""
    is_test: bool
    """The goal is ground, and the row does not grow."""
    accept: Filter | None = None


class Compute(NamedTuple):
    """Evaluate a built-in."""

    apply: Filter
    otherwise: Callable[[Row], tuple[Plan, Row]] | None
    """The rest of the rule, which must hold too for an undefined value to be an error. None if it never is one."""


class Range(NamedTuple):
    """Let an unbound variable take each ground term."""

    variable: Var


Step = Lookup | Compute | Range


class Plan(NamedTuple):
    constants: Row
    accept: Filter | None
    steps: Sequence[Step]
    head: Builder
    body: Builder
    assumed: Builder
    deferred: int = 0
    """So many of the last steps only test derived literals. A cone takes those on trust, and finds out later."""
    indexed: Sequence[tuple[str, Mode]] = ()
    """The goals that are not ground, and so need an index."""


def _nothing(_: Row) -> tuple[()]:
    return ()


@cache
def ground_plan(length: int) -> Plan:
    """The plan for every ground rule with so many body literals. Its row is the head, the assumptions and the body."""
    steps = [Lookup(itemgetter(2 + n), None, True) for n in range(length)]
    return Plan((), None, steps, itemgetter(0), itemgetter(slice(2, None)), itemgetter(1))


def plan_for(
    program: Program, rule: Clause, trigger: int | None, mode: Mode, also: Callable[[Lit], Lit] | None = None
) -> Plan | None:
    """Plan a rule, starting from its head or from the body literal at `trigger`. None if it can never fire.

    `also` turns the head into one more literal that must be derivable.
    """
    equal = unify(literal[1:] for literal in rule.body if literal[0] == "=")
    if equal is None:
        return None
    rule = rule.substitute(equal)
    goals = [literal for n, literal in enumerate(rule.body) if n != trigger and literal[0] != "="]
    start = rule.head if trigger is None else rule.body[trigger]
    return _Planner(program, rule, goals, also(rule.head) if also else None).plan(start, mode)


def next_condition(program: Program, conditions: Sequence[Lit]) -> Lit | None:
    """The one that a join would try first, of some partly ground conditions. None if all wait for a value."""
    return _Planner(program, Clause(("",), tuple(conditions)), list(conditions), None).next_goal()


class _Planner:
    def __init__(self, program: Program, rule: Clause, goals: list[Lit], extra: Lit | None, doomed: bool = False):
        self.program, self.rule, self.extra, self.doomed = program, rule, extra, doomed
        self.goals = list(dict.fromkeys([*goals, *([extra] if extra else [])]))
        parts = (part for literal in (*rule.literals, *self.goals) for part in literal)
        self.constants = tuple(dict.fromkeys([None, *filter(is_ground, parts)]))
        self.slots: dict[Term, int] = {constant: n for n, constant in enumerate(self.constants)}
        self.width = len(self.constants)
        self.ranging: set[Var] = set()
        self.indexed: list[tuple[str, Mode]] = []
        self.is_flat = not any(
            literal[0] == "is" or literal[0] in program.functions or any(map(_is_pattern, literal))
            for literal in rule.literals
            if literal[0] in ("is", "=") or literal[0] not in BUILT_INS
        )
        """The rule makes no new terms, so that a cone stays finite even where its body cannot be derived."""
        self.deferred = 0

    def plan(self, start: Lit, mode: Mode) -> Plan:
        self.start = slice(self.width, self.width + len(start))
        accept = self._receive(start, [n for n, known in enumerate(mode) if known and n])
        steps: list[Step] = []
        while step := self._next_step():
            steps.append(step)
        if self.doomed:
            return Plan(self.constants, accept, steps, _nothing, _nothing, _nothing)
        head, body, assumed = self._builder(self.rule.head), self._each(self.rule.body), self._each(self.rule.assumed)
        return Plan(self.constants, accept, steps, head, body, assumed, self.deferred, self.indexed)

    def _unbound(self, *terms: Term) -> list[Var]:
        return [var for var in variables(*terms) if var not in self.slots]

    def _inputs(self, goal: Lit) -> Lit:
        return inputs(self.program, goal)

    def _cost(self, goal: Lit) -> tuple[int, ...]:
        """Lower is sooner: tests before joins, facts before rules, and last whatever may hold for every term."""
        unknown = [n for n, term in enumerate(goal) if self._unbound(term)]
        derived = goal[0] not in BUILT_INS and self.program.predicate(goal[0]).has_rules
        if goal[0] in BUILT_INS or not unknown:
            is_computed = goal[0] in BUILT_INS or goal[0] in self.program.functions
            return 2 * (derived and self.is_flat), derived, goal is not self.extra, bool(unknown), is_computed
        is_open = any((goal[0], n) in self.program.outline.open for n in unknown)
        is_linked = any(var in self.slots for var in variables(goal))
        if is_linked and not derived:
            return 1, goal is self.extra
        return 3, is_open, not is_linked, len(unknown) == len(goal) - 1, derived, goal is self.extra

    def next_goal(self) -> Lit | None:
        ready = [goal for goal in self.goals if not self._unbound(*self._inputs(goal))]
        return min(ready, key=self._cost) if len(ready) > 1 else next(iter(ready), None)

    def _next_step(self) -> Step | None:
        deferred, self.deferred = self.deferred, 0
        if goal := self.next_goal():
            self.goals.remove(goal)
            self.deferred = deferred + 1 if self._may_defer(goal) else 0
            return self._compute(goal) if goal[0] in BUILT_INS else self._lookup(goal)
        unbound = [] if self.doomed else self._unbound(*map(self._inputs_literal, self.goals), *self.rule.literals)
        if not unbound:
            self.deferred = deferred
            return None
        computed = variables(*(term for goal in self.goals for term in goal[1:] if term not in self._inputs(goal)))
        variable = min(unbound, key=computed.__contains__)
        self.ranging.add(variable)
        self.slots[variable] = self.width
        self.width += 1
        return Range(variable)

    def _may_defer(self, goal: Lit) -> bool:
        if not self.is_flat or goal is self.extra or self._unbound(goal):
            return False
        return self.program.predicate(goal[0]).has_rules and not wider_mode(self.program, goal[0], len(goal))

    def _inputs_literal(self, goal: Lit) -> Lit:
        return goal[0], *self._inputs(goal)

    def _lookup(self, goal: Lit) -> Lookup:
        unknown = [n for n, term in enumerate(goal) if self._unbound(term)]
        build = self._builder(tuple(None if n in unknown else term for n, term in enumerate(goal)))
        built = [n for n, term in enumerate(goal) if n not in unknown and _is_pattern(term)]
        if not unknown and not built:
            return Lookup(build, None, True)
        mode = tuple(n not in unknown for n in range(len(goal))) if unknown else None
        self.indexed += [(goal[0], mode)] if mode else []
        if built and self.program.predicate(goal[0]).has_rules:
            build = _shallow(build, built, self.start)
        return Lookup(build, mode, False, self._receive(goal, unknown + built))

    def _compute(self, goal: Lit) -> Compute:
        otherwise = None if self.doomed or self.ranging.intersection(variables(goal)) else self._otherwise()
        if goal[0] == "is" and self._unbound(goal[1]):
            expression = self._builder(("is", goal[2]))
            accept = self._receive((goal[1],), [0]) or (lambda row: row)
            return Compute(lambda row: accept((*row, evaluate(expression(row)[1]))), otherwise)
        build = self._builder(goal)
        return Compute(lambda row: row if compare(build(row)) else None, otherwise)

    def _otherwise(self) -> Callable[[Row], tuple[Plan, Row]]:
        known = tuple(slot for slot in self.slots if type(slot) is Var)
        slots = [self.slots[var] for var in known]
        rest = _Planner(self.program, self.rule, self.goals, None, doomed=True)
        plan = rest.plan(("", *known), (True,) * (1 + len(known))) if self.goals else None
        plan = plan or Plan((), None, (), _nothing, _nothing, _nothing)
        return lambda row: (plan, (*plan.constants, "", *(row[slot] for slot in slots)))

    def _receive(self, pattern: Lit, places: Iterable[int]) -> Filter | None:
        """Give slots to the variables of a literal that is appended to the row, and say how to check the rest."""
        offset, self.width = self.width, self.width + len(pattern)
        checks: list[tuple[Term, int]] = []
        for n in places:
            if type(pattern[n]) is Var and pattern[n] not in self.slots:
                self.slots[pattern[n]] = offset + n
            else:
                checks.append((pattern[n], offset + n))
        if not checks:
            return None
        known = [(var, self.slots[var]) for var in variables(*(t for t, _ in checks)) if var in self.slots]
        new = self._unbound(*(term for term, _ in checks))
        self.slots.update((var, self.width + n) for n, var in enumerate(new))
        self.width += len(new)

        def accept(row: Row) -> Row | None:
            binding: Binding = {var: row[slot] for var, slot in known}
            for term, slot in checks:
                if not match(term, row[slot], binding):
                    return None
            return (*row, *[binding[var] for var in new])

        return accept

    def _builder(self, literal: Lit) -> Builder:
        if is_ground(literal):
            return lambda _: literal
        if all(part in self.slots for part in literal):
            return itemgetter(*(self.slots[part] for part in literal))
        known = [(var, self.slots[var]) for var in variables(literal)]
        checked = check_size if literal[0] not in BUILT_INS else lambda term: term
        return lambda row: checked(substitute(literal, {var: row[slot] for var, slot in known}))

    def _each(self, literals: Sequence[Lit]) -> Builder:
        builders = [self._builder(literal) for literal in literals]
        match builders:
            case []:
                return _nothing
            case [only]:
                return lambda row: (only(row),)
            case [first, second]:
                return lambda row: (first(row), second(row))
        return lambda row: tuple([build(row) for build in builders])


def _is_pattern(term: Term) -> bool:
    return isinstance(term, tuple) and not is_ground(term)


def _shallow(build: Builder, places: list[int], start: slice) -> Builder:
    def goal(row: Row) -> Goal:
        built = build(row)
        if nesting(built) <= max(_DEEP_GOAL, nesting(row[start])):
            return tuple(built)
        return tuple(None if n in places else term for n, term in enumerate(built))

    return goal
