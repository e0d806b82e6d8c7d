"""The opaque version of an expert's knowledge.

A plain digest lets a client that knows the rest of a program test guesses at its private clauses. A slow digest only
delays that, and the token is no key, because the client has it. So the digest is keyed with a secret of the servers.
"""

from __future__ import annotations

import hmac
import os
from collections.abc import Iterator
from pathlib import Path

from delpasp.agent import Agent
from delpasp.knowledge.program import Program

KEY = "DELPASP_VERSION_KEY"


def is_portable(agent: Agent) -> bool:
    """Whether another server gives the same knowledge the same version. Private clauses need a shared key for that."""
    return bool(os.environ.get(KEY)) or not agent.program.settings.has_secrets


def version_of(agent: Agent) -> str:
    """It covers the texts of the program and its functions, its criteria and its tables' rows, but not their places."""
    key = os.fsencode(os.environ.get(KEY, "")) if is_portable(agent) else os.urandom(32)
    digest = hmac.new(key, digestmod="sha256")
    for part in _parts(agent.program):
        data = part if isinstance(part, bytes) else part.replace("\r\n", "\n").encode("utf-8", "surrogatepass")
        digest.update(b"%d:%b" % (len(data), data))
    return digest.digest()[:16].hex()


def _parts(program: Program) -> Iterator[str | bytes]:
    yield from (file.source.text for file in program.text.files)
    yield " ".join(program.settings.criteria)
    for path in dict.fromkeys(getattr(one.function, "file", "") for one in program.functions.values()):
        yield Path(path).read_bytes() if path else b""
    for name, block in program.table_blocks():
        yield name
        yield from (repr(list(column.terms())) for column in (block.table.columns if block.table else ()))
