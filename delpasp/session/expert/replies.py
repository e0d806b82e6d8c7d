"""The reply to each question. It needs nothing but the question, so one expert serves any number of clients."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from delpasp.agent import Agent
from delpasp.engine.dispute import Condition, Dispute, Node, Rejected
from delpasp.errors import DelpError, DelpSyntaxError, LimitError, ProgramError, TimeLimitError, printable
from delpasp.knowledge.outline import literals_read
from delpasp.language.clauses import Argument, Clause
from delpasp.language.terms import atom, complement
from delpasp.loading import parse
from delpasp.session.contents import (
    carried,
    case_of,
    cases_in,
    read_argument,
    read_claim,
    read_clause,
    read_signature,
    texts,
)
from delpasp.session.expert import corrections, teaching
from delpasp.session.expert.informed import Informed
from delpasp.session.expert.moves import Move, Occasion, Strategy
from delpasp.session.expert.sitting import Sitting
from delpasp.session.expert.strategies import Smallest, WorstCase, defensible_first
from delpasp.session.messages import (
    AnswersQuestion,
    Case,
    Correction,
    Defeater,
    DenierQuestion,
    GoalsQuestion,
    Justification,
    MessageError,
    NoOpinion,
    Order,
    Point,
    Preference,
    PreferenceQuestion,
    Query,
    Question,
    QuestionError,
    Reply,
    RulesQuestion,
    Topic,
    UnknownFacts,
    Withheld,
    Withholding,
)

STRATEGIES = ("smallest", "worst-case", "informed")
_ORDERS: dict[str, Order] = {">": "grt", "<": "les", "=": "unr"}
_SITTINGS = 4
"""The work on so many topics is kept, for a few clients that take turns. Each may hold a large dispute."""


class Expert:
    """An agent as it stands now, ready to answer questions. With `discreet`, no error shows any of its program."""

    def __init__(self, agent: Agent, strategy: Strategy | None = None, discreet: bool = False) -> None:
        self._agent = agent.copy()
        self.program = agent.program
        self.name = self.program.name
        self._strategy = strategy or Smallest()
        self._is_discreet = discreet or self.program.settings.has_secrets
        self._sittings: dict[object, Sitting] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Expert, (self._agent, self._strategy, self._is_discreet)

    def with_strategy(self, strategy: Strategy) -> Expert:
        return Expert(self._agent, strategy, self._is_discreet)

    def reply(self, question: Question) -> Reply:
        try:
            return self._reply_in_sitting(question)
        except Withholding:
            return Withheld()
        except (QuestionError, TimeLimitError):
            raise
        except MessageError as error:
            raise QuestionError(error.message) from None
        except DelpError as error:
            if not self._is_discreet:
                raise
            is_limit = isinstance(error, LimitError)
        if is_limit:
            raise LimitError("the expert reached a limit on size")
        raise ProgramError("a built-in failed in the expert's reasoning; its owner can run the query to see where")

    def _reply_in_sitting(self, question: Question) -> Reply:
        """A sitting is taken out while it is in use, so no two threads share one, and none outlives an error."""
        key = question.topic.query, question.topic.context
        sitting = self._sittings.pop(key, None) or Sitting(self._agent, question.topic)
        # Earlier reasoning can sway a choice between equals, so it is used only for a reply that involves none.
        reply = self._reply(sitting, question) if sitting.remembers and _leaves_no_choice(sitting, question) else None
        if reply is None or _shows_a_derivation(reply):
            sitting.forget()
            reply = self._reply(sitting, question)
        sitting.end_question()
        self._sittings[key] = sitting
        for oldest in list(self._sittings)[:-_SITTINGS]:
            self._sittings.pop(oldest, None)
        return reply

    def _reply(self, sitting: Sitting, question: Question) -> Reply:
        if isinstance(question, Query):
            return self._justify(sitting, question.topic)
        if isinstance(question, RulesQuestion):
            return teaching.rules(sitting)
        if isinstance(question, AnswersQuestion):
            return teaching.answers(sitting, question)
        if isinstance(question, GoalsQuestion):
            personal = set(map(read_signature, question.predicates))
            if not (sitting.is_disclosed or personal.isdisjoint(sitting.secrets.reasons)):
                raise Withholding
            return teaching.goals(sitting, personal)
        clauses = carried(question)
        if sitting.secrets.reasons:
            _guard(sitting, question, clauses)
        if question.topic.names_unknown and (unknown := corrections.unknown_facts(sitting, clauses)):
            return UnknownFacts(texts(unknown))
        if isinstance(question, PreferenceQuestion):
            return _compare(sitting, question)
        if isinstance(question, DenierQuestion):
            return self._defeat(sitting, question, set(clauses))
        return corrections.review(sitting, clauses)

    def _occasion(self, sitting: Sitting, topic: Topic) -> Occasion:
        return Occasion(topic, sitting.dispute, sitting.usable, self.program, self.with_strategy)

    def _choose(self, occasion: Occasion, options: Iterator[Move]) -> Move | None:
        options = defensible_first(options) if occasion.usable else options
        first = next(options, None)
        if first is None:
            return None
        topic = occasion.topic
        strategy = named_strategy(topic.strategy, topic.known) if topic.strategy else self._strategy
        chosen = strategy.choose(chain([first], options))
        if not (isinstance(chosen, Move) and chosen.node.parent is first.node.parent and chosen.occasion is occasion):
            raise QuestionError("a strategy must return one of the options that it was given")
        return chosen

    def _justify(self, sitting: Sitting, topic: Topic) -> Reply:
        query = read_claim(topic.query)
        claim = next(filter(sitting.dispute.warrants, (query, complement(query))), None)
        if claim is None:
            return NoOpinion()
        occasion = self._occasion(sitting, topic)
        move = self._choose(occasion, occasion.justifications(claim))
        if move is None:
            raise Withholding
        return Justification(_case(sitting, move), self.program.settings.agent_name)

    def _defeat(self, sitting: Sitting, question: DenierQuestion, theirs: set[Clause]) -> Reply:
        dispute = sitting.dispute
        line, denier = list(map(read_argument, question.line)), read_argument(question.denier)
        last = _end_of(dispute, line)
        if not sitting.builds(denier):
            return corrections.unbuildable(sitting, question.denier)
        if question.attack and (correction := corrections.of_attack(sitting, denier, question.attack)):
            return correction
        objection = last.reply(denier)
        if isinstance(objection, Rejected):
            if objection.condition is None:
                return corrections.foreign(sitting, question.denier.rules + question.denier.support)
            if objection.condition is Condition.DISCORDANT:
                return corrections.missing(dispute.incoherence([*line[1::2], denier], sitting.usable))
            if question.previous and (correction := corrections.of_attack(sitting, line[-1], question.previous)):
                return correction
            raise QuestionError("the denier does not extend the line")
        denier_point = _point(sitting, objection, line[-1], theirs)
        if objection.point and not denier_point:
            raise Withholding
        occasion = self._occasion(sitting, question.topic)
        answers = Move(objection, occasion).replies()
        if sitting.is_disclosed:
            answers = (move for move in answers if not move.node.point or _point(sitting, move.node, denier, theirs))
        move = self._choose(occasion, answers)
        if move is None:
            if sitting.is_disclosed:
                raise Withholding
            raise QuestionError("the expert did not send the arguments of this line")
        return Defeater(_case(sitting, move), _point(sitting, move.node, denier, theirs), denier_point)


def _leaves_no_choice(sitting: Sitting, question: Question) -> bool:
    """Whether it asks for no argument, or about a denier that has one defeater, each of them at a single point."""
    if not isinstance(question, DenierQuestion):
        return not isinstance(question, Query)
    dispute, line = sitting.dispute, list(map(read_argument, (*question.line, question.denier)))
    if any(clause.strict and clause.body for clause in carried(question)) or len(line) < 2:
        return False
    survey = (objection := dispute.follow(line)) and objection.survey(children=1, samples=0)
    if not (survey and survey.has_every_child and len(survey.children) == 1):
        return False
    attacks = (line[-1], line[-2]), (survey.children[0].argument, line[-1])
    return all(len(dispute.points(attacker.claim, target)) < 2 for attacker, target in attacks)


def _shows_a_derivation(reply: Reply) -> bool:
    """Whether it has strict rules, where another derivation might have done as well."""
    if not isinstance(reply, Defeater):
        return isinstance(reply, Correction) and not reply.denied
    parts = (reply.argument, reply.point, reply.denier_point)
    return any(read_clause(text).body for part in parts if part for text in part.support)


def _guard(sitting: Sitting, question: Question, clauses: list[Clause]) -> None:
    """Withhold the reply to a question that names a secret, unless it is a true part of a disclosed dispute."""
    arguments, line = [], []
    if isinstance(question, PreferenceQuestion | DenierQuestion):
        line, arguments = list(map(read_argument, question.line)), list(map(read_argument, cases_in(question)))
        # An argument with no rules asks whether its claim is a fact, or follows from some.
        clauses = [
            *clauses,
            *(one for argument in (*line, *arguments) for one in (Clause(argument.claim), *argument.rules)),
        ]
    if not all(sitting.may_name(literal) for clause in clauses for literal in literals_read(clause.literals)):
        raise Withholding
    if not (sitting.is_disclosed and arguments):
        return
    is_of_query = bool(line) and atom(line[0].claim) == atom(sitting.query)
    if not (is_of_query and all(map(sitting.may_show, clauses))) or any(map(sitting.needs_private, line)):
        raise Withholding
    # Whether the expert can build an argument for a secret is told only of one that attacks the line.
    dispute, claim = sitting.dispute, arguments[0].claim
    _end_of(dispute, line)
    if sitting.secrets.is_secret(claim) and not any(
        dispute.denies_assumption(claim, target)
        or any(dispute.disagreement(claim, point.claim, sitting.usable) for point in dispute.points(claim, target))
        or any(rule.head == complement(claim) for rule in target.rules)
        for target in line[-2:]
    ):
        raise Withholding


def _compare(sitting: Sitting, question: PreferenceQuestion) -> Reply:
    dispute, attacker = sitting.dispute, read_argument(question.attacker)
    if not sitting.builds(attacker):
        return Preference("les")
    correction = corrections.of_attack(sitting, attacker, question.attack)
    return correction or Preference(_ORDERS[dispute.compare(attacker, read_argument(question.attack.point))])


def _end_of(dispute: Dispute, line: list[Argument]) -> Node:
    """The line as the expert sees it. Each of its objections was answered before, so it is in the expert's tree."""
    if len(line) % 2 == 0:
        raise QuestionError("a line ends in an argument of the expert")
    if (end := dispute.follow(line)) is None:
        raise QuestionError("this is no line of the expert's tree")
    return end


