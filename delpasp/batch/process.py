"""One worker process, which calls the functions that it is sent. Unlike a thread, it can always be stopped."""

from __future__ import annotations

import asyncio
import gc
import multiprocessing
import os
import pickle
import signal
import socket
import stat
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from delpasp.errors import LimitError

R = TypeVar("R")

_LENGTH = struct.Struct("!Q")
"""Each message on a worker's channel is its length, and then a pickle."""
_COLLECTING = (20_000, 10, 10)
"""A worker may live for months, so it collects garbage more often than a command does, if less than Python would."""


class WorkerLost(LimitError):
    """A worker process ended in the middle of a call."""


def may_fork() -> bool:
    """A forked worker starts at once and shares the program's memory, but it inherits no threads.

    Polars would wait for its own for ever, and so would the system libraries of macOS.
    """
    return sys.platform == "linux" and "polars" not in sys.modules


class WorkerProcess:
    """The parent's end. The worker holds one value, which it gives to each function that it calls.

    If `inherited` has that value, the worker is forked. If it is empty, the worker is spawned, and makes its own.
    """

    def __init__(self, inherited: list[object], threads: int) -> None:
        self.received = 0
        """How many bytes of calls it has been sent."""
        self.is_fit = True
        """Whether it may be given another call. One that was left in the middle of a call may not."""
        self._is_forked = bool(inherited)
        self._writer: asyncio.StreamWriter | None = None
        context: Any = multiprocessing.get_context("fork" if inherited else "spawn")
        self._channel, theirs = socket.socketpair()
        self._process = context.Process(target=_work, args=(theirs, inherited, threads), daemon=True)
        with theirs, _ctrl_c_held_back():
            self._process.start()

    async def connect(self, pickled_maker: Callable[[], bytes]) -> None:
        """Wait until it is ready. A spawned worker is only now sent the function that makes its value."""
        self._reader, self._writer = await asyncio.open_connection(sock=self._channel)
        await self._exchange(pickle.dumps(None) if self._is_forked else pickled_maker())

    async def call(self, function: Callable[[Any, Any], R], piece: object) -> R:
        """`function(value, piece)`, as the worker computes it."""
        message = pickle.dumps((function, piece), pickle.HIGHEST_PROTOCOL)
        self.received += len(message)
        result: R = await self._exchange(message)
        return result

    async def _exchange(self, message: bytes) -> Any:
        assert self._writer is not None
        self.is_fit = False
        try:
            self._writer.write(_LENGTH.pack(len(message)) + message)
            (length,) = _LENGTH.unpack(await self._reader.readexactly(_LENGTH.size))
            result, error = pickle.loads(await self._reader.readexactly(length))
        except (EOFError, ConnectionError):
            raise WorkerLost("a worker process was killed, perhaps for lack of memory; try fewer --jobs") from None
        if error:
            raise error
        self.is_fit = True
        return result

    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def stop(self) -> None:
        self._process.kill()
        if self._writer:
            self._writer.transport.abort()
        else:
            self._channel.close()


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A worker that is too young to ignore Ctrl-C would print a traceback."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _work(channel: socket.socket, inherited: list[object], threads: int) -> None:
    """The worker's whole life: a first message that makes it ready, and then calls until the channel is closed."""
    for number in (signal.SIGINT, signal.SIGTERM):  # These go to the whole group, and it is for the parent to act.
        signal.signal(number, signal.SIG_IGN)
    if inherited:
        _drop_sockets(but=channel)
    os.environ.setdefault("POLARS_MAX_THREADS", str(threads))
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.disable()
    held = list(inherited)

    def begin(make: Callable[[], object] | None) -> None:
        if make:
            held.append(make())
        gc.freeze()  # The collector never looks at the program again, so a fork goes on sharing its pages.
        gc.set_threshold(*_COLLECTING)
        gc.enable()

    def call(sent: tuple[Callable[[Any, Any], object], object]) -> object:
        return sent[0](held[0], sent[1])

    with suppress(ConnectionError), channel.makefile("rb") as messages:
        handle: Callable[[Any], object] = begin
        while length := messages.read(_LENGTH.size):
            outcome = _outcome(handle, messages.read(*_LENGTH.unpack(length)))
            channel.sendall(_LENGTH.pack(len(outcome)) + outcome)
            handle = call


def _outcome(handle: Callable[[Any], object], message: bytes) -> bytes:
    """A result and an error, one of which is None. The parent raises the error, with a note of where it came from."""
    try:
        return pickle.dumps((handle(pickle.loads(message)), None), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        import traceback

        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))


def _drop_sockets(but: socket.socket) -> None:
    """A fork's copy of a client's connection, or of the server's port, would keep it open.

    Each is replaced rather than closed, as the object that owned it may yet close its number.
    """
    with open(os.devnull) as nothing:
        for number in map(int, os.listdir("/proc/self/fd")):
            with suppress(OSError):  # One of the numbers was the listing's own.
                if number > 2 and number != but.fileno() and stat.S_ISSOCK(os.fstat(number).st_mode):
                    os.dup2(nothing.fileno(), number)


def _end_with_parent() -> None:
    """A busy worker does not read its channel, and so would not notice that its parent has been killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
