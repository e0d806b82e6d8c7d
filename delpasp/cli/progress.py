"""A progress bar on standard error, drawn only on a terminal and only once the wait is noticeable."""

from __future__ import annotations

import sys
import time

_WIDTH = 30


class Progress:
    def __init__(self, total: int | None) -> None:
        self.total = total
        self.is_on = total is not None and total > 1 and sys.stderr.isatty()
        self._next = time.monotonic() + 0.3
        self._is_drawn = False

    def show(self, done: int) -> None:
        if self.total and time.monotonic() >= self._next:
            self._next = time.monotonic() + 0.1
            filled = _WIDTH * min(done, self.total) // self.total
            sys.stdout.flush()
            sys.stderr.write(f"\r[{'#' * filled:-<{_WIDTH}}] {done:,} of {self.total:,}")
            sys.stderr.flush()
            self._is_drawn = True

    def clear(self) -> None:
        if self._is_drawn:
            sys.stderr.write("\r\x1b[K")
            sys.stderr.flush()
            self._is_drawn = False
