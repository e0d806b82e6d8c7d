"""The lines typed at the prompt, in a file that only its owner can read.

Each is written at once, so that none is lost however the prompt ends, and prompts side by side keep each other's.
"""

from __future__ import annotations

import os
from contextlib import suppress

from prompt_toolkit.history import History

from delpasp.cli.options import warn
from delpasp.errors import DataError, Notice, printable
from delpasp.knowledge.outputs import write_file

KEPT = 1000


class PrivateHistory(History):
    def __init__(self) -> None:
        super().__init__()
        state = os.environ.get("XDG_STATE_HOME", "")
        folder = state if os.path.isabs(state) else os.path.expanduser("~/.local/state")
        self._path = os.path.join(folder, "delpasp", "history")
        self._is_writable = True

    def load_history_strings(self) -> list[str]:
        """The latest lines, newest first. A file that has grown to twice as many is cut back to them."""
        lines: list[str] = []
        with suppress(OSError, DataError):
            with open(self._path, encoding="utf-8", errors="replace") as file:
                lines = _worth_keeping(file.read())
            if len(lines) > 2 * KEPT:
                write_file(self._path, "".join(f"{line}\n" for line in lines[-KEPT:]))
        return lines[::-1][:KEPT]

    def store_string(self, string: str) -> None:
        try:
            if self._is_writable:
                self._append("".join(f"{line}\n" for line in _worth_keeping(string)))
        except OSError as error:
            self._is_writable = False
            warn([Notice(f"the history cannot be kept in {printable(self._path)}: {error.strerror}")])

    def _append(self, text: str) -> None:
        os.makedirs(os.path.dirname(self._path), 0o700, exist_ok=True)
        with open(self._path, "a", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            if os.path.isfile(self._path):  # It may be a link to /dev/null.
                os.chmod(self._path, 0o600)
            file.write(text)


def _worth_keeping(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip() and line.expandtabs().isprintable()]
