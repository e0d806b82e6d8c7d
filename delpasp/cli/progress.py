"""A progress bar on standard error.

>>> with Progress(3, "cases") as progress:
...     progress.advance(3)
"""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING, NoReturn, Self

if TYPE_CHECKING:
    from tqdm import tqdm

_NOTICEABLE = 0.3
"""A job that is done within so many seconds shows no bar, and does not pay for importing one."""


class Progress:
    """It is drawn only on a terminal, and leaves nothing behind. `total` is None for as long as it is not known."""

    def __init__(self, total: int | None, unit: str) -> None:
        self.total = total
        self.done = 0
        self._unit = unit
        self._due = time.monotonic() + _NOTICEABLE if sys.stderr.isatty() else None
        self._bar: tqdm[NoReturn] | None = None
        self._is_drawn = False

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        if self._bar is not None:
            self._bar.total = self.total
            self._is_drawn |= bool(self._bar.update(steps))
        elif self._due is not None and time.monotonic() >= self._due and self.done != self.total:
            self._bar, self._is_drawn = self._new_bar(), True

    def clear(self) -> None:
        """Make way for other text on the terminal. A later step draws the bar again."""
        if self._bar is not None and self._is_drawn:
            self._bar.clear()
            self._is_drawn = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def _new_bar(self) -> tqdm[NoReturn]:
        from threading import RLock

        from tqdm import tqdm

        # Left to itself, tqdm makes a thread, and a system semaphore that leaks if the command ends at once.
        tqdm.set_lock(RLock())
        tqdm.monitor_interval = 0
        return tqdm(total=self.total, initial=self.done, unit=f" {self._unit}", leave=False, miniters=1)
