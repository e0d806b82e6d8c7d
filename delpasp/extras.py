"""The optional dependencies, and what to say when one is missing."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from delpasp.errors import DelpError


@contextmanager
def needing(extra: str, purpose: str) -> Iterator[None]:
    """Put this round the imports that an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        command = f'pip install ".[{extra}]"'
        raise DelpError(f"{purpose} needs the package {error.name}; in a clone of delpasp, run: {command}") from None
