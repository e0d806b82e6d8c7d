"""The client's facts that join the context: personal ones that the expert looks up, and those that it does not know."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from delpasp.knowledge.facts import goal_of
from delpasp.knowledge.program import Program, signature
from delpasp.knowledge.secrets import spell_signature
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import Guard, Prefer
from delpasp.language.operators import AGGREGATES
from delpasp.language.terms import Lit, is_ground, match
from delpasp.session.client.draft import Draft, Ignorance
from delpasp.session.contents import read_pattern, texts
from delpasp.session.introspection import Introspection
from delpasp.session.messages import Goals, GoalsQuestion, MessageError, Topic, Withholding
from delpasp.session.reach import goals_of
from delpasp.session.state import State


def with_personal_facts(draft: Draft, topic: Topic) -> Topic:
    """The expert names its goals, and the client adds the facts that fit, until that brings nothing new."""
    program = draft.state.original.program
    predicates = [
        one for one in draft.state.approach.personal if Guard("private", one[:1], one[1]) not in program.settings
    ]
    answered: set[str] = set()
    while predicates:
        reply = draft.ask(GoalsQuestion(topic, tuple(map(spell_signature, predicates))), Goals, Goals)
        goals = [read_pattern(text) for text in reply.goals if text not in answered]
        answered.update(reply.goals)
        if not all(signature(goal) in predicates for goal in goals):
            raise MessageError("it asks for facts of a predicate that is not personal")
        facts = (fact for goal in goals for fact in _facts_for(program, goal) if not draft.is_private(fact))
        context = tuple(dict.fromkeys([*topic.context, *texts(facts)]))
        if context == topic.context:
            break
        topic = replace(topic, context=context)
    return topic


def _facts_for(program: Program, goal: Lit) -> Iterable[Clause]:
    predicate = program.predicate(goal[0])
    if is_ground(goal):
        return [Clause(goal)] * predicate.has(goal)
    found = predicate.select(goal_of(goal))
    return (Clause(fact) for fact in found if match(goal, fact, {}))


def restarted(state: State, context: Sequence[str]) -> State:
    """The client as it was, with a larger context. It remembers what the expert first answered."""
    topic = replace(state.topic, query=state.subject, context=tuple(context))
    return replace(
        State.initial(state.original, topic, state.approach),
        declared_name=state.declared_name,
        unknown_facts=state.unknown_facts,
        first_claims={**state.claims, **state.first_claims},
    )


def all_unknown(draft: Draft, state: State, facts: Sequence[Clause]) -> Sequence[str]:
    """Those just named, and those behind the other pending questions, so that one new start serves them all."""
    deniers = dict.fromkeys([*(pair.denier for pair in state.preference_questions), *state.denier_questions])
    dispute, told = state.view.dispute, replace(state.topic, context=(*state.topic.context, *texts(facts)))
    pending = (denier.argument for denier in deniers if dispute.is_argument(denier.argument))
    support = (clause for argument in pending for clause in dispute.support(argument) or ())
    draft.update(topic=told)
    try:
        with suppress(Withholding):  # The question that needs those facts will end the session, if it is ever asked.
            _mention(draft, [one for one in support if one not in facts and not draft.is_private(one)])
    except Ignorance as more:
        return texts([*facts, *more.facts])
    return texts(facts)


def _mention(draft: Draft, clauses: Iterable[Clause]) -> None:
    """Show the expert some facts, so that it can say if it does not know them."""
    state = draft.state
    facts = (one for one in clauses if one.is_ground_fact and one.head[0] not in AGGREGATES)
    if new := [one for one in dict.fromkeys(facts) if one not in state.mentioned and one not in state.confirmed]:
        draft.review(new)


def mention_counted_facts(draft: Draft, clauses: Iterable[Clause]) -> None:
    """The result of an aggregate travels as a fact, but what the expert may not know is the facts that it counts."""
    results = [one.head for one in clauses if one.head[0] in AGGREGATES and one not in draft.state.confirmed]
    if results and draft.state.topic.names_unknown:
        program, dispute = draft.program, draft.state.view.dispute
        goals = (goal for result in results for goal in goals_of(result, program, dispute))
        _mention(draft, (Clause(goal) for goal in goals if is_ground(goal) and program.predicate(goal[0]).has(goal)))


def mention_grounds_of_agreements(draft: Draft, literals: Iterable[Lit]) -> None:
    """The facts of the arguments by which the client warranted some literals when the session began."""
    for literal in literals if draft.state.topic.names_unknown else ():
        dispute = Introspection(draft.state.original, literal).dispute
        if root := next(dispute.undefeated_roots(literal), None):
            _mention(draft, (one for one in dispute.support(root.argument) or () if not draft.is_private(one)))


def mention_grounds_of_order(draft: Draft, view: Introspection, preference: Prefer) -> None:
    """Through a strict rule, a fact that neither argument rests on can decide which is the more specific."""
    if not (draft.state.topic.names_unknown and draft.program.outline.strict_rules):
        return
    dispute, pair = view.dispute, (preference.first, preference.second)
    tests = [test for test in ("specificity", "more_specific") if test in dispute.criteria]
    examples = (dispute.counter_example(test, *both) or () for test in tests for both in (pair, pair[::-1]))
    literals = (one.literal for example in examples for one in example if one.kind == "literal")
    supports = (dispute.support(Argument(one)) or () for one in literals if dispute.is_strict(one))
    _mention(draft, (clause for support in supports for clause in support))
