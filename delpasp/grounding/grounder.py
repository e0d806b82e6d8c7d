"""The questions that the reasoner asks of a program, one ground literal at a time."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from delpasp.grounding.plans import Plan, plan_for
from delpasp.grounding.tabling import Context, Evaluator, Instance
from delpasp.grounding.universe import universe
from delpasp.knowledge.facts import Goal
from delpasp.knowledge.predicate import NOTHING
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Clause
from delpasp.language.terms import BUILT_INS, Lit, Term, complement, is_ground, match, opposite


class Grounder:
    """Rule instances for a literal and from it. `terms` are those of the query, which unbound variables range over."""

    def __init__(self, program: Program, terms: Iterable[Term] = ()) -> None:
        self.context = Context(program, self.universe)
        self.terms = tuple(terms)
        self.strict = Evaluator(self.context, strict=True)
        self.defeasible = Evaluator(self.context, strict=False)
        self.absent: set[str] = set()
        """Names that were relied on to head nothing."""
        self.written_terms: Collection[Term] | None = None
        """The terms of the program and its tables, once an unbound variable has needed them."""
        self._universe: Collection[Term] | None = None
        self._watched: dict[str, bool] = {}

    @property
    def program(self) -> Program:
        return self.context.program

    def is_fact(self, literal: Lit) -> bool:
        """Whether it is a stored fact. A built-in is one, since only those that hold get into instances."""
        return self.context.predicates[literal[0]].has(literal) or literal[0] in BUILT_INS

    def is_given(self, literal: Lit) -> bool:
        """Whether the facts and strict rules alone derive it."""
        if self.context.predicates[literal[0]].has_strict_rules:
            return bool(self.strict.answers(literal))
        return self.is_fact(literal)

    def instances(self, head: Lit, evaluator: Evaluator | None = None) -> list[Instance]:
        """The ground rules for a literal. Those whose bodies cannot be derived may or may not be among them."""
        predicate = self.context.predicates[head[0]]
        evaluator = evaluator or self.defeasible
        found: list[Instance] = []
        if predicate.ground:
            found = self._not_excepted(predicate.ground.get(head, ()))
            self.context.size += len(found)
        if predicate.schematic:
            for rule, plan in reversed(evaluator.plans(head[0], (True,) * len(head))):
                if rule.strict or not evaluator.strict:
                    evaluator.schedule(rule, plan, head, found)
            evaluator.run()
        return found

    def uses(self, literal: Lit, evaluator: Evaluator | None = None) -> list[Instance]:
        """The strict instances that have the literal in their bodies, and heads that could lead to a conflict."""
        outline = self.program.outline
        if literal[0] not in outline.feeds:
            return []
        evaluator = evaluator or self.defeasible
        found = self._not_excepted(r for r in outline.ground_uses.get(literal, ()) if self.is_watched(r.head[0]))
        for rule, position in outline.schematic_uses.get(literal[0], ()):
            if len(rule.body[position]) == len(literal) and self.is_watched(rule.head[0]):
                evaluator.schedule(rule, self.forward_plan(rule, position), literal, found)
        evaluator.run()
        return found

    def forward_plan(self, rule: Clause, position: int) -> Plan | None:
        """A head that nothing else uses matters only where its complement is derivable, so that joins in too."""
        outline = self.program.outline
        key = id(rule), position
        if key not in outline.plans:
            is_final = rule.head[0] not in outline.feeds and rule.head[0] not in outline.assumed
            mode = (True,) * len(rule.body[position])
            outline.plans[key] = plan_for(self.program, rule, position, mode, complement if is_final else None)
        plan: Plan | None = outline.plans[key]
        return plan

    def _not_excepted(self, rules: Iterable[Clause]) -> list[Instance]:
        predicates = self.context.predicates
        return [
            (rule.head, rule.body, rule.assumed, rule)
            for rule in rules
            if not (predicates[rule.head[0]].exemptions and predicates[rule.head[0]].excepts(rule))
        ]

    def heads(self, name: str) -> bool:
        if self.context.predicates[name] is not NOTHING:
            return True
        self.absent.add(name)
        return False

    def is_watched(self, name: str) -> bool:
        """Whether strict rules lead from the name to one that is assumed somewhere, or has both signs."""
        if name not in self._watched:
            outline, watched = self.program.outline, self._watched
            came_from: dict[str, str | None] = {name: None}
            pending, goal = [name], None
            while pending and goal is None:
                one = pending.pop()
                if watched.get(one) or one in outline.assumed or self.heads(opposite(one)):
                    goal = one
                elif one not in watched:
                    new = [head for head in outline.feeds.get(one, ()) if head not in came_from]
                    came_from.update(dict.fromkeys(new, one))
                    pending += new
            if goal is None:
                watched.update(dict.fromkeys(came_from, False))
            while goal is not None:
                watched[goal], goal = True, came_from[goal]
        return self._watched[name]

    def derivable(self, pattern: Lit) -> Iterable[Lit]:
        """The instances of a literal that all the rules together derive, skipping `not`."""
        goal = goal_for(pattern)
        answers = self.defeasible.answers(goal)
        if len(set(pattern)) == len(pattern) and not any(isinstance(term, tuple) for term in pattern):
            return answers
        return (literal for literal in answers if match(pattern, literal, {}))

    def range_over(self, terms: Collection[Term]) -> None:
        """Let unbound variables take these terms alone."""
        self._universe = terms

    def universe(self) -> Collection[Term]:
        if self._universe is None:
            self.written_terms = self.program.terms
            self._universe = universe(self.program, self.terms)
        return self._universe


def goal_for(pattern: Lit) -> Goal:
    return tuple(term if is_ground(term) else None for term in pattern)
