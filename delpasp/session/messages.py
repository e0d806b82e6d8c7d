"""The messages of a session. They are plain data: literals and clauses travel as program text."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, Protocol, TypeVar

from delpasp.errors import DelpError, ProgramError, printable
from delpasp.language.clauses import Argument, Clause
from delpasp.language.parser import parse_clause
from delpasp.language.reader import read_query
from delpasp.language.terms import Lit, is_ground

T = TypeVar("T")
Clauses = tuple[str, ...]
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
    topic: Topic
    kind: Literal["query"] = "query"


@dataclass(frozen=True)
class PreferenceQuestion:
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
    topic: Topic
    clauses: Clauses
    kind: Literal["review"] = "review"


@dataclass(frozen=True)
class Justification:
    argument: Case
    kind: Literal["justification"] = "justification"


@dataclass(frozen=True)
class Preference:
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
class NoOpinion:
    kind: Literal["no-opinion"] = "no-opinion"


@dataclass(frozen=True)
class Withheld:
    kind: Literal["withheld"] = "withheld"


Question = Query | PreferenceQuestion | DenierQuestion | Review
Reply = Justification | Preference | Defeater | Correction | Holdings | NoOpinion | Withheld
Message = Question | Reply


class MessageError(ProgramError):
    """A message that makes no sense. The error tells nothing but what the message itself held."""


class Adviser(Protocol):
    """An expert as the client knows it, near or far."""

    def reply(self, question: Question) -> Reply: ...


def carried(question: PreferenceQuestion | DenierQuestion) -> set[str]:
    """The clauses that a question rests on."""
    if isinstance(question, PreferenceQuestion):
        cases, attacks = [question.attacker], [question.attack]
    else:
        cases, attacks = [question.denier], [attack for attack in (question.attack, question.previous) if attack]
    cases += [attack.point for attack in attacks]
    return {text for case in cases for text in (*case.rules, *case.support)}.union(*(a.disagreement for a in attacks))


def texts(clauses: Iterable[Clause]) -> Clauses:
    return tuple(dict.fromkeys(map(str, clauses)))


def case_of(argument: Argument, support: Iterable[Clause] = ()) -> Case:
    return Case(str(argument.claim), texts(argument.rules), texts(support))


def _parsed(parse: Callable[[str], T], text: str) -> T:
    try:
        return parse(text)
    except DelpError as error:
        raise MessageError(f"`{printable(text[:80])}` cannot be read: {error.message}") from None


def read_clause(text: str) -> Clause:
    return (_read_cached if len(text) < 300 else _read)(text)


def _read(text: str) -> Clause:
    clause = _parsed(parse_clause, text)
    return Clause(clause.head, clause.body, clause.assumed, clause.strict)


_read_cached = lru_cache(maxsize=4096)(_read)


def read_claim(text: str) -> Lit:
    claim = _parsed(read_query, text)
    if not is_ground(claim):
        raise MessageError("a claim in a message has variables")
    return claim


def read_ground(clauses: Clauses, *, strict: bool) -> list[Clause]:
    found = list(map(read_clause, clauses))
    if not all(clause.is_ground and clause.strict == strict for clause in found):
        raise MessageError(
            f"a message has something else in place of a ground {'strict' if strict else 'defeasible'} clause"
        )
    return found


def read_argument(case: Case) -> Argument:
    return Argument(read_claim(case.claim), read_ground(case.rules, strict=False))
