"""The transition rules. t1 to t5 are the paper's, t6 to t9 complete them, and t10 to t13 surround one session.

Each takes a draft of the next state, and gives the number of the rule that it turned out to be.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from delpasp.changes import admitted
from delpasp.errors import ExpertError
from delpasp.knowledge import editing
from delpasp.knowledge.overlay import updated
from delpasp.language.clauses import Argument, Clause
from delpasp.language.directives import Agreed
from delpasp.language.spelling import spell
from delpasp.language.terms import Lit, atom
from delpasp.session.client import restoration, telling
from delpasp.session.client.adoption import (
    adopt,
    adopt_preference,
    as_preference,
    clear_obstacles,
    differs_from,
    withdraw_denied,
)
from delpasp.session.client.agreements import warrants
from delpasp.session.client.draft import Draft
from delpasp.session.client.learning import adopt_rules
from delpasp.session.client.withdrawal import withdraw_foreign_rule
from delpasp.session.contents import carried, case_of, read_argument, read_claim, read_clause, read_ground
from delpasp.session.introspection import Introspection
from delpasp.session.messages import (
    Answers,
    AnswersQuestion,
    Correction,
    Defeater,
    DenierQuestion,
    ExpertRules,
    Justification,
    MessageError,
    NoOpinion,
    Point,
    Preference,
    PreferenceQuestion,
    Query,
    RulesQuestion,
)
from delpasp.session.rulebook import Rulebook
from delpasp.session.state import Change, Denier, Pair, State, Status

_FIRST_DENIERS = 100
"""At most so many are queued at once, or one for each argument received. Then few rounds are needed for any number."""


def justify(draft: Draft) -> str:
    """t1: the expert sends its justification, and the client adopts it."""
    state = draft.state
    query = state.topic.query
    reply = draft.ask(Query(state.topic), Justification, NoOpinion)
    claim = None if isinstance(reply, NoOpinion) else read_claim(reply.argument.claim)
    if claim and atom(claim) != atom(read_claim(query)):
        raise ExpertError("the expert's justification is about another query")
    draft.update(claims={**state.claims, query: claim})
    if _is_turned(draft, claim):
        draft.update(status=Status.NEEDS_CONTEXT)
    elif isinstance(reply, Justification):
        argument = read_argument(reply.argument)
        draft.update(declared_name=state.declared_name or reply.expert)
        adopt(draft, [argument], read_ground(reply.argument.support, strict=True), (argument,))
    elif query == state.subject:
        draft.update(status=Status.NO_OPINION)
    return "t1"


def _is_turned(draft: Draft, claim: Lit | None) -> bool:
    """Whether facts that the client's owner has not vouched for have changed the expert's answer."""
    state, query = draft.state, draft.state.topic.query
    if query != state.subject:
        agreements = state.original.program.agreements.about(read_claim(query))
        agreed = [one.literal for one in agreements if one.expert == state.expert_name]
        if claim in agreed:
            return False
        # The expert may not have changed its mind at all, but only lack what it was told last time.
        telling.mention_grounds_of_agreements(draft, agreed)
    if state.approach.unknown_facts != "stop" or not state.unknown_facts:
        return False
    if query not in state.first_claims:
        context = tuple(one for one in state.topic.context if one not in state.unknown_facts)
        reply = draft.ask(AnswersQuestion(replace(state.topic, context=context), (query,)), Answers, Answers)
        draft.update(first_claims={**state.first_claims, query: next(map(read_claim, reply.warranted), None)})
    return draft.state.first_claims[query] != claim


def agree(draft: Draft, lapsed: list[Agreed]) -> str:
    """t2: nothing is pending, and the justification is marked U. `lapsed` are the agreements that hold no longer."""
    restoration.restore(draft, lapsed)
    restoration.drop_needless_preferences(draft)
    state = draft.state
    lapsed = [one for one in lapsed if not warrants(state.view.agent, one.literal)]
    program = editing.remove(draft.program, lapsed)
    for query, claim in state.claims.items():
        if claim:
            program = editing.agree(program, claim, state.expert_name, draft.note)
        else:
            own = program.agreements.about(read_claim(query))
            program = editing.remove(program, [one for one in own if one.expert == state.expert_name])
    overturned = [one for one in lapsed if one.expert != state.expert_name]
    draft.edit(admitted(state.original.program, program), overturned=overturned)
    draft.update(status=Status.AGREED)
    return "t2"


def raise_questions(draft: Draft) -> str:
    """t3: the justification is marked D, so ask about the deniers at the end of the last losing line."""
    state = draft.state
    line = next(filter(state.view.losing, reversed(state.lines)))
    deniers = [Denier(line, one) for one in state.view.deniers(line, max(_FIRST_DENIERS, len(state.lines)))]
    open_pairs = {denier: unsettled(state, state.view, denier) for denier in deniers}
    pairs = {(pair.attacker, pair.point): pair for pairs in open_pairs.values() for pair in pairs}
    ready = tuple(denier for denier in deniers if not open_pairs[denier])
    draft.update(preference_questions=tuple(pairs.values()), denier_questions=ready)
    draft.deniers = tuple(deniers)
    return "t3"


def settle_preference(draft: Draft, view: Introspection) -> str:
    """t4 and t5: the client adopts the expert's preference. A denier that survives it becomes a denier question."""
    state = draft.state
    denier, attacker, point = state.preference_questions[0]
    draft.update(preference_questions=state.preference_questions[1:])
    line = tuple(map(case_of, denier.line))
    question = PreferenceQuestion(state.topic, line, view.case(attacker), view.attack(attacker, point))
    telling.mention_counted_facts(draft, carried(question))
    reply = draft.ask(question, Preference, Correction)
    if isinstance(reply, Correction):
        return correct(draft, question, reply)
    if reply.preference == "les" and withdraw_foreign_rule(draft, carried(question)):
        clear_obstacles(draft, draft.state.adopted, draft.state.lines)
        return "t4"
    adopt_preference(draft, as_preference(attacker, point, reply.preference), view)
    is_beaten = reply.preference == "les" and attacker == denier.argument
    if is_beaten and view.points(attacker, denier.line[-1]) == [point]:
        return "t4"
    if not draft.state.view.about(denier.whole_line).losing(denier.whole_line):
        return "t4"
    draft.update(denier_questions=(*state.denier_questions, *[denier] * (denier not in state.denier_questions)))
    return "t5"


