"""An expert at a URL. Nothing that it sends is trusted: not its size, its timing, its form or its text."""

from __future__ import annotations

import time
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import partial
from itertools import takewhile
from typing import Self

from delpasp.errors import DelpError, ExpertError, LimitError, ProgramError, TimeLimitError, printable
from delpasp.extras import needing
from delpasp.http.access import TOKEN, read_token
from delpasp.limits import check_time, time_left, time_limit
from delpasp.session.expert import QuestionError
from delpasp.session.messages import Query, Question, Reply
from delpasp.watchdog import watched

with needing("serve", "a remote expert"):
    import httpx
    from pydantic import ValidationError

    from delpasp.http import wire
    from delpasp.http.connection import endpoint, http_client
    from delpasp.http.wire import Fault, Packet

PATIENCE = 60.0
"""How many seconds a reply may take, in a session that has no time limit of its own."""
PAUSES = (0.1, 0.3, 0.9)
"""The seconds before each retry. Asking again is safe, because the expert keeps no state."""
MAX_QUESTIONS = 20_000
"""An expert could keep the dispute about one justification going for ever, with a new objection in each reply."""
MAX_REPEATS = 4
"""How often such a dispute may need to ask the very same question."""
MAX_RECEIVED = 64 << 20
"""How many bytes one reply may hold."""

_CONNECTING = 10.0
_UNAVAILABLE = (502, 503, 504)
_AS_IF_LOCAL: dict[Fault, type[DelpError]] = {
    Fault.QUESTION: QuestionError,
    Fault.PROGRAM: ProgramError,
    Fault.LIMIT: LimitError,
    Fault.TOO_LARGE: LimitError,
    Fault.TIME_LIMIT: TimeLimitError,
}
_SINCE_REVISION_2 = {
    "goals-question": "asking for personal facts; give them with --context instead",
    "rules-question": "teaching rules; leave out --learn",
    "answers-question": "answering many literals at once; consult it about one ground literal at a time",
}
"""The kinds of question that the first revision lacks: what each is for, and what to do without it."""


