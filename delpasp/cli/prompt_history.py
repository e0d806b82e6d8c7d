"""The lines typed at the prompt, in a file that only its owner can read.

Each is written at once, so that none is lost however the prompt ends, and prompts side by side keep each other's.
"""

from __future__ import annotations

import os
from contextlib import suppress

from delpasp.cli.options import warn
from delpasp.errors import DataError, Notice, printable
from delpasp.knowledge.saving import write_file

KEPT = 1000


class History:
    def __init__(self) -> None:
        state = os.environ.get("XDG_STATE_HOME", "")
        folder = state if os.path.isabs(state) else os.path.expanduser("~/.local/state")
        self._path = os.path.join(folder, "delpasp", "history")
        self._last = ""
        self._is_writable = True

    def read(self) -> list[str]:
        """The latest lines. A file that has grown to twice as many is cut back to them."""
        lines: list[str] = []
        with suppress(OSError, DataError):
            with open(self._path, encoding="utf-8", errors="replace") as file:
                lines = list(filter(_is_worth_keeping, file.read().split("\n")))
            if len(lines) > 2 * KEPT:
                write_file(self._path, "".join(f"{line}\n" for line in lines[-KEPT:]))
        self._last = "".join(lines[-1:])
        return lines[-KEPT:]

    def add(self, line: str) -> bool:
        """Whether the line was taken. It is not if it repeats the last."""
        if line == self._last or not _is_worth_keeping(line):
            return False
        self._last = line
        try:
            if self._is_writable:
                self._append(line)
        except OSError as error:
            self._is_writable = False
            warn([Notice(f"the history cannot be kept in {printable(self._path)}: {error.strerror}")])
        return True

    def _append(self, line: str) -> None:
        os.makedirs(os.path.dirname(self._path), 0o700, exist_ok=True)
        with open(self._path, "a", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            if os.path.isfile(self._path):  # It may be a link to /dev/null.
                os.chmod(self._path, 0o600)
            file.write(f"{line}\n")


def _is_worth_keeping(line: str) -> bool:
    return bool(line.strip()) and line.expandtabs().isprintable()
