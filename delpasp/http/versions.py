"""The opaque version of an expert's knowledge.

A plain digest lets a client that knows the rest of a program test guesses at its private clauses. A slow digest only
delays that, and the token is no key, because the client has it. So the digest is keyed with a secret of the servers.
"""

from __future__ import annotations

import hmac
import os

from delpasp.agent import Agent

KEY = "DELPASP_VERSION_KEY"


def is_portable(agent: Agent) -> bool:
    """Whether another server gives the same knowledge the same version. Private clauses need a shared key for that."""
    return bool(os.environ.get(KEY)) or not agent.program.settings.has_secrets


def version_of(agent: Agent) -> str:
    """It covers the program's text, its criteria and the rows of its tables, but not where they are stored."""
    key = os.fsencode(os.environ.get(KEY, "")) if is_portable(agent) else os.urandom(32)
    text = agent.to_text(tables=True).replace("\r\n", "\n")
    return hmac.digest(key, text.encode("utf-8", "surrogatepass"), "sha256")[:16].hex()