def _case(sitting: Sitting, move: Move) -> Case:
    return case_of(move.argument, sitting.dispute.support(move.argument, sitting.usable) or ())


def _point(sitting: Sitting, node: Node, target: Argument, theirs: set[Clause]) -> Point | None:
    """The deciding point, unless the defeat has none or it cannot be shown. `theirs` came with the question."""
    if (point := node.point) is None:
        return None
    support = sitting.dispute.support(point, sitting.usable)
    clash = sitting.dispute.disagreement(node.argument.claim, point.claim, sitting.usable)
    if support is None or clash is None or not sitting.may_show(Clause(point.claim)):
        return None
    rules = set(point.rules)
    positions = tuple(n for n, rule in enumerate(target.rules) if rule in rules)
    new = texts(clause for clause in (*support, *clash.clauses) if clause not in theirs)
    return Point(str(point.claim), positions, new, "grt" if node.kind == "proper" else "unr")


@lru_cache(maxsize=4)
def named_strategy(name: str, known: str | None = None) -> Strategy:
    if name not in STRATEGIES:
        raise QuestionError(f"there is no strategy `{printable(name[:40])}`; choose from {', '.join(STRATEGIES)}")
    if name != "informed":
        return Smallest() if name == "smallest" else WorstCase()
    if known is None:
        raise QuestionError("the informed strategy needs a description of the client, from --known or known=")
    try:
        return Informed(parse(known))
    except (ProgramError, DelpSyntaxError) as error:
        raise QuestionError(f"the description of the client cannot be loaded: {error}") from None
