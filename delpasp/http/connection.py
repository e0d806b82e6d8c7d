"""How a client reaches an expert's URL: the address, the certificates and the proxy."""

from __future__ import annotations

import os
import re
import ssl
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address, ip_network

import httpx

from delpasp.errors import ExpertError, ProgramError, printable
from delpasp.http import wire
from delpasp.http.access import TOKEN, is_loopback


@lru_cache(maxsize=16)
def endpoint(url: str) -> httpx.URL:
    """Where the expert at this URL takes questions."""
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


def http_client(url: httpx.URL) -> httpx.Client:
    """httpx chooses the proxy from the environment."""
    try:
        tls = _tls(url.scheme, os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
    except OSError as error:
        raise ExpertError(f"cannot read the certificates in SSL_CERT_FILE: {error.strerror}") from None
    try:
        return httpx.Client(verify=tls, trust_env=not is_direct(url.host))
    except (ValueError, ImportError, httpx.InvalidURL):
        raise ExpertError("what HTTP_PROXY, HTTPS_PROXY, ALL_PROXY or NO_PROXY holds cannot be used") from None


def is_direct(host: str) -> bool:
    """Whether the host is this machine, or in a range of NO_PROXY. httpx would show either's token to a proxy."""
    for entry in os.environ.get("no_proxy", os.environ.get("NO_PROXY", "")).split(","):
        with suppress(ValueError):
            if ip_address(host) in ip_network(entry.strip(), strict=False):
                return True
    return is_loopback(host)


@lru_cache(maxsize=4)
def _tls(scheme: str, *_: str | None) -> ssl.SSLContext:
    """Reading the authorities takes longer than a session, so it is done once for each setting, and never for http."""
    return httpx.create_ssl_context() if scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
