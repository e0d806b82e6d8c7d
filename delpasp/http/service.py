"""What a worker of the server does: the bytes of a request go in, and bytes that any client may see come out."""

from __future__ import annotations

import logging
from typing import NamedTuple

from pydantic import ValidationError

from delpasp.agent import Agent
from delpasp.engine.warmup import warm_up
from delpasp.errors import LimitError, ProgramError, TimeLimitError
from delpasp.grounding.assembly import collector_paused, prepare
from delpasp.http import wire
from delpasp.http.decisions import Decider, read_request
from delpasp.http.first_release import Interpreter, is_from_first_release, translated
from delpasp.http.wire import Fault, Packet
from delpasp.limits import time_limit
from delpasp.session.expert import Expert, QuestionError, named_strategy
from delpasp.session.expert.informed import Informed


class Offer(NamedTuple):
    """What is served, and on what terms."""

    agent: Agent
    knowledge: str
    """The opaque version of the agent's program."""
    seconds: float
    """The time limit for each request."""
    strategy: str
    known: Agent | None
    """These two apply to the clients that name no strategy."""
    decided: tuple[tuple[str, int], ...]
    """The name and arity of each predicate whose cases may be decided."""

    def out_of_time(self) -> Packet:
        message = f"the expert reached its time limit of {self.seconds:g} s for one question"
        return wire.failure(Fault.TIME_LIMIT, message, self.knowledge)

    def broken(self) -> Packet:
        return wire.failure(Fault.INTERNAL, "the expert failed; its owner can look in the log", self.knowledge)


class Service:
    """An offer that is ready for requests. Whatever is done in making it costs no client any time."""

    def __init__(self, offer: Offer) -> None:
        self._offer = offer
        with collector_paused():
            list(offer.agent.program.predicates())
            prepare(offer.agent.program)
            warm_up(offer.agent.program)
        strategy = Informed(offer.known) if offer.known else named_strategy(offer.strategy)
        self._expert = Expert(offer.agent, strategy, discreet=True)
        self._decider = Decider(offer.agent.program, offer.decided) if offer.decided else None

    def respond(self, request: tuple[str, bytes]) -> tuple[Packet, bool]:
        """The response to a path and a body, and whether this process is fit for more.

        It is not after a limit, which can leave memory taken or clingo running.
        """
        path, body = request
        offer = self._offer
        try:
            with time_limit(offer.seconds):
                return self._decide(body) if path == wire.DECISIONS else self._answer(body), True
        except ProgramError as error:
            fault = Fault.QUESTION if isinstance(error, QuestionError) else Fault.PROGRAM
            return wire.failure(fault, error.message, offer.knowledge), True
        except TimeLimitError:
            return offer.out_of_time(), False
        except LimitError as error:
            return wire.failure(Fault.LIMIT, error.message, offer.knowledge), False
        except MemoryError:
            return wire.failure(Fault.LIMIT, "the expert ran out of memory", offer.knowledge), False
        except Exception:
            logging.getLogger(__name__).exception("a request could not be answered")
            return offer.broken(), False

    def _decide(self, body: bytes) -> Packet:
        assert self._decider
        try:
            request = read_request(body)
        except ValueError as error:
            return wire.failure(Fault.MALFORMED, f"the request is not a case to decide: {error}")
        knowledge, results = self._offer.knowledge, self._decider.decide(request)
        if results is None:
            return wire.failure(Fault.WITHHELD, "that cannot be decided without revealing something private", knowledge)
        return Packet(200, f'{{"knowledge": "{knowledge}", "results": [{", ".join(results)}]}}'.encode())

    def _answer(self, body: bytes) -> Packet:
        try:
            question = wire.QUESTION.validate_json(body, strict=True)
        except ValidationError as error:
            return wire.failure(Fault.MALFORMED, f"the request is not a question: {wire.flaw(error)}")
        if is_from_first_release(body):
            interpreter = Interpreter(question.topic.query)
            reply = translated(self._expert.reply(translated(question, interpreter.heard)), interpreter.spoken)
        else:
            reply = self._expert.reply(question)
        return Packet(200, wire.SUCCESS.dump_json(wire.Success(self._offer.knowledge, reply, wire.REVISION)))
