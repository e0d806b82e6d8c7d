"""The transition rules. t1 to t5 are the paper's, and t6 to t9 complete them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from delpasp.errors import ExpertError
from delpasp.knowledge.guards import is_kept
from delpasp.language.clauses import Argument
from delpasp.language.terms import atom
from delpasp.limits import check_time
from delpasp.session.adoption import Draft, Withholding
from delpasp.session.messages import (
    Adviser,
    Correction,
    Defeater,
    DenierQuestion,
    Justification,
    MessageError,
    NoOpinion,
    Point,
    Preference,
    PreferenceQuestion,
    Query,
    carried,
    case_of,
    read_argument,
    read_claim,
    read_clause,
    read_ground,
)
from delpasp.session.state import Change, Denier, Pair, State, Status, Step

Policy = Callable[[Change], bool]
"""Whether the client accepts a change. A clause under `#keep` is never withdrawn, whatever it says."""


class Rules:
    """Picks the one rule that applies to a state."""

    def __init__(self, expert: Adviser, policy: Policy | None = None) -> None:
        self._expert = expert
        self._policy = policy

    def step(self, state: State) -> Step:
        check_time()
        if not state.received:
            return self._exchange(state, "t1", justify, ())
        if state.preference_questions:
            pair = state.preference_questions[0]
            if not _is_current(state, pair):
                return drop_stale(replace(state, preference_questions=state.preference_questions[1:]), pair.denier)
            return self._exchange(state, "t4", settle_preference, (pair.denier,))
        if state.denier_questions:
            denier = state.denier_questions[0]
            if not _is_denier(state, denier) or _unsettled(state, denier):
                return drop_stale(replace(state, denier_questions=state.denier_questions[1:]), denier)
            return self._exchange(state, "t6", answer_denier, (denier,))
        return raise_questions(state) if state.view.is_losing(state.received[0]) else agree(state)

    def _exchange(self, state: State, rule: str, exchange: Callable[[Draft], str], deniers: tuple[Denier, ...]) -> Step:
        draft = Draft(state, self._expert)
        try:
            rule = exchange(draft)
        except Withholding:
            return _step(rule, replace(state, status=Status.WITHHELD), draft, Change(), deniers)
        except MessageError as error:
            raise ExpertError(f"the expert's reply is not valid: {error.message}") from None
        change = draft.change
        is_protected = any(is_kept(state.program.policy, clause) for clause in change.withdrawn)
        if is_protected or (self._policy and any(change) and not self._policy(change)):
            return refuse(state, draft, deniers)
        return _step(rule, draft.state, draft, change, deniers)


def _step(rule: str, state: State, draft: Draft, change: Change, deniers: tuple[Denier, ...]) -> Step:
    messages = tuple(draft.messages)
    return Step(
        rule, replace(state, messages=state.messages + messages), messages, change, deniers, draft.is_client_silent
    )


def justify(draft: Draft) -> str:
    """t1: the expert sends its justification, and the client adopts it."""
    topic = draft.state.topic
    reply = draft.ask(Query(topic), Justification, NoOpinion)
    if isinstance(reply, NoOpinion):
        draft.state = replace(draft.state, status=Status.NO_OPINION)
        return "t1"
    argument = read_argument(reply.argument)
    if atom(argument.claim) != atom(read_claim(topic.query)):
        raise ExpertError("the expert's justification is about another query")
    draft.adopt([argument], read_ground(reply.argument.support, strict=True), (argument,))
    return "t1"


def agree(state: State) -> Step:
    """t2: nothing is pending, and the justification is marked U."""
    return Step("t2", replace(state, status=Status.AGREED))


def raise_questions(state: State) -> Step:
    """t3: the justification is marked D, so ask about the deniers at the end of the last losing line."""
    line = next(filter(state.view.is_losing, reversed(state.received)))
    deniers = tuple(Denier(line, argument) for argument in state.view.deniers(line))
    unsettled = {denier: _unsettled(state, denier) for denier in deniers}
    pairs = {(pair.attacker, pair.point): pair for pairs in unsettled.values() for pair in pairs}
    ready = tuple(denier for denier in deniers if not unsettled[denier])
    return Step(
        "t3", replace(state, preference_questions=tuple(pairs.values()), denier_questions=ready), deniers=deniers
    )


def settle_preference(draft: Draft) -> str:
    """t4 and t5: the client adopts the expert's preference. A denier that survives it becomes a denier question."""
    state = draft.state
    denier, attacker, point = state.preference_questions[0]
    draft.state = replace(state, preference_questions=state.preference_questions[1:])
    line, view = tuple(map(case_of, denier.line)), state.view
    question = PreferenceQuestion(state.topic, line, view.case(attacker), view.attack(attacker, point))
    reply = draft.ask(question, Preference, Correction)
    if isinstance(reply, Correction):
        return correct(draft, question, reply)
    draft.adopt_preference(attacker, point, reply.preference)
    if not _is_denier(draft.state, denier):
        return "t4"
    draft.state = replace(draft.state, denier_questions=tuple(dict.fromkeys([*state.denier_questions, denier])))
    return "t5"


