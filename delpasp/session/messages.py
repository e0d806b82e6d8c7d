"""The messages of a session. They are plain data: literals and clauses travel as program text.

A client of release 0.1 still holds its sessions: each later field has a default that means what that release did, and
a later kind of reply answers only a question that asks for it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Protocol

from delpasp.errors import ProgramError

Clauses = tuple[str, ...]
ANSWERS_AT_ONCE = 1000
"""So many queries are answered well within a server's time limit for one question."""
Order = Literal["grt", "les", "unr"]
"""The attacker is greater than the point, is less, or the two are unrelated."""


@dataclass(frozen=True)
class Topic:
    """What a session is about. Every question repeats it, so that the expert keeps no state."""

    query: str
    context: Clauses = ()
    strategy: str | None = None
    known: str | None = None
    """A program that describes the client, for the `informed` strategy."""
    names_unknown: bool = False
    """Whether the expert should name the facts of a question that it knows nothing about, and not overrule them."""


@dataclass(frozen=True)
class Case:
    """An argument, with the facts and strict rules that it rests on."""

    claim: str
    rules: Clauses
    support: Clauses = ()


@dataclass(frozen=True)
class Attack:
    """Where the client sees one argument attack another, and the strict clauses that make the two claims disagree."""

    point: Case
    disagreement: Clauses


@dataclass(frozen=True)
class Point:
    """The same from the expert. The rules are positions among the target's, and what the question held is left out."""

    claim: str
    rules: tuple[int, ...]
    support: Clauses
    preference: Order


@dataclass(frozen=True)
class Query:
    """What does the expert warrant for the topic, and by which argument?"""

    topic: Topic
    kind: Literal["query"] = "query"


@dataclass(frozen=True)
class PreferenceQuestion:
    """How does the attacker compare with the point that it attacks?"""

    topic: Topic
    line: tuple[Case, ...]
    attacker: Case
    attack: Attack
    kind: Literal["preference-question"] = "preference-question"


@dataclass(frozen=True)
class DenierQuestion:
    """`attack` is the denier's on the line's last argument, and `previous` that argument's own. None for `not`."""

    topic: Topic
    line: tuple[Case, ...]
    denier: Case
    attack: Attack | None
    previous: Attack | None
    kind: Literal["denier-question"] = "denier-question"


@dataclass(frozen=True)
class Review:
    """Which of these clauses does the expert hold?"""

    topic: Topic
    clauses: Clauses
    kind: Literal["review"] = "review"


@dataclass(frozen=True)
class GoalsQuestion:
    """Which goals of these predicates, each written as `name/arity`, does the answer rest on?"""

    topic: Topic
    predicates: tuple[str, ...]
    kind: Literal["goals-question"] = "goals-question"


@dataclass(frozen=True)
class RulesQuestion:
    """Which of the expert's rules bear on the query?"""

    topic: Topic
    kind: Literal["rules-question"] = "rules-question"


@dataclass(frozen=True)
class AnswersQuestion:
    """Which of these literals of the query's predicate are decided? With none: which instances of the query are?"""

    topic: Topic
    literals: tuple[str, ...] = ()
    start: int = 0
    kind: Literal["answers-question"] = "answers-question"


@dataclass(frozen=True)
class Justification:
    """`expert` is the name in the expert's `#agent`."""

    argument: Case
    expert: str | None = None
    kind: Literal["justification"] = "justification"


@dataclass(frozen=True)
class Preference:
    """The expert's order of the attacker and the point."""

    preference: Order
    kind: Literal["preference"] = "preference"


@dataclass(frozen=True)
class Defeater:
    """`point` is where it defeats the denier, and `denier_point` where the denier defeats. None for `not`."""

    argument: Case
    point: Point | None
    denier_point: Point | None
    kind: Literal["defeater"] = "defeater"


@dataclass(frozen=True)
class Correction:
    """Clauses of the question that the expert does not hold, or else strict clauses that the client lacks."""

    denied: Clauses = ()
    missing: Clauses = ()
    kind: Literal["correction"] = "correction"


@dataclass(frozen=True)
class Holdings:
    """Whether the expert holds each clause, or None if it will not say. It does hold the `spared` instances."""

    held: tuple[bool | None, ...]
    spared: Clauses = ()
    kind: Literal["holdings"] = "holdings"


@dataclass(frozen=True)
class UnknownFacts:
    """Facts of the question that the expert's rules could use, and that it has no view on."""

    facts: Clauses
    kind: Literal["unknown-facts"] = "unknown-facts"


@dataclass(frozen=True)
class Goals:
    """Literals, with `_` for each argument that may be anything."""

    goals: tuple[str, ...]
    kind: Literal["goals"] = "goals"


@dataclass(frozen=True)
class ExpertRules:
    """The expert's rules for all the `predicates` that bear on the query, as whole statements.

    A priority is two positions among the rules, the higher first. `unsent` says in words what else bears on the query.
    """

    predicates: tuple[str, ...]
    rules: Clauses
    priorities: tuple[tuple[int, int], ...]
    directives: tuple[str, ...]
    criteria: tuple[str, ...]
    unsent: tuple[str, ...] = ()
    expert: str | None = None
    kind: Literal["rules"] = "rules"


@dataclass(frozen=True)
class Answers:
    """The literals or complements that the expert warrants. If there are more, `rest` is the `start` to ask with."""

    warranted: tuple[str, ...]
    rest: int | None = None
    kind: Literal["answers"] = "answers"


@dataclass(frozen=True)
class NoOpinion:
    """The expert warrants neither the query nor its complement."""

    kind: Literal["no-opinion"] = "no-opinion"


@dataclass(frozen=True)
class Withheld:
    """Any other reply would reveal something private."""

    kind: Literal["withheld"] = "withheld"


Question = Query | PreferenceQuestion | DenierQuestion | Review | GoalsQuestion | RulesQuestion | AnswersQuestion
Reply = (
    Justification
    | Preference
    | Defeater
    | Correction
    | Holdings
    | UnknownFacts
    | Goals
    | ExpertRules
    | Answers
    | NoOpinion
    | Withheld
)
Message = Question | Reply


class MessageError(ProgramError):
    """A message that makes no sense. The error tells nothing but what the message itself held."""


class QuestionError(ProgramError):
    """A question or context that the expert cannot use. The error shows nothing of the expert's own."""


class Withholding(Exception):
    """One side cannot go on without revealing something private."""


class Adviser(Protocol):
    """An expert as the client knows it, near or far."""

    def reply(self, question: Question) -> Reply: ...
