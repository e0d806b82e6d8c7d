"""A job's workers as those of a Dask cluster."""

from __future__ import annotations

import logging
import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from typing import Any, TypeVar

from delpasp.errors import DelpError, printable
from delpasp.extras import needing
from delpasp.limits import check_time, time_left

with needing("cluster", "--scheduler"):
    import dask.config
    from distributed import Client, KilledWorker

R = TypeVar("R")

_CONNECTING = 10.0
"""A scheduler that has not answered in so many seconds is taken to be absent."""
_QUIET = {"distributed.admin.large-graph-warning-threshold": "1TB"}

_one_at_a_time = threading.Lock()
"""A worker's threads would only slow each other down, and spoil the time limits and the figures of `--stats`."""


class Pickled:
    """A value that a worker unpickles when it first needs it. Dask looks inside tuples and lists, but not this."""

    def __init__(self, data: bytes) -> None:
        self._data = data

    def __reduce__(self) -> tuple[type[Pickled], tuple[bytes]]:
        return Pickled, (self._data,)

    @classmethod
    def of(cls, value: object) -> Pickled:
        return cls(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))

    @cached_property
    def value(self) -> Any:
        return pickle.loads(self._data)


def distribute(shared: Pickled) -> Pickled:
    """The result of a task goes to each worker once. Unlike scattered data, it outlives any worker."""
    return shared


def perform(shared: Pickled, call: Pickled) -> Pickled:
    with _one_at_a_time:
        work, piece = call.value
        return Pickled.of(work(shared.value, piece))


@contextmanager
def cluster(address: str, shared: object) -> Iterator[tuple[int, Callable[..., Callable[[float], Any]]]]:
    """The number of workers, and how to submit a piece to them."""
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with _reported(address):
        seconds = min(_CONNECTING, time_left() or _CONNECTING)
        client = Client(address, timeout=seconds, set_as_default=False)  # type: ignore[no-untyped-call]
    with client, dask.config.set(_QUIET):
        packed = Pickled.of(shared)
        with _reported(address):
            common = client.submit(distribute, packed, pure=False)
            size = len(client.nthreads())  # type: ignore[no-untyped-call]
        ranks = count(0, -1)  # Results are used in order, but left to itself a worker takes its newest task first.

        def submit(work: Callable[[Any, Any], R], piece: object) -> Callable[[float], R | None]:
            with _reported(address):
                future = client.submit(perform, common, Pickled.of((work, piece)), pure=False, priority=next(ranks))
                finished = threading.Event()
                future.add_done_callback(lambda _: finished.set())  # type: ignore[no-untyped-call]

            def wait(seconds: float) -> R | None:
                # A timeout given to Dask would also cancel the fetching of a result, and start it afresh each time.
                if not finished.wait(seconds):
                    return None
                with _reported(address):
                    result: R = future.result().value
                return result

            return wait

        yield size, submit


@contextmanager
def _reported(address: str) -> Iterator[None]:
    """Dask raises whatever its network, its scheduler or a worker's imports did."""
    try:
        yield
    except Exception as error:
        check_time()
        if isinstance(error, KilledWorker):
            reason = "one task killed several workers in turn, perhaps for lack of memory"
        elif isinstance(error, ImportError | AttributeError | RuntimeError):
            reason = f"{error}; its scheduler and workers need the same delpasp and Dask as this machine"
        else:
            reason = str(error) or type(error).__name__
        reason = printable(" ".join(reason.split()))
        raise DelpError(f"the Dask cluster at {printable(address)} failed: {reason}") from None
