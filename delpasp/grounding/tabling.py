"""Goal-directed evaluation of rules, with a table of answers for each goal.

Take `r(Y) <- e(a, Y)` and `r(Y) <- r(X), e(X, Y)`, and the goal `r(_)`. Opening its table schedules both rules.
The second looks up `r(_)`, finds that table open, and leaves its row waiting there. When the first gives `r(b)`, the
waiting row is joined with it and goes back on the agenda, to look up `e(b, _)`. The tables are complete once the agenda
is empty.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from enum import Enum
from functools import cached_property, partial
from itertools import filterfalse
from typing import Any

from delpasp.errors import LimitError, ProgramError
from delpasp.grounding.conditions import inputs
from delpasp.grounding.plans import plan_for
from delpasp.grounding.sinks import AnswerTable, Instance, Sink, Task
from delpasp.grounding.state import GroundingState
from delpasp.grounding.steps import Absent, Choose, Compute, JoinPlan, JoinRow, Lookup, Range, Total, ground_plan
from delpasp.grounding.strangers import STRANGERS
from delpasp.knowledge.facts import Goal, goal_of, mode_of
from delpasp.knowledge.predicate import Predicate
from delpasp.language.builtins import Undefined
from delpasp.language.clauses import Clause
from delpasp.language.operators import BUILT_INS
from delpasp.language.source import place_of
from delpasp.language.terms import Lit, match, subterms
from delpasp.limits import MAX_AGGREGATE_DEPTH

_CHUNK = 2000
"""A join works on about so many rows at once: enough to make its loops pay, and few enough to stay in the cache."""
WIDE = 12
"""A lookup that gives more facts than this looks for a narrower condition to take first."""
_TASKS_PER_CHECK = 200
"""The clock is read every few milliseconds. Sixteen rows in one task count as a task of their own."""


class OnFailure(Enum):
    """What to do where a built-in, an aggregate or a function has no value, and the rest of the rule holds."""

    RAISE = "raise"
    SKIP = "skip"
    """The instance derives nothing."""
    ASSUME = "assume"
    """The instance might hold. A value that could not be computed is None, which fits anything."""


class Evaluator:
    """Derives literals from the facts and strict rules alone, or from all rules with `not` skipped."""

    def __init__(
        self, state: GroundingState, strict: bool, on_failure: OnFailure = OnFailure.RAISE, depth: int = 0
    ) -> None:
        self.state = state
        self.strict = strict
        self._on_failure = on_failure
        self._assumes = on_failure is OnFailure.ASSUME
        self._depth = depth
        self.tables: dict[Goal, AnswerTable] = {}
        self._shared: dict[Goal, list[Instance]] = {}
        self._agenda: list[Task] = []
        self._unfinished: list[Goal] = []

    @cached_property
    def _below(self) -> Evaluator:
        """An aggregate needs complete answers while these tables are still growing, so it has tables of its own."""
        if self._depth == MAX_AGGREGATE_DEPTH:
            raise LimitError(f"aggregates rest on each other more than {MAX_AGGREGATE_DEPTH} deep, which is the limit")
        return Evaluator(self.state, strict=True, depth=self._depth + 1)

    def matches(self, pattern: Lit) -> Iterable[Lit]:
        """Every derivable instance of a literal."""
        answers = self.answers(goal_of(pattern))
        if len(set(pattern)) == len(pattern) and not any(isinstance(term, tuple) for term in pattern):
            return answers
        return (literal for literal in answers if match(pattern, literal, {}))

    def totals(self, goal: Goal, tuples: JoinPlan | None, start: Lit, rule: Clause) -> Collection[Lit]:
        """The literals that hold for an aggregate. A value that a fact states takes the place of the computed one."""
        state = self.state
        state.reads.note(goal)
        if goal not in state.totals:
            stated = state.predicates[goal[0]]
            found = stated.select(goal)
            if not found:
                from delpasp.language.aggregates import total

                rows: set[Lit] = set()
                self._below.schedule(rule, tuples, start, rows)
                self._below.run()
                value = total(goal[0], [row[1:] for row in rows])
                found = [] if value is None else [(goal[0], value, *goal[2:])]
                found = [one for one in found if not (stated.exemptions and stated.excepts(Clause(one)))]
            state.totals[goal] = found
        return state.totals[goal]

    def answers(self, goal: Goal) -> Collection[Lit]:
        """Every derivable literal that fits the goal."""
        self.state.reads.note(goal)
        table = self.tables.get(goal)
        if table is None:
            table = self._open(goal)
            self.run()
        return table.answers

    def schedule(self, rule: Clause, plan: JoinPlan | None, trigger: Goal, sink: Sink) -> None:
        if plan is not None:
            row = plan.accept(plan.constants + trigger) if plan.accept else plan.constants + trigger
            if row:
                self._agenda.append((plan, 0, [row], rule, sink))

    def shared_instances(self, rule: Clause, plan: JoinPlan, condition: Lit) -> list[Instance]:
        """The instances that a shared plan finds from a ground condition."""
        row = plan.accept and plan.accept(plan.constants + condition)
        if not row:
            return []
        key = id(plan.steps), *row[len(plan.constants) :]
        self.state.reads.note(key)
        if key not in self._shared:
            found: list[Instance] = []
            self.schedule(rule, plan, condition, found)
            self.run()
            self._shared[key] = found
            self.state.tabled += 1
        return self._shared[key]

    def all_instances(self, rule: Clause, also: Callable[[Lit], Lit] | None = None) -> list[Instance]:
        """A rule's instances for any head. `also` is as for `plan_for`."""
        found: list[Instance] = []
        goal = rule.head[0], *[None] * (len(rule.head) - 1)
        self.schedule(rule, plan_for(self.state.program, rule, None, (True,), also), goal, found)
        self.run()
        return found

    def answers_without(self, goal: Goal, rules: Iterable[Clause]) -> Collection[Lit]:
        """Those of the goal's answers that need none of these schematic rules for their last step."""
        self.state.reads.note(goal)
        without = tuple(map(id, rules))
        table = self.tables.get((goal, without)) or self._open(goal, without)
        self.run()
        return table.answers

    def _open(self, goal: Goal, without: tuple[int, ...] = ()) -> AnswerTable:
        if self.state.runaways and (self.strict, goal) in self.state.runaways:
            raise self.state.runaways[self.strict, goal]
        key = (goal, without) if without else goal
        predicate = self.state.predicates[goal[0]]
        is_test = None not in goal
        facts = ((goal,) if predicate.has(goal) else ()) if is_test else predicate.select(goal)
        table = self.tables[key] = AnswerTable(facts, is_test, without)
        self.state.tabled += 1
        self._unfinished.append(key)
        self.state.size += 1
        if is_test and facts:
            return table
        program, catalogue = self.state.program, self.state.catalogue
        if (
            is_test
            and predicate.schematic
            and not without
            and (mode := catalogue.wider_mode(program, goal[0], len(goal)))
        ):
            self._follow(table, goal, tuple([term if known else None for term, known in zip(goal, mode, strict=True)]))
            return table
        if predicate.ground:
            for rule in predicate.ground_rules(goal):
                if rule.strict or not self.strict:
                    row = rule.head, rule.assumed, *rule.body
                    self._agenda.append((ground_plan(len(rule.body)), 0, [row], rule, table))
        if predicate.schematic:
            for rule, plan in reversed(catalogue.for_goal(program, goal, mode_of(goal))):
                if (rule.strict or not self.strict) and id(rule) not in without:
                    self.schedule(rule, plan, goal, table)
        return table

    def _follow(self, table: AnswerTable, literal: Lit, wider: Goal) -> None:
        self.state.reads.note(wider)
        general = self.tables.get(wider) or self._open(wider)
        if literal in general.answers:
            table.answers[literal] = None
        elif general.waiting is not None:
            general.tests = general.tests or {}
            general.tests[literal] = table

    def run(self) -> None:
        """Work until every table is complete. After an error, the incomplete ones are forgotten."""
        agenda, state = self._agenda, self.state
        rule, tasks = None, 0
        try:
            while agenda:
                plan, at, rows, rule, sink = agenda.pop()
                if not rows or (type(sink) is AnswerTable and sink.is_test and sink.answers):
                    continue
                steps = plan.cone_steps if type(sink) is list else plan.steps
                for step in steps[at:] if at else steps:
                    if isinstance(step, Lookup):
                        rows = self._look_up(step, plan, at, rows, rule, sink)
                    elif isinstance(step, Range):
                        self._postpone((plan, at, rows[1:], rule, sink))
                        rows = list(map(rows[0].__add__, zip(state.universe())))
                    elif isinstance(step, Absent):
                        rows = self._without_matches(step, rows)
                    else:
                        rows = self._compute(step, rows, rule, sink)
                    if not rows:
                        break
                    at += 1
                    tasks += len(rows) >> 4
                else:
                    self._conclude(plan, rows, rule, sink)
                tasks += 1
                if tasks > _TASKS_PER_CHECK:
                    tasks = 0
                    state.check(rule)
                    if state.size > state.next_census:
                        state.take_census(rule, self.strict, self._growing())
        except BaseException as error:
            for goal in self._unfinished:
                del self.tables[goal]
            self._unfinished.clear()
            agenda.clear()
            if type(error) is LimitError and not error.place and rule and rule.span:
                raise LimitError(f"{error.message}; this rule may never stop", rule.span.place) from None
            raise
        if self._unfinished:
            for goal in self._unfinished:
                table = self.tables[goal]
                table.waiting = table.tests = None
            self._unfinished.clear()

    def _growing(self) -> dict[Goal, Collection[Lit]]:
        return {goal: self.tables[goal].answers for goal in self._unfinished}

    def _without_matches(self, step: Absent, rows: list[JoinRow]) -> list[JoinRow]:
        return [row for row in rows if not any(self._below.matches(step.pattern(row)))]

    def _look_up(
        self, step: Lookup, plan: JoinPlan, at: int, rows: list[JoinRow], rule: Clause, sink: Sink
    ) -> list[JoinRow]:
        state = self.state
        without = self._left_out(step, rule, sink) if step.is_last_leg or step.is_reversal else ()
        found: list[JoinRow] = []
        answers: Collection[Lit]
        done = 0
        for row in rows:
            if found and len(found) > _CHUNK:
                self._postpone((plan, at, rows[done:], rule, sink))
                break
            done += 1
            goal = step.goal(row)
            predicate = state.predicates[goal[0]]
            state.reads.note(goal)
            try:
                if predicate.has_strict_rules if self.strict else predicate.has_rules:
                    table = self.tables.get((goal, without) if without else goal) or self._open(goal, without)
                    answers = table.answers
                    if table.waiting is not None and not (table.is_test and answers):
                        table.waiting.append((plan, at, [row], rule, sink))
                elif None not in goal:
                    # A built-in gets here only from a ground rule, which is kept as one only if it holds.
                    answers = (goal,) if predicate.has(goal) or goal[0] in BUILT_INS else ()
                elif predicate.function and self._assumes and None in inputs(state.program, goal):
                    answers = (goal,)
                else:
                    answers = predicate.select(goal, None if step.accept or self._assumes else step.mode)
                    if step.detour and len(answers) > WIDE and (other := step.detour(state.program, row, len(answers))):
                        self._agenda.append((other[0], 0, [other[1]], rule, sink))
                        continue
            except ProgramError:  # A Python function has failed.
                if self._on_failure is OnFailure.RAISE:
                    raise
                answers = (goal,) if self._assumes else ()
            if not answers:
                continue
            if step.is_test:
                found.append(row)
            else:
                joined = map(row.__add__, answers)
                found += filter(None, map(step.accept, joined)) if step.accept else joined
        return found

    def _left_out(self, step: Lookup, rule: Clause, sink: Sink) -> tuple[int, ...]:
        """A cone needs every instance. And an `#except` may forbid just the split that ends in a single leg."""
        if step.is_reversal:
            return sink.without if type(sink) is AnswerTable else ()
        return () if type(sink) is list or self.state.predicates[rule.head[0]].exemptions else (id(rule),)

    def _postpone(self, task: Task) -> None:
        """Put rows back in small pieces, so that a large join needs little memory and can be interrupted."""
        plan, at, rows, rule, sink = task
        size = max(1, min(_CHUNK, len(rows) // 16))
        self._agenda += [(plan, at, rows[n : n + size], rule, sink) for n in reversed(range(0, len(rows), size))]

    def _compute(self, step: Compute | Choose | Total, rows: list[JoinRow], rule: Clause, sink: Sink) -> list[JoinRow]:
        found: list[JoinRow] = []
        rest, slots, width = step.fallback.rest, step.fallback.inputs, step.fallback.width
        for row in rows:
            try:
                if self._assumes and None in subterms(row[slot] for slot in slots):
                    found.append(row + (None,) * width)
                elif isinstance(step, Compute):
                    if result := step.apply(row):
                        found.append(result)
                else:
                    joined = [(*row, value) for value in self._values(step, row, rule)]
                    found += filter(None, map(step.accept, joined)) if step.accept else joined
            except (Undefined, ProgramError) as error:
                if self._on_failure is OnFailure.SKIP or not STRANGERS.keys().isdisjoint(subterms(row)):
                    continue
                if isinstance(sink, ProgramError):  # A second failure does not excuse the first.
                    if width:
                        raise sink from None
                    found.append(row)
                elif rest and self._assumes:
                    found.append(row + (None,) * width)
                elif rest:
                    plan, start = rest(self.state.program, row)
                    named = error if isinstance(error, ProgramError) else undefined_in(rule, error)
                    self._agenda.append((plan, 0, [start], rule, named))
        return found

    def _values(self, step: Choose | Total, row: JoinRow, rule: Clause) -> Iterable[Any]:
        if isinstance(step, Choose):
            members: list[Any] = step.members(row)
            return members
        return [literal[1] for literal in self.totals(step.goal(row), step.tuples, step.start(row), rule)]

    def _conclude(self, plan: JoinPlan, rows: list[JoinRow], rule: Clause, sink: Sink) -> None:
        if type(sink) is set:
            self.state.size -= len(sink)
            sink.update(map(plan.head, rows))
            self.state.size += len(sink)
            return
        predicate = self.state.predicates[rule.head[0]]
        if predicate.exemptions and not isinstance(sink, ProgramError):
            rows = list(filterfalse(partial(_is_excepted, predicate, plan, rule), rows))
        if isinstance(sink, list):
            for row in rows:
                sink.append((plan.head(row), plan.body(row), plan.assumed(row), rule))
            self.state.size += len(rows)
        elif isinstance(sink, AnswerTable):
            self._answer(sink, list(filterfalse(sink.answers.__contains__, dict.fromkeys(map(plan.head, rows)))))
        elif isinstance(sink, ProgramError):
            raise sink

    def _answer(self, table: AnswerTable, new: list[Lit]) -> None:
        table.answers.update(dict.fromkeys(new))
        self.state.size += len(new)
        for plan, at, (row,), rule, sink in table.waiting or () if new else ():
            step: Any = plan.steps[at]
            joined = [row] if step.is_test else [row + head for head in new]
            if step.accept:
                joined = list(filter(None, map(step.accept, joined)))
            self._agenda.append((plan, at + 1, joined, rule, sink))
        if table.tests:
            for head in new:
                if head in table.tests:
                    self._answer(table.tests.pop(head), [head])


def undefined_in(rule: Clause, cause: Exception) -> ProgramError:
    return ProgramError(f"{cause}, in `{rule}`", place_of(rule.span))


def _is_excepted(predicate: Predicate, plan: JoinPlan, rule: Clause, row: JoinRow) -> bool:
    head = plan.head(row)
    return predicate.may_except(head) and predicate.excepts(
        Clause(head, plan.body(row), plan.assumed(row), rule.strict)
    )