class RemoteExpert:
    """The expert of one session. `patience` bounds the seconds for each reply, retries included."""

    def __init__(self, url: str, patience: float | None = None) -> None:
        self._url = endpoint(url)
        self._name = f"the expert at {printable(url)}"
        self._patience = patience
        self._token = read_token()
        self._knowledge: str | None = None
        self._asked: Counter[int] = Counter()
        self._questions = 0
        self._headers = {"Content-Type": wire.JSON, "Accept": wire.JSON, "Accept-Encoding": "identity"}
        if self._token:
            self._headers["Authorization"] = f"Bearer {self._token}"
        self._http = http_client(self._url)
        self._http.event_hooks = {"response": [self._refuse_redirect]}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def reply(self, question: Question) -> Reply:
        try:
            body = wire.QUESTION.dump_json(question)
        except ValueError:
            raise QuestionError("the question holds text that is not valid Unicode") from None
        self._count(question, body)
        status, content = self._exchange(body)
        if status != 200:
            raise self._error(question, status, content)
        try:
            success = wire.SUCCESS.validate_json(content, strict=True)
        except ValidationError as error:
            raise ExpertError(f"{self._name} sent a reply that is not valid: {self._safe(wire.flaw(error))}") from None
        self._check_version(success.knowledge)
        self._check_revision(question, success.revision)
        if not _is_harmless("".join(_texts(success.reply))):
            raise ExpertError(f"{self._name} sent a reply that is not valid: it holds control characters")
        return success.reply

    def _count(self, question: Question, body: bytes) -> None:
        """A query opens a new dispute, and the session itself bounds how many of those there are."""
        if isinstance(question, Query):
            self._asked, self._questions = Counter(), 0
        self._questions += 1
        self._asked[hash(body)] += 1
        if self._asked[hash(body)] > MAX_REPEATS:
            raise ExpertError(f"{self._name} makes no progress: its replies lead back to the same question")
        if self._questions > MAX_QUESTIONS:
            raise ExpertError(f"{self._name} makes no progress: {MAX_QUESTIONS:,} questions have not ended the session")

    def _check_version(self, knowledge: str) -> None:
        if self._knowledge not in (None, knowledge):
            raise ExpertError(f"the knowledge of {self._name} changed during the session; start again")
        self._knowledge = knowledge

    def _check_revision(self, question: Question, revision: int) -> None:
        """A server of the first revision ignores the fields that it does not know, and would only seem to agree."""
        if revision > 1:
            return
        needed = _SINCE_REVISION_2.get(question.kind)
        if not needed and question.kind != "query" and question.topic.names_unknown:
            needed = "naming the facts that it lacks; for the paper's protocol, use --unknown-facts overrule"
        if needed:
            raise ExpertError(f"{self._name} runs an older release of delpasp, which has no way of {needed}")

    def _exchange(self, body: bytes) -> Packet:
        check_time()
        seconds = min((one for one in (self._patience, time_left()) if one is not None), default=PATIENCE)
        try:
            with time_limit(seconds):
                return self._retried(body)
        except (TimeLimitError, httpx.ReadTimeout, httpx.WriteTimeout):
            check_time()
            raise ExpertError(f"{self._name} did not reply within {seconds:.3g} s") from None

    def _retried(self, body: bytes) -> Packet:
        pauses = takewhile(lambda pause: pause < (time_left() or 0), PAUSES)
        while True:
            try:
                # httpx limits each read but not their sum, so a thread makes the request while this one keeps the time.
                packet = watched(partial(self._post, body, max(0.001, time_left() or 0)))
            except (httpx.ReadTimeout, httpx.WriteTimeout):
                raise
            except httpx.HTTPError as error:
                if "CERTIFICATE_VERIFY_FAILED" in str(error) or not (pause := next(pauses, 0)):
                    check_time()
                    reason = self._safe(str(error)) or type(error).__name__
                    raise ExpertError(f"cannot reach {self._name}: {reason}") from None
            else:
                if packet.status not in _UNAVAILABLE or not (pause := next(pauses, 0)):
                    return packet
            time.sleep(pause)

    def _post(self, body: bytes, seconds: float) -> Packet:
        """The body is read raw, so that nothing can unpack to a larger size."""
        timeout = httpx.Timeout(seconds, connect=min(seconds, _CONNECTING))
        with self._http.stream("POST", self._url, headers=self._headers, content=body, timeout=timeout) as response:
            content = bytearray()
            for chunk in response.iter_raw():
                content += chunk
                if len(content) > MAX_RECEIVED:
                    raise ExpertError(f"{self._name} has sent more than {MAX_RECEIVED:,} bytes, which is the limit")
            return Packet(response.status_code, bytes(content))

    def _refuse_redirect(self, response: httpx.Response) -> None:
        if response.is_redirect:
            raise ExpertError(f"{self._name} redirects elsewhere, which is not followed; give the final URL")

    def _error(self, question: Question, status: int, content: bytes) -> DelpError:
        if status == 401:
            problem = f"refused the token in {TOKEN}" if self._token else f"needs a token; put it in {TOKEN}"
            return ExpertError(f"{self._name} {problem}")
        try:
            failure = wire.FAILURE.validate_json(content, strict=True)
        except ValidationError:
            phrase = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
            return ExpertError(f"{self._name} gave HTTP status {phrase}, and no reply of a delpasp expert")
        if failure.knowledge is not None:
            self._check_version(failure.knowledge)
        if failure.error is Fault.MALFORMED:
            self._check_revision(question, failure.revision)
        message = self._safe(failure.message)
        if failure.error in _AS_IF_LOCAL:
            return _AS_IF_LOCAL[failure.error](message)
        return ExpertError(f"{self._name} did not answer: {message}")

    def _safe(self, text: str) -> str:
        """Short, without the token, and unable to act on a terminal or to pass for a line of our own."""
        text = text.replace(self._token, f"<{TOKEN}>") if self._token else text
        return "\n  ".join(map(printable, text[:2000].split("\n  ")[:20]))


def _is_harmless(text: str) -> bool:
    """Honest text spells control characters out. It may hold characters that are too new for this Python to know."""
    return text.isprintable() or all(one.isprintable() or unicodedata.category(one) == "Cn" for one in set(text))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple) or is_dataclass(value):
        for part in value if isinstance(value, tuple) else vars(value).values():
            yield from _texts(part)
