"""The expert's side. Each reply depends on the question alone, so one expert serves any number of clients."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from delpasp.agent import Agent
from delpasp.dialectics.defeat import Defeat
from delpasp.dialectics.lines import Condition, opening
from delpasp.engine.dispute import Dispute
from delpasp.errors import DelpError, DelpSyntaxError, LimitError, ProgramError, TimeLimitError, printable
from delpasp.grounding.consistency import behind_clash, clashes_after, strict_cone
from delpasp.knowledge.program import Program
from delpasp.language.clauses import Argument, Clause
from delpasp.loading import parse
from delpasp.session import corrections, obstacles
from delpasp.session.informed import Informed
from delpasp.session.messages import (
    Case,
    Clauses,
    Defeater,
    DenierQuestion,
    Justification,
    MessageError,
    NoOpinion,
    Point,
    Preference,
    PreferenceQuestion,
    Query,
    Question,
    Reply,
    Withheld,
    carried,
    case_of,
    read_argument,
    read_claim,
    read_clause,
    texts,
)
from delpasp.session.moves import Board, Move, Strategy
from delpasp.session.strategies import Smallest, WorstCase, defensible_first

STRATEGIES = ("smallest", "worst-case", "informed")


class QuestionError(ProgramError):
    """A question or context that the expert cannot use. The error shows nothing of the expert's own."""


class Expert:
    """An agent as it stands now, ready to answer questions. With `discreet`, no error shows any of its program."""

    def __init__(self, agent: Agent, strategy: Strategy | None = None, discreet: bool = False) -> None:
        self._agent = agent.copy()
        self.program = agent.program
        self._strategy = strategy or Smallest()
        self._is_discreet = discreet or self.program.policy.has_secrets

    def with_strategy(self, strategy: Strategy) -> Expert:
        return Expert(self._agent, strategy, self._is_discreet)

    def reply(self, question: Question) -> Reply:
        try:
            return self._reply(question)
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

    def _reply(self, question: Question) -> Reply:
        topic = question.topic
        program = _with_context(self.program, topic.context) if topic.context else self.program
        query = read_claim(topic.query)
        board = Board(self, topic, Dispute(program, self._agent.criteria, query[1:]))
        if isinstance(question, Query):
            return self._justify(board)
        if isinstance(question, PreferenceQuestion):
            return _compare(board, question)
        if isinstance(question, DenierQuestion):
            return self._defeat(board, question)
        return corrections.review(board, question.clauses)

    def _choose(self, board: Board, options: Iterator[Move]) -> Move | None:
        options = defensible_first(options) if board.public else options
        first = next(options, None)
        if first is None:
            return None
        topic = board.topic
        strategy = named_strategy(topic.strategy, topic.known) if topic.strategy else self._strategy
        chosen = strategy.choose(chain([first], options))
        if not (isinstance(chosen, Move) and chosen.before is first.before and chosen.board is board):
            raise QuestionError("a strategy must return one of the options that it was given")
        return chosen

    def _justify(self, board: Board) -> Reply:
        dispute = board.dispute
        query = dispute.cone.number(read_claim(board.topic.query))
        claim = next(filter(dispute.is_warranted, (query, query ^ 1)), None)
        if claim is None:
            return NoOpinion()
        move = self._choose(board, board.options(None, [claim]))
        return Justification(_case(board, move)) if move else Withheld()

    def _defeat(self, board: Board, question: DenierQuestion) -> Reply:
        dispute = board.dispute
        line, denier = list(map(read_argument, question.line)), read_argument(question.denier)
        last = _follow(board, line)
        attacker = dispute.find(denier)
        if attacker is None:
            return corrections.unbuildable(board, question.denier)
        if question.attack and (correction := corrections.of_attack(board, denier, question.attack)):
            return correction
        defeat = dispute.defeats.defeat(attacker, board.line.last)
        if defeat is None:
            return corrections.foreign(board, question.denier.rules + question.denier.support)
        if exclusion := board.line.excludes(defeat):
            if exclusion.condition is Condition.DISCORDANT:
                return corrections.lesson(obstacles.incoherence(dispute.cone, [*line[1::2], denier], board.public))
            if question.previous and (correction := corrections.of_attack(board, line[-1], question.previous)):
                return correction
            raise QuestionError("the denier does not extend the line")
        theirs = carried(question)
        denier_point = _point(board, defeat, line[-1], theirs)
        if defeat.point and not denier_point:
            return Withheld()
        answers = Move(board, defeat, last).replies()
        move = self._choose(
            board, (m for m in answers if not m.defeat.point or _point(board, m.defeat, denier, theirs))
        )
        if move is None:
            if board.public:
                return Withheld()
            raise QuestionError("the expert did not send the arguments of this line")
        return Defeater(_case(board, move), _point(board, move.defeat, denier, theirs), denier_point)


def _compare(board: Board, question: PreferenceQuestion) -> Reply:
    dispute, denier = board.dispute, read_argument(question.attacker)
    attacker, point = dispute.find(denier), dispute.find(read_argument(question.attack.point))
    if attacker is None:
        return Preference("les")
    if (correction := corrections.of_attack(board, denier, question.attack)) or point is None:
        return correction or Withheld()
    prefers = dispute.comparison.prefers
    return Preference("grt" if prefers(attacker, point) else "les" if prefers(point, attacker) else "unr")


def _follow(board: Board, line: Iterable[Argument]) -> Move:
    """The line as the expert sees it. Each of its objections was answered before, so it is in the expert's tree."""
    last = None
    for argument in map(board.dispute.find, line):
        defeat = argument and (board.dispute.defeats.defeat(argument, board.line.last) if last else opening(argument))
        if not defeat or board.line.excludes(defeat):
            raise QuestionError("this is no line of the expert's tree")
        last = Move(board, defeat, last)
        board.go_to(last)
    if last is None or last.depth % 2 == 0:
        raise QuestionError("a line ends in an argument of the expert")
    return last


def _case(board: Board, move: Move) -> Case:
    return case_of(move.argument, obstacles.support(board.dispute.cone, move.defeat.attacker, board.public) or ())


def _point(board: Board, defeat: Defeat, target: Argument, theirs: set[str]) -> Point | None:
    """The deciding point, unless the defeat has none or it cannot be shown. `theirs` came with the question."""
    if defeat.point is None:
        return None

    def usable(clause: Clause) -> bool:
        return not clause.strict or board.is_public(clause) or str(clause) in theirs

    cone, point = board.dispute.cone, board.dispute.shown[defeat.point]
    support = obstacles.support(cone, defeat.point, usable)
    disagreement = obstacles.disagreement(cone, cone.literals[defeat.attacker.claim], point.claim, usable)
    if support is None or disagreement is None:
        return None
    rules = set(point.rules)
    positions = tuple(n for n, rule in enumerate(target.rules) if rule in rules)
    new = tuple(text for text in texts([*support, *disagreement]) if text not in theirs)
    return Point(str(point.claim), positions, new, "grt" if defeat.is_proper else "unr")


def _with_context(program: Program, context: Clauses) -> Program:
    clauses = list(map(read_clause, context))
    extended = program.changed([(clause, None) for clause in clauses])
    cone = strict_cone(extended)
    for literal in clashes_after(cone, clauses):
        used = behind_clash(cone, literal)
        blamed = [clause for clause in clauses if any(map(clause.covers, used))]
        shown = "".join(f"\n  {clause}." for clause in blamed)
        raise QuestionError(f"the context contradicts the expert's facts and strict rules; leave out one of{shown}")
    return extended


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
