"""The bundled example programs and tables. One that has several files stands in a folder of its name."""

from __future__ import annotations

import os

from delpasp.errors import DataError, printable

_FOLDER = os.path.dirname(__file__)


def names() -> list[str]:
    """Programs without their ending, and tables with theirs."""
    return sorted(file.removesuffix(".delp") for file in os.listdir(_FOLDER) if not file.startswith(("_", ".")))


def files_of(name: str) -> list[str]:
    """The paths of an example's files, the main one first."""
    known, name = names(), name.removesuffix(".delp")
    if name not in known:
        raise DataError(f"there is no example `{printable(name)}`; choose from {', '.join(known)}")
    if os.path.isdir(folder := os.path.join(_FOLDER, name)):
        return [os.path.join(folder, file) for file in dict.fromkeys([f"{name}.delp", *sorted(os.listdir(folder))])]
    return [os.path.join(_FOLDER, name if "." in name else f"{name}.delp")]


def path_of(name: str) -> str:
    return files_of(name)[0]