def recall_preferences(draft: Draft) -> str:
    """t4, with no question: a later change has turned the client's own order of a settled pair."""
    for preference in draft.state.settled.values():
        adopt_preference(draft, preference, draft.state.view)
    return "t4"


def answer_denier(draft: Draft, view: Introspection) -> str:
    """t6: the expert sends a defeater of the denier and the deciding points, and the client adopts them."""
    state = draft.state
    line, denier = state.denier_questions[0]
    if (*line, denier) in state.answered:
        raise ExpertError("the expert makes no progress: its answer to an objection left the objection standing")
    draft.update(denier_questions=state.denier_questions[1:])
    previous = view.deciding_attack(line[-1], line[-2]) if len(line) > 1 else None
    attack = view.deciding_attack(denier, line[-1])
    question = DenierQuestion(state.topic, tuple(map(case_of, line)), view.case(denier), attack, previous)
    telling.mention_counted_facts(draft, carried(question))
    reply = draft.ask(question, Defeater, Correction)
    if isinstance(reply, Correction):
        return correct(draft, question, reply)
    defeater, support = read_argument(reply.argument), read_ground(reply.argument.support, strict=True)
    arguments, preferences = [defeater], []
    for attacker, target, sent in ((denier, line[-1], reply.denier_point), (defeater, denier, reply.point)):
        if sent:
            arguments.append(_point_of(target, sent))
            support += read_ground(sent.support, strict=True)
            if attacker == arguments[-1]:
                raise MessageError("an argument attacks itself")
            preferences.append(as_preference(attacker, arguments[-1], sent.preference))
    adopt(draft, arguments, support, (*line, denier, defeater))
    draft.update(answered=updated(state.answered, {(*line, denier): None}))
    for preference in preferences:
        if state.settled.get(preference.pair) != preference:
            adopt_preference(draft, preference, draft.state.view)
    return "t6"


def drop_stale(draft: Draft) -> str:
    """t7: the first pending question no longer applies, and is dropped unasked."""
    pairs, deniers = draft.state.preference_questions, draft.state.denier_questions
    draft.update(preference_questions=pairs[1:], denier_questions=deniers if pairs else deniers[1:])
    return "t7"


