"""The bundled example programs and tables."""

from __future__ import annotations

import os

from delpasp.errors import DataError, printable

_FOLDER = os.path.dirname(__file__)


def names() -> list[str]:
    """Programs without their ending, and tables with theirs."""
    return sorted(file.removesuffix(".delp") for file in os.listdir(_FOLDER) if file.endswith((".delp", ".csv")))


def path_of(name: str) -> str:
    known = names()
    if name.removesuffix(".delp") not in known:
        raise DataError(f"there is no example `{printable(name)}`; choose from {', '.join(known)}")
    return os.path.join(_FOLDER, name if "." in name else f"{name}.delp")
