"""The expert's HTTP interface: who may ask, how much, and the description of it all."""

from __future__ import annotations

import asyncio
import hmac
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing
from hashlib import sha256
from typing import Any
from urllib.parse import urlsplit

from fastapi import FastAPI, Request, Response
from pydantic import TypeAdapter
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from delpasp.http import wire
from delpasp.http.access import is_loopback
from delpasp.http.dispatch import Dispatcher
from delpasp.http.service import Offer
from delpasp.http.wire import Fault, Packet

HEALTH = "/health"


def application(offer: Offer, workers: int, max_bytes: int, token: str | None) -> FastAPI:
    dispatcher = Dispatcher(offer, workers)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(dispatcher.pool):
            await dispatcher.pool.fill()
            yield

    async def respond(path: str, request: Request) -> Response:
        try:
            body = await _read(request, max_bytes, offer.seconds)
            return _response(body if isinstance(body, Packet) else await dispatcher.respond(path, body))
        except asyncio.CancelledError:
            # The server is stopping. Told so, a client tries again, perhaps at another host.
            return _response(wire.failure(Fault.BUSY, "the expert is shutting down"))

    # Every handler is a coroutine, so that this process starts no thread and can fork safely at any time.
    app = FastAPI(
        title="delpasp expert",
        version=str(wire.PROTOCOL),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.add_middleware(_Gate, token=token)
    definitions: dict[str, Any] = {}

    def described(takes: TypeAdapter[Any], gives: type) -> dict[str, Any]:
        """FastAPI is told of the body only for the description, as a worker parses it."""
        schema = takes.json_schema(ref_template="#/components/schemas/{model}")
        definitions.update(schema.pop("$defs", {}))
        extra: dict[str, Any] = {"requestBody": {"required": True, "content": {wire.JSON: {"schema": schema}}}}
        if token:
            extra["security"] = [{"token": []}]
        failures = {"4XX": {"model": wire.Failure}, "5XX": {"model": wire.Failure}}
        return {"response_model": gives, "responses": failures, "openapi_extra": extra}

    @app.post(wire.QUESTIONS, **described(wire.QUESTION, wire.Success))
    async def ask(request: Request) -> Response:
        """Answer one question of a session. The server keeps nothing from one question to the next."""
        return await respond(wire.QUESTIONS, request)

    if offer.decided:

        @app.post(wire.DECISIONS, **described(TypeAdapter(wire.DecisionRequest), wire.DecisionResponse))
        async def decide(request: Request) -> Response:
            """Decide a case, from the policy and the facts of this request. The server keeps none of them."""
            return await respond(wire.DECISIONS, request)

    @app.get(HEALTH)
    async def health() -> dict[str, str]:
        """Whether the server is up. This needs no token."""
        return {"status": "ok"}

    @app.exception_handler(HTTPException)
    async def misdirected(_: Request, error: HTTPException) -> Response:
        fault = Fault.METHOD if error.status_code == 405 else Fault.NOT_FOUND
        decisions = f"cases at {wire.DECISIONS}" if offer.decided else "no cases, as it was started without --decide"
        message = f"this server takes questions by POST at {wire.QUESTIONS}, and {decisions}"
        return _response(wire.failure(fault, message), error.headers)

    components = app.openapi()["components"]
    components["schemas"] |= definitions
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return app


def _response(packet: Packet, headers: Mapping[str, str] | None = None) -> Response:
    return Response(packet.body, packet.status, headers, wire.JSON)


async def _read(request: Request, max_bytes: int, seconds: float) -> bytes | Packet:
    """The body, unparsed: parsing takes time, so it is left to a worker."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != wire.JSON:
        return wire.failure(Fault.MEDIA_TYPE, f"send the request with Content-Type: {wire.JSON}")
    body = bytearray()
    try:
        async with asyncio.timeout(seconds + 1):
            async for chunk in request.stream():
                body += chunk
                if len(body) > max_bytes:
                    return wire.failure(
                        Fault.TOO_LARGE, f"the request is over the expert's limit of {max_bytes:,} bytes"
                    )
    except (TimeoutError, ClientDisconnect):
        return wire.failure(Fault.TOO_SLOW, "the request did not arrive in time")
    return bytes(body)


class _Gate:
    """With a token, admit those who have it. Without one, admit this machine's programs but not its web pages."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._digest = sha256(token.encode()).digest() if token else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope["path"], Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        if self._digest is None:
            if "origin" not in headers and _names_loopback(headers.get("host", "")):
                return None
            message = "a server without a token answers only to a loopback address, and never to a web page"
            return _response(wire.failure(Fault.FORBIDDEN, message))
        scheme, _, token = headers.get("authorization", "").partition(" ")
        is_right = hmac.compare_digest(sha256(token.strip().encode()).digest(), self._digest)
        if path == HEALTH or (is_right and scheme.lower() == "bearer"):
            return None
        refusal = wire.failure(Fault.UNAUTHORIZED, "the bearer token is missing or wrong")
        return _response(refusal, {"WWW-Authenticate": "Bearer"})


def _names_loopback(host: str) -> bool:
    """A page can point its own name at this machine, but its browser then sends that name."""
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False
