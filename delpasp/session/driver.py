"""Which transition rule applies to a state, and running them until a session ends."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from delpasp.errors import ExpertError, LimitError
from delpasp.knowledge.guards import is_kept
from delpasp.language.terms import is_ground
from delpasp.limits import MAX_STEPS, check_time
from delpasp.session import transitions
from delpasp.session.client.adoption import differs_from
from delpasp.session.client.agreements import undone
from delpasp.session.client.draft import Draft, Ignorance
from delpasp.session.messages import Adviser, Justification, MessageError, Withholding
from delpasp.session.state import Change, State, Status
from delpasp.session.steps import Step

Policy = Callable[[Change], bool]
"""Whether the client accepts a change. `#keep` and `#trust` hold whatever it says."""
Transition = Callable[[Draft], str]


def run(state: State, expert: Adviser, policy: Policy | None = None) -> Iterator[Step]:
    for _ in range(MAX_STEPS):
        taken = step(state, expert, policy)
        if taken.state.view is not state.view:
            state.view.release()
        state = taken.state
        if state.status:
            state.view.release()
            yield taken
            return
        yield taken
    raise LimitError(f"the session has taken {MAX_STEPS:,} steps, which is the limit")


def is_convinced(state: State) -> bool:
    """Whether nothing is pending, and the justification is marked U."""
    is_pending = state.preference_questions or state.denier_questions
    return bool(state.lines) and not is_pending and not state.view.losing(state.lines[0])


def _next_rule(draft: Draft) -> tuple[str, Transition]:
    """The transition that applies, and its number if it is cut short."""
    state = draft.state
    pairs, deniers = state.preference_questions, state.denier_questions
    if pairs or deniers:
        denier = pairs[0].denier if pairs else deniers[0]
        draft.deniers, view = (denier,), state.view.about(denier.whole_line)
        if not view.losing(denier.whole_line):
            return "t7", transitions.drop_stale
        if pairs and pairs[0] in transitions.unsettled(state, view, denier):
            return "t4", partial(transitions.settle_preference, view=view)
        if not pairs and transitions.is_settled(state, view, denier):
            return "t6", partial(transitions.answer_denier, view=view)
        return "t7", transitions.drop_stale
    if not state.claims:
        is_about_one = is_ground(state.view.query)
        if is_about_one and state.approach.personal and not state.has_told_personal:
            return "t10", transitions.tell_personal_facts
        if state.approach.learn != "instances" and not state.rulebook:
            return "t12", transitions.learn_rules
        if is_about_one:
            return "t1", transitions.justify
    if state.lines and not is_convinced(state):
        if any(differs_from(state.view, preference) for preference in state.settled.values()):
            return "t4", transitions.recall_preferences
        return "t3", transitions.raise_questions
    lapsed = undone(state.original, state.view.agent)
    if query := transitions.to_ask_again(state, lapsed):
        return "t13", partial(transitions.ask_again, query=query)
    return "t2", partial(transitions.agree, lapsed=lapsed)


def step(state: State, expert: Adviser, policy: Policy | None = None) -> Step:
    check_time()
    draft = Draft(state, expert)
    return take(draft, *_next_rule(draft), policy)


def take(draft: Draft, rule: str, transition: Transition, policy: Policy | None = None) -> Step:
    state = draft.state
    try:
        try:
            rule = transition(draft)
        except Ignorance as ignorance:
            rule = transitions.start_again(draft, state, ignorance.facts)
    except Withholding:
        draft.state, draft.change = replace(state, status=Status.WITHHELD), Change()
    except MessageError as error:
        raise ExpertError(f"the expert's reply is not valid: {error.message}") from None
    if not _accepts(state, draft, policy):
        rule = transitions.refuse(draft, state)
    messages, exchange = draft.messages, draft.state.exchange
    if rule != "t11":
        # As in the paper, the exchange opens with the justification.
        opening = (n for n, message in enumerate(messages) if exchange.length or isinstance(message, Justification))
        if (first := next(opening, None)) is not None:
            draft.update(exchange=exchange.extended(messages[first:]))
    told = draft.state.topic.context[len(state.topic.context) :]
    return Step(rule, draft.state, tuple(messages), draft.change, draft.deniers, draft.is_client_silent, told)


def _accepts(before: State, draft: Draft, policy: Policy | None) -> bool:
    change = draft.change
    if draft.state.distrusts(change) or any(is_kept(before.program.settings, one) for one in change.withdrawn):
        return False
    # Taking back an earlier change needs no consent.
    return policy is None or not any(change._replace(restored=(), needless=())) or bool(policy(change))
