"""A batch's workers as processes of this machine."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager

from delpasp.batch.tasks import Done, Shipment, Task, perform
from delpasp.batch.workers import Pending, Workers
from delpasp.errors import LimitError
from delpasp.limits import time_left

_shipment: Shipment
"""In a worker, that of its batch."""


def _start_worker(shipment: Shipment) -> None:
    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    global _shipment
    _shipment = shipment
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()
    threading.Thread(target=leave_with_parent, daemon=True).start()


def _perform(task: Task, seconds: float | None) -> Done:
    return perform(task, seconds, _shipment)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back while workers start. One that is too young to ignore it would print a traceback."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def processes(jobs: int, shipment: Shipment) -> Iterator[Workers]:
    """However the batch ends, its workers end with it."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (shipment,))
    started: set[multiprocessing.process.BaseProcess] = set()

    def submit(task: Task) -> Pending:
        with _uninterrupted():
            future = pool.submit(_perform, task, time_left())
            if len(started) < jobs:
                started.update(set(multiprocessing.active_children()) - others)

        def wait(seconds: float) -> Done:
            # The pool does not notice a worker that dies halfway through sending its result.
            if not future.done() and not all(worker.is_alive() for worker in started):
                raise BrokenExecutor
            return future.result(seconds)

        return wait

    try:
        yield Workers(submit, jobs)
    except BrokenExecutor:
        raise LimitError("a worker process was killed, perhaps for lack of memory; try fewer --jobs") from None
    finally:
        for worker in started:
            worker.kill()
        pool.shutdown(wait=False)