def correct(draft: Draft, question: PreferenceQuestion | DenierQuestion, correction: Correction) -> str:
    """t8: the client withdraws one clause that the expert does not hold, or learns the strict clauses that it lacks."""
    if denied := list(map(read_clause, correction.denied)):
        if not set(carried(question)).issuperset(denied):
            raise MessageError("it denies a clause that it was not asked about")
        withdraw_denied(draft, denied)
    else:
        adopt(draft, [], read_ground(correction.missing, strict=True))
    if not any(draft.change):
        raise ExpertError("the expert's corrections make no progress")
    return "t8"


def refuse(draft: Draft, before: State) -> str:
    """t9: the client refuses the change."""
    draft.state = replace(before, status=Status.REJECTED, declared_name=draft.state.declared_name)
    return "t9"


def tell_personal_facts(draft: Draft) -> str:
    """t10: before the query, the client tells the personal facts that the expert's reasoning would look up."""
    draft.update(topic=telling.with_personal_facts(draft, draft.state.topic), has_told_personal=True)
    return "t10"


def start_again(draft: Draft, before: State, facts: Sequence[Clause]) -> str:
    """t11: the facts that the expert does not know join the context, and the client is again as it was."""
    unknown = telling.all_unknown(draft, before, facts)
    draft.update(unknown_facts=(*before.unknown_facts, *unknown))
    draft.state, draft.change = telling.restarted(draft.state, [*before.topic.context, *unknown]), Change()
    return "t11"


def learn_rules(draft: Draft) -> str:
    """t12: the client adopts the expert's rules that bear on the query's predicate."""
    reply = draft.ask(RulesQuestion(draft.state.topic), ExpertRules, ExpertRules)
    draft.update(declared_name=reply.expert)
    adopt_rules(draft, Rulebook.read(reply))
    return "t12"


def ask_again(draft: Draft, query: str) -> str:
    """t13: the changes have undone an agreement with this expert, so it is asked for a new justification."""
    state = draft.state
    topic = telling.with_personal_facts(draft, replace(state.topic, query=query))
    if topic.context != state.topic.context:
        draft.state = telling.restarted(state, topic.context)
        return "t11"
    draft.update(topic=topic, view=Introspection(state.view.agent, read_claim(query)), lines=(), answered={})
    justify(draft)
    return "t13"


def to_ask_again(state: State, lapsed: list[Agreed]) -> str | None:
    """A query that this expert has answered, now or earlier, and that the client no longer answers alike."""
    present = state.topic.query
    for query, claim in state.claims.items():
        if claim and query != present and not warrants(state.view.agent, claim):
            return query
    asked = {atom(read_claim(query)) for query in state.claims}
    own = (one.literal for one in lapsed if one.expert == state.expert_name and atom(one.literal) not in asked)
    return next(map(spell, own), None)


def _point_of(target: Argument, point: Point) -> Argument:
    if not all(0 <= position < len(target.rules) for position in point.rules):
        raise MessageError("a point is no part of the argument that it belongs to")
    return Argument(read_claim(point.claim), [target.rules[position] for position in point.rules])


def pairs_behind(view: Introspection, denier: Denier) -> list[Pair]:
    """The pairs that a denier depends on. A blocking one also depends on the move before it being proper."""
    line, argument = denier
    attacks = [(argument, line[-1])]
    if len(line) > 1 and (defeat := view.dispute.defeat(argument, line[-1])) and defeat.kind == "blocking":
        attacks.append((line[-1], line[-2]))
    return [Pair(denier, attacker, point) for attacker, target in attacks for point in view.points(attacker, target)]


def unsettled(state: State, view: Introspection, denier: Denier) -> list[Pair]:
    return [pair for pair in pairs_behind(view, denier) if frozenset(pair[1:]) not in state.settled]


def is_settled(state: State, view: Introspection, denier: Denier) -> bool:
    """Whether the expert has ordered every such pair, and the client still orders them so."""
    told = (state.settled.get(frozenset(pair[1:])) for pair in pairs_behind(view, denier))
    return all(preference and not differs_from(view, preference) for preference in told)
