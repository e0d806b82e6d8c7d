"""The processes that reason for the server. Unlike a thread, a process shares no lock and can always be stopped."""

from __future__ import annotations

import asyncio
import gc
import logging
import multiprocessing
import os
import signal
import socket
import struct
from contextlib import AsyncExitStack, ExitStack, suppress

from delpasp.http import wire
from delpasp.http.desk import Desk
from delpasp.http.wire import Fault, Packet

SPARES = 8
"""How many costly questions may be under way beside the ordinary ones."""
_COSTLY = 0.1
"""After so many seconds a question counts as costly, and the next no longer waits for it."""
_GRACE = 1.0
"""A worker that overruns the time limit by so many seconds is killed."""
_LIFETIME = 32 << 20
"""A worker is replaced after so many bytes of questions, which bounds what their text can leave in its caches."""

_LENGTH = struct.Struct("!Q")
_HEAD = struct.Struct("!H?Q")
"""A response's status, whether the worker is fit for more, and the length of the body."""


def _work(channel: socket.socket, desk: Desk, is_forked: bool) -> None:
    """Respond until the server closes the channel, as it does by ending in any way."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    gc.freeze()
    if is_forked:  # A copy of a client's connection, or of another worker's channel, would keep it open.
        os.closerange(3, channel.fileno())
        os.closerange(channel.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
    with suppress(ConnectionError), channel.makefile("rb") as questions:
        channel.sendall(b"!")
        while length := questions.read(_LENGTH.size):
            (status, body), is_fit = desk.respond(questions.read(*_LENGTH.unpack(length)))
            channel.sendall(_HEAD.pack(status, is_fit, len(body)) + body)


class _Worker:
    def __init__(self, desk: Desk) -> None:
        is_forked = "fork" in multiprocessing.get_all_start_methods()
        start = (
            multiprocessing.get_context("fork").Process if is_forked else multiprocessing.get_context("spawn").Process
        )
        self._channel, theirs = socket.socketpair()
        with theirs:
            self.process = start(target=_work, args=(theirs, desk, is_forked), daemon=True)
            self.process.start()
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._credit = _LIFETIME
        self.is_fit = True

    async def respond(self, body: bytes, seconds: float) -> Packet:
        self.is_fit = False
        if self._streams is None:
            self._streams = await asyncio.open_connection(sock=self._channel)
            await self._streams[0].readexactly(1)
        reader, writer = self._streams
        async with asyncio.timeout(seconds):
            writer.write(_LENGTH.pack(len(body)) + body)
            status, is_fit, length = _HEAD.unpack(await reader.readexactly(_HEAD.size))
            packet = Packet(status, await reader.readexactly(length))
        self._credit -= len(body)
        self.is_fit = is_fit and self._credit > 0
        return packet

    def stop(self) -> None:
        self.process.kill()
        (self._streams[1] if self._streams else self._channel).close()


class Pool:
    """`size` workers take the questions in turn. While one is held up by a costly question, another stands in."""

    def __init__(self, desk: Desk, size: int) -> None:
        self._desk, self._size = desk, size
        self._turns = asyncio.Semaphore(size)
        self._room = asyncio.Semaphore(size + SPARES)
        self._idle = [_Worker(desk) for _ in range(size)]

    async def respond(self, body: bytes) -> Packet:
        async with AsyncExitStack() as held:
            turn = held.enter_context(ExitStack())
            try:
                async with asyncio.timeout(self._desk.seconds + 2 * _GRACE):
                    await self._turns.acquire()
                    turn.callback(self._turns.release)
                    await held.enter_async_context(self._room)
                worker = self._take()
            except OSError:  # The wait ran out, or the system has no room for another process.
                return wire.failure(Fault.BUSY, "the expert is too busy; try again later")
            held.callback(self._give_back, worker)
            held.callback(asyncio.get_running_loop().call_later(_COSTLY, turn.close).cancel)
            try:
                return await worker.respond(body, self._desk.seconds + _GRACE)
            except TimeoutError:
                return self._desk.out_of_time()
            except (EOFError, ConnectionError):
                logging.getLogger(__name__).error("a worker was killed, perhaps for lack of memory")
                return self._desk.broken()

    def _take(self) -> _Worker:
        while self._idle:
            worker = self._idle.pop()
            if worker.process.is_alive():
                return worker
            worker.stop()
        return _Worker(self._desk)

    def _give_back(self, worker: _Worker) -> None:
        if worker.is_fit and len(self._idle) < self._size:
            self._idle.append(worker)
        else:
            worker.stop()

    def close(self) -> None:
        for worker in self._idle:
            worker.stop()
            worker.process.join()
