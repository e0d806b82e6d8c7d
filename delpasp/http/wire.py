"""The JSON that passes between a client and a served expert. The messages are those of a local session."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from delpasp.errors import printable
from delpasp.session.messages import Question, Reply

PROTOCOL = 1
REVISION = 2
"""A revision of the protocol only adds to it, so that a server understands every earlier client."""
QUESTIONS = f"/v{PROTOCOL}/questions"
DECISIONS = f"/v{PROTOCOL}/decisions"
JSON = "application/json"


class Fault(StrEnum):
    """Why a request got no reply."""

    MALFORMED = "malformed"
    UNAUTHORIZED = "unauthorized"
    FORBIDDEN = "forbidden"
    WITHHELD = "withheld"
    NOT_FOUND = "not-found"
    METHOD = "method"
    TOO_SLOW = "too-slow"
    TOO_LARGE = "too-large"
    MEDIA_TYPE = "media-type"
    QUESTION = "question"
    PROGRAM = "program"
    LIMIT = "limit"
    TIME_LIMIT = "time-limit"
    INTERNAL = "internal"
    BUSY = "busy"


STATUS = {
    Fault.MALFORMED: 400,
    Fault.UNAUTHORIZED: 401,
    Fault.FORBIDDEN: 403,
    Fault.WITHHELD: 403,
    Fault.NOT_FOUND: 404,
    Fault.METHOD: 405,
    Fault.TOO_SLOW: 408,
    Fault.TOO_LARGE: 413,
    Fault.MEDIA_TYPE: 415,
    Fault.QUESTION: 422,
    Fault.PROGRAM: 422,
    Fault.LIMIT: 422,
    Fault.TIME_LIMIT: 422,  # A balancer would answer a 5xx by passing the same costly question to the next host.
    Fault.INTERNAL: 500,
    Fault.BUSY: 503,
}


@dataclass(frozen=True)
class Success:
    """The expert's reply, and the opaque version of the knowledge that it came from."""

    knowledge: str
    reply: Annotated[Reply, Field(discriminator="kind")]
    revision: int = 1


@dataclass(frozen=True)
class Failure:
    """An error. It has the version of the knowledge if the question got as far as the expert."""

    error: Fault
    message: str
    knowledge: str | None = None
    revision: int = 1


class DecisionRequest(BaseModel):
    """A query, which may have variables, and for each predicate the rows that hold for this request alone."""

    # A misspelt `facts` that was ignored would give a decision on no facts.
    model_config = ConfigDict(extra="forbid", strict=True)

    query: str
    facts: dict[str, list[Any]] = {}
    explain: bool = False


@dataclass(frozen=True)
class DecidedCase:
    """One instance of the query. A secret predicate has neither a reason nor an explanation."""

    query: str
    answer: Literal["yes", "no", "undecided", "unknown", "error"]
    bindings: dict[str, Any]
    reason: str | None
    explanation: dict[str, Any] | None = None


@dataclass(frozen=True)
class DecisionResponse:
    """The results, and the opaque version of the knowledge that they came from."""

    knowledge: str
    results: list[DecidedCase]


QUESTION: TypeAdapter[Question] = TypeAdapter(Annotated[Question, Field(discriminator="kind")])
SUCCESS = TypeAdapter(Success)
FAILURE = TypeAdapter(Failure)


class Packet(NamedTuple):
    """An HTTP status and its body."""

    status: int
    body: bytes


def failure(fault: Fault, message: str, knowledge: str | None = None) -> Packet:
    return Packet(STATUS[fault], FAILURE.dump_json(Failure(fault, message, knowledge, REVISION)))


def flaw(error: ValidationError) -> str:
    """The first thing that is wrong with some JSON, in one short line."""
    first = error.errors(include_url=False, include_context=False, include_input=False)[0]
    where = ".".join(map(str, first["loc"]))
    return printable((f"{where}: {first['msg']}" if where else first["msg"])[:300])
