"""The questions that the reasoner asks of a program, one ground literal at a time."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from delpasp.errors import ProgramError
from delpasp.grounding.memo import Memo
from delpasp.grounding.plans import plan_tuples
from delpasp.grounding.reads import ReadLog
from delpasp.grounding.recursion import is_recursive, is_transitive, names_beneath
from delpasp.grounding.sinks import EnoughInstances, Instance
from delpasp.grounding.state import GroundingState
from delpasp.grounding.tabling import Evaluator, OnFailure, undefined_in
from delpasp.knowledge.facts import goal_of
from delpasp.knowledge.predicate import NOTHING
from delpasp.knowledge.program import Program
from delpasp.language.builtins import Undefined, solve
from delpasp.language.clauses import Clause
from delpasp.language.operators import AGGREGATES, BUILT_INS
from delpasp.language.terms import Lit, Term, has_locals, is_ground, match, opened, opposite, subterms, unify, variables

if TYPE_CHECKING:
    from delpasp.grounding.trails import Trails


class Grounder:
    """Rule instances for a literal and from it. `terms` are those of the query, which unbound variables range over."""

    def __init__(
        self,
        program: Program,
        terms: Iterable[Term] = (),
        reads: ReadLog | None = None,
        on_failure: OnFailure = OnFailure.RAISE,
    ) -> None:
        self.reads = ReadLog() if reads is None else reads
        self.state = GroundingState(program, self.universe, self.reads)
        self.predicates = self.state.predicates
        """The program's predicates by name."""
        self.terms = tuple(terms)
        self.strict = Evaluator(self.state, True, on_failure)
        self.defeasible = Evaluator(self.state, False, on_failure)
        self.trails: Trails | None = None
        """The floors in large graphs, once a trail has been looked for."""
        self.is_plain_closure: Memo[str, bool] = Memo(self._is_plain_closure)
        """Whether a name has a transitive rule, and nothing in the program can attack what it derives."""
        self.written_terms: Collection[Term] | None = None
        """The terms of the program and its tables, once an unbound variable has needed them."""
        self._universe: Collection[Term] | None = None
        self._watched: dict[str, bool] = {}
        self._is_recursive: Memo[str, bool] = Memo(lambda name: any(map(is_recursive, self.predicates[name].schematic)))

    @property
    def program(self) -> Program:
        return self.state.program

    @property
    def size(self) -> int:
        """How many ground rules and answers the present query has needed."""
        return self.state.size

    @property
    def table_count(self) -> int:
        """How many goals have their answers stored. While it stays the same, nothing new rests on what is read."""
        return self.state.tabled + len(self.state.totals)

    def start_query(self, terms: Iterable[Term]) -> bool:
        """Go on to another query. False if variables have ranged over terms that only one of the two queries has."""
        terms = tuple(terms)
        if self.written_terms is not None and self._new_terms(terms) != self._new_terms(self.terms):
            return False
        self.terms = terms
        self.state.start_counting()
        return True

    def _new_terms(self, terms: Iterable[Term]) -> set[Term]:
        return {term for term in subterms(terms) if is_ground(term) and term not in (self.written_terms or ())}

    def move_to(self, program: Program, names: Iterable[str]) -> None:
        """Go on with a version that differs only in facts with these names, none of which has been read."""
        self.state.move_to(program, names)

    def is_fact(self, literal: Lit) -> bool:
        """Whether it is a stored fact, or an aggregate that holds. A built-in is one: no other gets into instances."""
        if literal[0] in AGGREGATES:
            return literal in self._totals(literal)
        return self.predicates[literal[0]].has(literal) or literal[0] in BUILT_INS

    def _totals(self, aggregate: Lit) -> Collection[Lit]:
        goal, rule = (aggregate[0], None, *aggregate[2:]), Clause(aggregate)
        plan = None if goal in self.state.totals else plan_tuples(self.program, aggregate)
        try:
            return self.strict.totals(goal, plan, ("",), rule)
        except Undefined as undefined:
            raise undefined_in(rule, undefined) from None

    def deniers(self, assumption: Lit) -> list[Lit]:
        """The ground literals that would deny `not assumption`. If Π derives some of them, one of those is enough."""
        if not has_locals(assumption):
            return [assumption]
        pattern = opened(assumption)
        certain = next(iter(self.strict.matches(pattern)), None)
        return [certain] if certain else list(self.defeasible.matches(pattern))

    def is_strict_truth(self, literal: Lit) -> bool:
        """Whether the facts and strict rules alone derive it."""
        if self.predicates[literal[0]].has_strict_rules:
            return bool(self.strict.answers(literal))
        return self.is_fact(literal)

    def instances(self, head: Lit, strict: bool = False, found: list[Instance] | None = None) -> list[Instance]:
        """The ground rules for a literal. Those whose bodies cannot be derived may or may not be among them."""
        predicate = self.predicates[head[0]]
        evaluator = self.strict if strict else self.defeasible
        found = [] if found is None else found
        if predicate.ground:
            found += self._not_excepted(predicate.ground.get(head, ()))
            self.state.size += len(found)
        if predicate.schematic:
            for rule, plan in reversed(self.state.catalogue.for_goal(self.state.program, head, (True,) * len(head))):
                if rule.strict or not strict:
                    evaluator.schedule(rule, plan, head, found)
            evaluator.run()
        return found

    def proving_instances(self, head: Lit) -> list[Instance]:
        """Strict instances for a literal, but fewer where a rule is transitive: a path is built one leg at a time."""
        found = self.instances(head, True, EnoughInstances())
        rules = self.predicates[head[0]].schematic
        if transitive := next((rule for rule in rules if rule.strict and is_transitive(rule)), None):
            is_leg = bool(self.strict.answers_without(head, [transitive]))
            return [instance for instance in found if (instance[3] is transitive) != is_leg]
        return found

    def uses(self, literal: Lit, strict: bool = False) -> list[Instance]:
        """The strict instances that have the literal in their bodies, and heads that could lead to a conflict."""
        outline = self.program.outline
        if literal[0] not in outline.feeds:
            return []
        evaluator = self.strict if strict else self.defeasible
        found = self._not_excepted(r for r in outline.ground_uses.get(literal, ()) if self.is_watched(r.head[0]))
        if literal[0] in outline.schematic_uses and self.is_watched(literal[0]):
            for rule, plan in self.state.catalogue.from_condition(self.program, literal):
                if not self.is_watched(rule.head[0]):
                    continue
                if plan.is_shared:
                    found += evaluator.shared_instances(rule, plan, literal)
                else:
                    evaluator.schedule(rule, plan, literal, found)
        evaluator.run()
        return found

    def _not_excepted(self, rules: Iterable[Clause]) -> list[Instance]:
        predicates = self.predicates
        return [
            (rule.head, rule.body, rule.assumed, rule)
            for rule in rules
            if not (predicates[rule.head[0]].exemptions and predicates[rule.head[0]].excepts(rule))
        ]

    def heads(self, name: str) -> bool:
        if self.predicates[name] is not NOTHING:
            return True
        self.reads.absent.add(name)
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

    def _is_plain_closure(self, name: str) -> bool:
        rules = self.predicates[name].schematic
        if not (rules and any(map(is_transitive, rules))):
            return False
        for one in names_beneath(self.program, name):
            predicate = self.predicates[one]
            if predicate.has_rules and (self.is_watched(one) or any(rule.assumed for rule in predicate.rules())):
                return False
        return True

    def follow_trail(self, literal: Lit) -> bool:
        """Find the floors of the literal and its like. False if its predicate has no trail."""
        if not self._is_recursive[literal[0]]:
            return False
        from delpasp.grounding.trails import Trails

        self.trails = self.trails or Trails(self.defeasible)
        return self.trails.follow(literal)

    def derivable(self, pattern: Lit) -> Iterable[Lit]:
        """The instances of a literal that all the rules together derive, skipping `not`.

        It may be a built-in, an aggregate or a function that is ready. A built-in raises Undefined if it has no value.
        """
        if pattern[0] in BUILT_INS:
            return solve(pattern)
        if pattern[0] in AGGREGATES:
            return [literal for literal in self._totals(pattern) if match(pattern[1], literal[1], {})]
        return self.defeasible.matches(pattern)

    def candidates(self, pattern: Lit) -> list[Lit]:
        """The same for a listing, which one case must not end: where a built-in fails, the instance is taken to hold.

        If an argument of the instance could not be computed, a variable stays there, and `derivable` raises for it.
        """
        self.state.is_whole_table = True
        try:
            return list(self.derivable(pattern))
        except ProgramError:
            goal = goal_of(pattern)
            answers = Evaluator(self.state, False, OnFailure.ASSUME).answers(goal)
        filled = (tuple(map(_filled, answer, pattern)) for answer in answers)
        return [literal for literal in filled if unify([(pattern, literal)]) is not None]

    def build_indexes(self) -> None:
        """Read the facts and build the indexes that the rules will need, so that the first query does not have to."""
        program, catalogue = self.program, self.state.catalogue
        # Literals with the same constants find the same rules, so one of them is asked for.
        heads = {goal_of(rule.head): rule.head for rule in program.outline.schematic}.values()
        uses = (use for uses in program.outline.schematic_uses.values() for use in uses)
        # Conditions with the same variables leave the rest of their rule needing the same indexes.
        conditions = {(id(r), *variables(r.body[n])): r.body[n] for r, n in uses if self.is_watched(r.head[0])}
        planned = [catalogue.for_goal(program, head, (True,) * len(head)) for head in heads]
        planned += [catalogue.from_condition(program, c) for c in {goal_of(c): c for c in conditions.values()}.values()]
        plans = {id(plan): plan for rules in planned for _, plan in rules}
        for name, mode in (index for plan in plans.values() for index in plan.indexed):
            for block in program.predicate(name).blocks:
                block.index(mode)
        for head in heads:
            if len(head) == 2:
                self.follow_trail(head)

    def range_over(self, terms: Collection[Term]) -> None:
        """Let unbound variables take these terms alone."""
        self._universe = terms

    def universe(self) -> Collection[Term]:
        if self._universe is None:
            from delpasp.grounding.universe import universe

            self.written_terms, self.reads.is_everything = self.program.terms, True
            self._universe = universe(self.program, self.terms)
        return self._universe


def _filled(found: Term, asked: Term) -> Term:
    return asked if None in subterms([found]) else found