def answer_denier(draft: Draft) -> str:
    """t6: the expert sends a defeater of the denier and the deciding points, and the client adopts them."""
    state = draft.state
    line, denier = state.denier_questions[0]
    if any(received[:-1] == (*line, denier) for received in state.received):
        raise ExpertError("the expert makes no progress: its answer to an objection left the objection standing")
    draft.state, view = replace(state, denier_questions=state.denier_questions[1:]), state.view
    previous = view.deciding_attack(line[-1], line[-2]) if len(line) > 1 else None
    attack = view.deciding_attack(denier, line[-1])
    question = DenierQuestion(state.topic, tuple(map(case_of, line)), view.case(denier), attack, previous)
    reply = draft.ask(question, Defeater, Correction)
    if isinstance(reply, Correction):
        return correct(draft, question, reply)
    defeater, support = read_argument(reply.argument), read_ground(reply.argument.support, strict=True)
    arguments = [defeater]
    for attacker, target, sent in ((denier, line[-1], reply.denier_point), (defeater, denier, reply.point)):
        if sent:
            arguments.append(_point_of(target, sent))
            support += read_ground(sent.support, strict=True)
            if attacker == arguments[-1]:
                raise MessageError("an argument attacks itself")
            draft.adopt_preference(attacker, arguments[-1], sent.preference)
    draft.adopt(arguments, support, (*line, denier, defeater))
    return "t6"


def drop_stale(state: State, denier: Denier) -> Step:
    """t7: a pending question no longer applies, and is dropped unasked."""
    return Step("t7", state, deniers=(denier,))


def correct(draft: Draft, question: PreferenceQuestion | DenierQuestion, correction: Correction) -> str:
    """t8: the client withdraws one clause that the expert does not hold, or learns the strict clauses that it lacks."""
    if correction.denied:
        if not carried(question).issuperset(correction.denied):
            raise MessageError("it denies a clause that it was not asked about")
        draft.withdraw_denied(map(read_clause, correction.denied))
    else:
        draft.adopt([], read_ground(correction.missing, strict=True))
    if not any(draft.change):
        raise ExpertError("the expert's corrections make no progress")
    return "t8"


def refuse(state: State, draft: Draft, deniers: tuple[Denier, ...]) -> Step:
    """t9: the client refuses the change."""
    return _step("t9", replace(state, status=Status.REJECTED), draft, draft.change, deniers)


def _point_of(target: Argument, point: Point) -> Argument:
    if not all(0 <= position < len(target.rules) for position in point.rules):
        raise MessageError("a point is no part of the argument that it belongs to")
    return Argument(read_claim(point.claim), [target.rules[position] for position in point.rules])


def _is_denier(state: State, denier: Denier) -> bool:
    return state.view.is_losing((*denier.line, denier.argument))


def _unsettled(state: State, denier: Denier) -> list[Pair]:
    """The pairs that the denier depends on. A blocking one also depends on the move before it being proper."""
    (line, argument), view = denier, state.view
    attacks = [(argument, line[-1])]
    if len(line) > 1 and (defeat := view.defeat(argument, line[-1])) and not defeat.is_proper:
        attacks.append((line[-1], line[-2]))
    pairs = (Pair(denier, attacker, point) for attacker, target in attacks for point in view.points(attacker, target))
    return [pair for pair in pairs if frozenset(pair[1:]) not in state.settled]


def _is_current(state: State, pair: Pair) -> bool:
    return _is_denier(state, pair.denier) and pair in _unsettled(state, pair.denier)
