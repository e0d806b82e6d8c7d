"""What a join plan is made of.

A partial solution is a *row*: a tuple that starts with the plan's constants and the triggering literal, and grows
by what each step finds. Every variable has a fixed slot in it, so that most literals are built by one itemgetter.
For `p(X) -< e(X, Y), Y > 5` and the goal `p(a)`:

    start                (None, "p", "e", ">", 5,  "p", "a")
    Lookup e(a, None)    (None, "p", "e", ">", 5,  "p", "a",  "e", "a", 7)     X is slot 6, and Y is slot 9
    Compute 7 > 5        the same row
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any

from delpasp.knowledge.facts import Mode
from delpasp.knowledge.program import Program

JoinRow = tuple[Any, ...]
FromRow = Callable[[JoinRow], Any]
Filter = Callable[[JoinRow], JoinRow | None]


class Fallback:
    """What is needed where a built-in or an aggregate turns out to have no value."""

    def __init__(self, rest: Callable[[Program, JoinRow], Resumed] | None, inputs: Sequence[int], width: int) -> None:
        self.rest = rest
        """The rest of the rule, which must hold too for that to be an error. None if it never is one."""
        self.inputs = inputs
        """The slots that the step reads."""
        self.width = width
        """How many slots it adds."""


class Lookup:
    """Find the literals that fit a goal. Single *legs* are the literals that need no transitive rule."""

    def __init__(self, goal: FromRow, mode: Mode | None, is_test: bool, accept: Filter | None = None) -> None:
        self.goal, self.accept = goal, accept
        self.mode = mode
        """Which places of the goal are known, if some never are."""
        self.is_test = is_test
        """The goal is ground, and the row does not grow."""
        self.is_last_leg = False
        """It is the second condition of a transitive rule. Every path is a shorter one and one more leg."""
        self.is_reversal = False
        """It is the condition of a symmetric rule. A path turned round is its legs turned round."""
        self.detour: Callable[[Program, JoinRow, int], Resumed | None] | None = None
        """For a row with so many matching facts: a plan for the rest of the rule that starts with fewer, if any."""


class Compute:
    """Evaluate a built-in that has at most one solution."""

    def __init__(self, apply: Filter, fallback: Fallback) -> None:
        self.apply, self.fallback = apply, fallback


class Choose:
    """Take each member of a list."""

    def __init__(self, members: FromRow, accept: Filter | None, fallback: Fallback) -> None:
        self.members, self.accept, self.fallback = members, accept, fallback


class Total:
    """Find an aggregate's value. Its goal has None for the result, and `tuples` is the plan of its conditions."""

    def __init__(
        self, goal: FromRow, tuples: JoinPlan | None, start: FromRow, accept: Filter | None, fallback: Fallback
    ) -> None:
        self.goal, self.tuples, self.start, self.accept, self.fallback = goal, tuples, start, accept, fallback


class Absent:
    """Keep the rows for which Π derives no instance of a literal: a `not` among an aggregate's conditions."""

    def __init__(self, pattern: FromRow) -> None:
        self.pattern = pattern


class Range:
    """Let an unbound variable take each ground term."""


JoinStep = Lookup | Compute | Choose | Total | Absent | Range


def nothing(_: JoinRow) -> tuple[()]:
    return ()


class JoinPlan:
    """The steps, what accepts the row that they start from, and what builds an instance from the row they end in."""

    def __init__(self, constants: JoinRow, accept: Filter | None, steps: Sequence[JoinStep], deferred: int = 0) -> None:
        self.constants, self.accept, self.steps = constants, accept, steps
        self.cone_steps = steps[: len(steps) - deferred]
        """Less the last so many, which only test derived literals. A cone takes those on trust, and finds out later."""
        self.head: FromRow = nothing
        self.body: FromRow = nothing
        self.assumed: FromRow = nothing
        self.indexed: Sequence[tuple[str, Mode]] = ()
        """The goals that are not ground, and so need an index."""
        self.is_shared = False
        """Several conditions of a long rule start these same steps, which then need to be taken only once."""


Resumed = tuple[JoinPlan, JoinRow]
"""A plan that goes on from another's row, and its own first row."""


@cache
def ground_plan(length: int) -> JoinPlan:
    """The plan for every ground rule with so many body literals. Its row is the head, the assumptions and the body."""
    plan = JoinPlan((), None, [Lookup(itemgetter(2 + n), None, True) for n in range(length)])
    plan.head, plan.assumed, plan.body = itemgetter(0), itemgetter(1), itemgetter(slice(2, None))
    return plan
