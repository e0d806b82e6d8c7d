"""Standard output for a batch, which may be one line or a million."""

from __future__ import annotations

import sys
import time
from _thread import allocate_lock, start_new_thread
from contextlib import suppress

_DIRECT = 64
"""So many lines are written one by one, so that a short run starts no thread."""
_GATHERED = 4096
"""After those, up to so many go in one write, which makes the cost of writing vanish beside that of answering."""
_DELAY = 0.05
"""No line waits for longer than so many seconds."""


class LineWriter:
    """Lines for standard output. They are written many at a time, and yet none waits for a slow query after it."""

    def __init__(self, at_once: bool) -> None:
        self._lines: list[str] = []
        self._lock = allocate_lock()
        self._direct = -1 if at_once else _DIRECT
        self._most = 1
        self._is_closed = False
        self._failure: OSError | None = None

    def write(self, line: str) -> None:
        self._lines.append(line)
        if len(self._lines) >= self._most:
            self.flush()
            self._direct -= 1
            if self._direct == 0:
                self._most = _GATHERED
                start_new_thread(self._keep_flushing, ())

    def flush(self) -> None:
        """A failure to write is raised again by each later call, as it may first have struck the thread."""
        with self._lock:
            if not self._failure and (lines := self._lines[:]):
                del self._lines[: len(lines)]
                try:
                    sys.stdout.write("".join(lines))
                    sys.stdout.flush()
                except OSError as error:
                    self._failure, self._most = error, 1
            if self._failure:
                raise self._failure

    def close(self) -> None:
        self._is_closed = True
        self.flush()

    def _keep_flushing(self) -> None:
        with suppress(OSError):
            while not self._is_closed:
                time.sleep(_DELAY)
                self.flush()
