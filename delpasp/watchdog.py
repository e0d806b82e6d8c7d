"""Work that cannot look at the clock itself, such as a call into clingo or a request over the network."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from delpasp.limits import check_time

T = TypeVar("T")

_GLANCE = 0.02
"""Seconds between looks at the deadline, which is too short a delay for a person to notice."""


def watched(work: Callable[[], T], stop: Callable[[], None] | None = None) -> T:
    """Do the work in a thread, while this one heeds Ctrl-C and the time limit.

    If the work is given up, `stop` tells it to end, and Python waits for that before it exits: a thread that is still
    inside clingo would abort the process. Work that has no `stop` is left behind.
    """
    import threading

    results: list[T] = []
    errors: list[Exception] = []
    done = threading.Event()

    def attempt() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)
        finally:
            done.set()

    try:
        threading.Thread(target=attempt, daemon=stop is None).start()
        while not done.wait(_GLANCE):
            check_time()
    except BaseException:
        if stop:
            stop()
        raise
    if errors:
        raise errors[0]
    return results[0]
