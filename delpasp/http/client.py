"""An expert at a URL. Nothing that it sends is trusted: not its size, its timing, its form or its text."""

from __future__ import annotations

import os
import re
import ssl
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import is_dataclass
from functools import lru_cache
from itertools import takewhile
from typing import Self
from urllib.request import getproxies, proxy_bypass

from delpasp.errors import DelpError, ExpertError, LimitError, ProgramError, TimeLimitError, printable
from delpasp.extras import needing
from delpasp.http.access import TOKEN, is_loopback, read_token
from delpasp.limits import check_time, time_left
from delpasp.session.expert import QuestionError
from delpasp.session.messages import Question, Reply

with needing("serve", "a remote expert"):
    import httpx
    from pydantic import ValidationError

    from delpasp.http import wire
    from delpasp.http.wire import Fault, Packet

PATIENCE = 60.0
"""How many seconds a reply may take, in a session that has no time limit of its own."""
PAUSES = (0.1, 0.3, 0.9)
"""The seconds before each retry. Asking again is safe, because the expert keeps no state."""
MAX_QUESTIONS = 20_000
MAX_REPEATS = 4
"""How often a session may need to ask the very same question."""
MAX_RECEIVED = 64 << 20
"""How many bytes the replies of one session may hold in all."""

_CONNECTING = 10.0
_UNAVAILABLE = (502, 503, 504)
_AS_IF_LOCAL: dict[Fault, type[DelpError]] = {
    Fault.QUESTION: QuestionError,
    Fault.PROGRAM: ProgramError,
    Fault.LIMIT: LimitError,
    Fault.TOO_LARGE: LimitError,
    Fault.TIME_LIMIT: TimeLimitError,
}


class RemoteExpert:
    """The expert of one session. `patience` bounds the seconds for each reply, retries included."""

    def __init__(self, url: str, patience: float | None = None) -> None:
        self._url = _endpoint(url)
        self._name = f"the expert at {printable(url)}"
        self._patience = patience
        self._token = read_token()
        self._knowledge: str | None = None
        self._asked: Counter[int] = Counter()
        self._questions = self._received = 0
        self._headers = {"Content-Type": wire.JSON, "Accept": wire.JSON, "Accept-Encoding": "identity"}
        if self._token:
            self._headers["Authorization"] = f"Bearer {self._token}"
        self._http = _transport(self._url)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def reply(self, question: Question) -> Reply:
        try:
            body = wire.QUESTION.dump_json(question)
        except ValueError:
            raise QuestionError("the question holds text that is not valid Unicode") from None
        self._count(body)
        status, content = self._exchange(body)
        if status != 200:
            raise self._error(status, content)
        try:
            success = wire.SUCCESS.validate_json(content, strict=True)
        except ValidationError as error:
            raise ExpertError(f"{self._name} sent a reply that is not valid: {self._safe(wire.flaw(error))}") from None
        self._check_version(success.knowledge)
        if not "".join(_texts(success.reply)).isprintable():  # Honest text spells such characters out.
            raise ExpertError(f"{self._name} sent a reply that is not valid: it holds control characters")
        return success.reply

    def _count(self, body: bytes) -> None:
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

    def _exchange(self, body: bytes) -> Packet:
        check_time()
        seconds = min((one for one in (self._patience, time_left()) if one is not None), default=PATIENCE)
        deadline = time.monotonic() + seconds
        pauses = takewhile(lambda pause: time.monotonic() + pause < deadline, PAUSES)
        while True:
            try:
                packet = self._post_until(body, deadline)
            except (TimeoutError, httpx.ReadTimeout, httpx.WriteTimeout):
                check_time()
                raise ExpertError(f"{self._name} did not reply within {seconds:.3g} s") from None
            except httpx.HTTPError as error:
                check_time()
                if "CERTIFICATE_VERIFY_FAILED" in str(error) or not (pause := next(pauses, 0)):
                    reason = self._safe(str(error)) or type(error).__name__
                    raise ExpertError(f"cannot reach {self._name}: {reason}") from None
            else:
                if packet.status not in _UNAVAILABLE or not (pause := next(pauses, 0)):
                    return packet
            time.sleep(pause)

    def _post_until(self, body: bytes, deadline: float) -> Packet:
        """httpx limits each read but not their sum, so a thread makes the request while this one keeps the time."""
        seconds = max(0.001, deadline - time.monotonic())
        outcome: Future[Packet] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(self._post(body, seconds))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=attempt, daemon=True).start()
        return outcome.result(seconds)

    def _post(self, body: bytes, seconds: float) -> Packet:
        """The body is read raw, so that nothing can unpack to a larger size."""
        timeout = httpx.Timeout(seconds, connect=min(seconds, _CONNECTING))
        timing = {"timeout": timeout.as_dict()}
        request = httpx.Request("POST", self._url, headers=self._headers, content=body, extensions=timing)
        with closing(self._http.handle_request(request)) as response:
            chunks = []
            for chunk in response.iter_raw():
                chunks.append(chunk)
                self._received += len(chunk)
                if self._received > MAX_RECEIVED:
                    raise ExpertError(f"{self._name} has sent more than {MAX_RECEIVED:,} bytes, which is the limit")
            return Packet(response.status_code, b"".join(chunks))

    def _error(self, status: int, content: bytes) -> DelpError:
        if status == 401:
            problem = f"refused the token in {TOKEN}" if self._token else f"needs a token; put it in {TOKEN}"
            return ExpertError(f"{self._name} {problem}")
        if 300 <= status < 400:
            return ExpertError(f"{self._name} redirects elsewhere, which is not followed; give the final URL")
        try:
            failure = wire.FAILURE.validate_json(content, strict=True)
        except ValidationError:
            phrase = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
            return ExpertError(f"{self._name} gave HTTP status {phrase}, and no reply of a delpasp expert")
        if failure.knowledge is not None:
            self._check_version(failure.knowledge)
        message = self._safe(failure.message)
        if failure.error in _AS_IF_LOCAL:
            return _AS_IF_LOCAL[failure.error](message)
        return ExpertError(f"{self._name} did not answer: {message}")

    def _safe(self, text: str) -> str:
        """Short, without the token, and unable to act on a terminal or to pass for a line of our own."""
        text = text.replace(self._token, f"<{TOKEN}>") if self._token else text
        return "\n  ".join(map(printable, text[:2000].split("\n  ")[:20]))


