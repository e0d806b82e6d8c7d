"""The log of what a grounder has read, from which a cache of answers learns which changes make them stale."""

from __future__ import annotations

from collections import deque

from delpasp.knowledge.facts import Goal

_MAX_GOALS = 2_000_000
"""A longer log would cost more memory and time than the cached answers save."""


class ReadLog:
    """One log may serve several grounders in turn. If it is not `kept`, it drops each goal at once."""

    def __init__(self, kept: bool = True) -> None:
        self._goals: deque[Goal] = deque(maxlen=None if kept else 0)
        self.note = self._goals.append
        """Record that a literal, or a goal with None for its unknown arguments, was looked up."""
        self.note_all = self._goals.extend
        self.absent: set[str] = set()
        """The names that were relied on to head nothing."""
        self.is_everything = False
        """Whether any fact at all may matter: a variable ranged over all terms, or the goals were too many to keep."""

    def __len__(self) -> int:
        return len(self._goals)

    def take(self) -> list[Goal]:
        """The goals that were noted since the last call."""
        goals = list(self._goals)
        self._goals.clear()
        return goals

    def trim(self) -> None:
        """Give up on single goals if they have become too many."""
        if len(self._goals) > _MAX_GOALS:
            self._goals.clear()
            self.is_everything = True
