"""The served expert: the bytes of a question go in, and bytes that any client may see come out."""

from __future__ import annotations

import logging
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from delpasp.asp.solver import Solver
from delpasp.batch.batch import Recipe
from delpasp.errors import LimitError, ProgramError, TimeLimitError
from delpasp.grounding.assembly import collector_paused, prepare
from delpasp.http import wire
from delpasp.http.versions import version_of
from delpasp.http.wire import Fault, Packet
from delpasp.limits import time_limit
from delpasp.session.expert import Expert, QuestionError, named_strategy


class Desk:
    """`strategy` and `known` apply to the clients that name no strategy. Each question may take `seconds`."""

    def __init__(
        self, recipe: Recipe, strategy: str, known: str | None, seconds: float, knowledge: str | None = None
    ) -> None:
        self._settings = recipe, strategy, known, seconds
        self.seconds = seconds
        chooser = named_strategy(strategy, known)
        # Whatever is done now is shared by every forked worker, and costs no client any time.
        with collector_paused():
            self.agent = recipe.agent()
            prepare(self.agent.program)
            list(self.agent.program.predicates())
            self.knowledge = knowledge or version_of(self.agent)
        Solver((), "")
        self._expert = Expert(self.agent, chooser, discreet=True)

    def __reduce__(self) -> tuple[Callable[..., Desk], tuple[Any, ...]]:
        """Where there is no fork, each worker loads the program for itself."""
        return Desk, (*self._settings, self.knowledge)

    def respond(self, body: bytes) -> tuple[Packet, bool]:
        """The response, and whether this process is fit for more. A limit can leave memory taken or clingo running."""
        try:
            question = wire.QUESTION.validate_json(body, strict=True)
        except ValidationError as error:
            return wire.failure(Fault.MALFORMED, f"the request is not a question: {wire.flaw(error)}"), True
        try:
            with time_limit(self.seconds):
                reply = self._expert.reply(question)
            return Packet(200, wire.SUCCESS.dump_json(wire.Success(self.knowledge, reply))), True
        except ProgramError as error:
            fault = Fault.QUESTION if isinstance(error, QuestionError) else Fault.PROGRAM
            return wire.failure(fault, error.message, self.knowledge), True
        except TimeLimitError:
            return self.out_of_time(), False
        except LimitError as error:
            return wire.failure(Fault.LIMIT, error.message, self.knowledge), False
        except MemoryError:
            return wire.failure(Fault.LIMIT, "the expert ran out of memory", self.knowledge), False
        except Exception:
            logging.getLogger(__name__).exception("a question could not be answered")
            return self.broken(), False

    def out_of_time(self) -> Packet:
        message = f"the expert reached its time limit of {self.seconds:g} s for one question"
        return wire.failure(Fault.TIME_LIMIT, message, self.knowledge)

    def broken(self) -> Packet:
        return wire.failure(Fault.INTERNAL, "the expert failed; its owner can look in the log", self.knowledge)