@lru_cache(maxsize=16)
def _endpoint(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        base = httpx.URL(url)
        base.raw_host.decode().encode("idna")
        is_web = base.scheme in ("http", "https") and re.fullmatch(r"[\w.:-]+", base.host)
        if is_web and 0 <= (base.port or 0) < 1 << 16 and not (base.userinfo or "?" in url or "#" in url):
            return base.copy_with(raw_path=base.raw_path.rstrip(b"/") + wire.QUESTIONS.encode())
    if "://" in url and any(map(url.__contains__, "@?#")):  # It may hold a secret, so it is not shown.
        raise ProgramError(f"an expert's URL takes no user, password, query or fragment; put a token in {TOKEN}")
    raise ProgramError(
        f"`{printable(url[:80])}` is not an expert's URL, such as http://localhost:8000; "
        "from Python, give a local expert as an agent from delpasp.load()"
    )


def _transport(url: httpx.URL) -> httpx.HTTPTransport:
    """A bare transport costs less than a client, and knows nothing of redirects or cookies."""
    try:
        tls = _tls(url.scheme, os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
    except OSError as error:
        raise ExpertError(f"cannot read the certificates in SSL_CERT_FILE: {error.strerror}") from None
    try:
        return httpx.HTTPTransport(verify=tls, proxy=proxy_for(url))
    except (ValueError, ImportError, httpx.InvalidURL):
        raise ExpertError("the proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY cannot be used") from None


def proxy_for(url: httpx.URL) -> str | None:
    """The proxy that the environment names for the URL. What is meant for this machine never leaves it."""
    if is_loopback(url.host) or proxy_bypass(url.netloc.decode()):
        return None
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


@lru_cache(maxsize=4)
def _tls(scheme: str, *_: str | None) -> ssl.SSLContext:
    """Reading the authorities takes longer than a session, so it is done once for each setting, and never for http."""
    return httpx.create_ssl_context() if scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple) or is_dataclass(value):
        for part in value if isinstance(value, tuple) else vars(value).values():
            yield from _texts(part)
