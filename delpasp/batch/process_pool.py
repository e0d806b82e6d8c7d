"""The worker processes of a batch or a server, which are lent out one at a time.

A server must be able to kill any worker at any moment, and to add one while another is held up, so each has its own
channel. In the pools of concurrent.futures and loky, one killed worker fails every task, and pebble's has a fixed size.
"""

from __future__ import annotations

import asyncio
import os
import pickle
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import Any

from delpasp.batch.process import WorkerProcess, may_fork

_HELD_UP = 0.1
"""A worker that has been out for so many seconds is held up. Ordinary questions take a hundredth of that."""


def _itself(shared: object) -> object:
    return shared


class ProcessPool:
    """Up to `size` workers, which start as they are needed, and each of which has `setup(shared)`.

    For forked workers that is worked out once, here, and they share its memory. Each of the others has its own.

    While a worker is held up, one of the `spares` may stand in for it. A worker that has been sent `lifetime` bytes
    is worn: it goes on only until a fresh one is ready, which bounds what its callers' text leaves in its caches.
    """

    def __init__(
        self,
        shared: object,
        size: int,
        setup: Callable[[Any], object] = _itself,
        spares: int = 0,
        lifetime: float = float("inf"),
    ) -> None:
        self._pickled_maker = cache(partial(pickle.dumps, partial(setup, shared), pickle.HIGHEST_PROTOCOL))
        self._inherited = [setup(shared)] if may_fork() else []
        self._size, self._spares, self._lifetime = size, spares, lifetime
        self._least = 0
        self._starting: dict[WorkerProcess, asyncio.Task[None]] = {}
        self._idle: list[WorkerProcess] = []
        self._lent: set[WorkerProcess] = set()
        self._held_up: set[WorkerProcess] = set()
        self._waiting: deque[asyncio.Future[WorkerProcess]] = deque()

    async def fill(self) -> None:
        """Start all the workers and wait for them. From now on, each that ends is replaced at once."""
        self._least = self._size
        async with self.borrowed():
            await asyncio.gather(*self._starting.values())

    @asynccontextmanager
    async def borrowed(self, patience: float | None = None) -> AsyncIterator[WorkerProcess]:
        """The next worker to come free, in the order of asking. TimeoutError means that none did in time."""
        loop = asyncio.get_running_loop()
        self._waiting.append(turn := loop.create_future())
        timer = None
        try:
            self._adjust()
            async with asyncio.timeout(None if turn.done() else patience):
                worker = await turn
            timer = loop.call_later(_HELD_UP, self._note_held_up, worker)
            yield worker
        finally:
            if timer:
                timer.cancel()
            if turn.cancelled():
                if turn in self._waiting:
                    self._waiting.remove(turn)
            elif not turn.exception():
                self._give_back(turn.result())

    def close(self) -> None:
        self._size = self._spares = self._least = 0
        for task in self._starting.values():
            task.cancel()
        for worker in (*self._starting, *self._idle, *self._lent):
            worker.stop()
        self._idle.clear()

    def _note_held_up(self, worker: WorkerProcess) -> None:
        self._held_up.add(worker)
        self._adjust()

    def _give_back(self, worker: WorkerProcess) -> None:
        self._lent.discard(worker)
        self._held_up.discard(worker)
        if worker.is_fit:
            self._idle.append(worker)
        else:
            worker.stop()
        self._adjust()

    def _adjust(self) -> None:
        """Stop the workers that are not needed, lend the idle ones, and start those that are lacking."""
        most = self._size + min(self._spares, len(self._held_up))
        for worker in sorted(self._idle, key=self._is_fresh) if len(self._idle) + len(self._lent) > most else ():
            if sum(self._is_fresh(other) for other in (*self._idle, *self._lent) if other is not worker) >= most:
                self._idle.remove(worker)
                worker.stop()
        while self._idle and self._waiting:
            if self._waiting[0].done():
                self._waiting.popleft()
            elif (worker := self._idle.pop()).is_alive():
                self._lent.add(worker)
                self._waiting.popleft().set_result(worker)
            else:
                worker.stop()
        wanted = min(most, max(self._least, len(self._lent) + len(self._waiting)))
        present = len(self._starting) + sum(map(self._is_fresh, (*self._idle, *self._lent)))
        try:
            for _ in range(wanted - present):
                threads = max(1, (os.cpu_count() or 1) // self._size)
                worker = WorkerProcess(self._inherited if may_fork() else [], threads)
                self._starting[worker] = asyncio.create_task(self._connect(worker))
        except OSError as error:  # The system has no room for another process.
            self._fail(error)

    def _is_fresh(self, worker: WorkerProcess) -> bool:
        return worker.received < self._lifetime

    async def _connect(self, worker: WorkerProcess) -> None:
        try:
            await worker.connect(self._pickled_maker)
        except Exception as error:
            del self._starting[worker]
            worker.stop()
            self._fail(error)
        else:
            del self._starting[worker]
            self._give_back(worker)

    def _fail(self, error: Exception) -> None:
        """A worker could not start. Those who wait are told only if there is no other to wait for."""
        while self._waiting and not (self._starting or self._lent):
            if not (turn := self._waiting.popleft()).done():
                turn.set_exception(error)
