"""Listening on an address, and running the expert's application there."""

from __future__ import annotations

import gc
import os
import socket
import ssl
from collections.abc import Callable
from types import FrameType

import uvicorn
from fastapi import FastAPI

from delpasp.errors import DataError, DelpError, printable

_FAREWELL = 3
"""On a signal to stop, the requests under way have so many seconds to finish."""


def check_certificate(certificate: str, key: str | None) -> None:
    """Fail now, and not once a large program has been loaded."""

    def no_password() -> str:
        raise DataError("the TLS key is encrypted; give one without a password")

    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, no_password)
    except OSError as error:
        reason = "they must be in PEM format, and match" if isinstance(error, ssl.SSLError) else error.strerror
        raise DataError(f"cannot use the TLS certificate {printable(certificate)} and its key: {reason}") from None


def listen(host: str, port: int) -> socket.socket:
    address = "127.0.0.1" if host.lower() == "localhost" else host
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        listener = socket.create_server((address, port), family=family)
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        reason = os.strerror(number) if number > 0 else "there is no such host"
        raise DelpError(f"cannot listen on {printable(host)}, port {port}: {reason}") from None
    # Connections inherit this. Without it, each response waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(
    app: FastAPI, listener: socket.socket, certificate: str | None, key: str | None, announce: Callable[[str], None]
) -> None:
    """Serve until a signal says to stop. `announce` is given the URL once the server answers there."""
    host, port = listener.getsockname()[:2]
    url = f"{'https' if certificate else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            announce(url)

        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            super().handle_exit(sig, frame)
            if self.force_exit:  # Since Python 3.12, even a forced exit waits for every open connection.
                for task in self.server_state.tasks:
                    task.get_loop().call_soon_threadsafe(task.cancel)

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            await super().shutdown(sockets)
            if self.force_exit:  # After a second Ctrl-C, uvicorn would cancel the lifespan, and log a traceback.
                await self.lifespan.shutdown()

    config = uvicorn.Config(
        app,
        loop="asyncio",
        ws="none",
        lifespan="on",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_FAREWELL,
        ssl_certfile=certificate,
        ssl_keyfile=key,
    )
    # The collector never looks at the program again, so forks go on sharing its pages. What each question leaves
    # behind is collected promptly, which a command that soon ends does not bother with.
    gc.freeze()
    gc.set_threshold(5000, 5, 5)
    Server(config).run([listener])
